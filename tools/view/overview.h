/* SPDX-License-Identifier: MIT */
/* The view of a whole table that `status` and `top` share. */
#ifndef TOOLS_OVERVIEW_H
#define TOOLS_OVERVIEW_H

#include "view/screen.h"
#include "view/snapshot.h"

void overview_print_summary(const struct snapshot *snapshot, const struct screen *screen);
void overview_print_keys(const struct snapshot *snapshot, const struct screen *screen);

/* The summary's last line: that every site is paused, if that is so. */
void overview_print_sites_pause(const struct snapshot *snapshot, const struct screen *screen);

enum style style_of_key(const struct domlock_key_info *key);

#endif
