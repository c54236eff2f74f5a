/* SPDX-License-Identifier: MIT */
/* The windows of a key's quota. Each `rate` has DOMLOCK_WINDOWS_MAX of them, used or not. */
#ifndef TOOLS_QUOTA_H
#define TOOLS_QUOTA_H

#include <domlock.h>

/* How many are in use: 0 for a key with no quota. */
size_t quota_windows(const struct domlock_window *rate);

/* The share that is used of the fullest; over 1 if it is overdrawn. */
double quota_fullness(const struct domlock_window *rate);

/* Free what these return. */
char *text_of_rate(const struct domlock_window *rate); /* "20/12s,5000/1d", or "none" */
char *text_of_use(const struct domlock_window *rate);  /* "7/20 in 12s, 9/5000 in 1d", or "-" */

#endif
