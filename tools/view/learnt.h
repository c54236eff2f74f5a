/* SPDX-License-Identifier: MIT */
/* What sites' answers have taught about keys, as text. */
#ifndef TOOLS_LEARNT_H
#define TOOLS_LEARNT_H

#include "view/screen.h"
#include "view/snapshot.h"

/* The lines of `status TARGET`; none if nothing was learnt. */
void learnt_print_key(const struct domlock_key_info *key, const struct screen *screen);

/* An empty line and a grid of the rows that have learnt something, or nothing if none has. */
void learnt_print_keys(const struct snapshot *snapshot, size_t most_lines,
                       const struct screen *screen);

/* How many lines that prints. */
size_t learnt_count_lines(const struct snapshot *snapshot, size_t most_lines);

#endif
