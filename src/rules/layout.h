/* SPDX-License-Identifier: MIT */
#ifndef DOMLOCK_LAYOUT_H
#define DOMLOCK_LAYOUT_H

#include "rules/draft.h"

/* Makes a set of a merged draft. Its compiled rules can be found, but have no settings yet. */
int draft_lay_out(const struct draft *draft, struct ruleset **out);

#endif
