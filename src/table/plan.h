/* SPDX-License-Identifier: MIT */
/* Where the sections of a table lie, and how large they may be. */
#ifndef DOMLOCK_PLAN_H
#define DOMLOCK_PLAN_H

#include "format/table.h"

#define RULES_MAX 1000000

/* The constants of a new table, with the caller's sizes or the defaults. */
int plan_make(const struct domlock_options *options, const void *suffixes, size_t suffixes_size,
              int64_t namespace_offset_ns, struct shm_constants *out);

/* For constants that have been changed since. */
void plan_seal(struct shm_constants *constants);

/* Whether untrusted constants describe a table that is safe to index. */
bool plan_is_sound(const struct shm_constants *constants);

#endif
