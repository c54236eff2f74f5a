/* SPDX-License-Identifier: MIT */
/* The targets in a list on standard input: one on each line, or in one field of each row. */
#ifndef TOOLS_LIST_H
#define TOOLS_LIST_H

#include "list/columns.h"

/* False at the end. Fails if the list as a whole cannot be what was meant. */
bool list_next(struct item *out);

#endif
