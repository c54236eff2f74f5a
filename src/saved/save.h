/* SPDX-License-Identifier: MIT */
/* Reading from a table all that is worth keeping. */
#ifndef DOMLOCK_SAVE_H
#define DOMLOCK_SAVE_H

#include "permit/limiter.h"
#include "sys/whole_file.h"

/* The contents of a saved state. `status` is of the table's file. */
int save_table(struct limiter *limiter, const struct stat *status, struct whole_file *out);

#endif
