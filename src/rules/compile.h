/* SPDX-License-Identifier: MIT */
#ifndef DOMLOCK_COMPILE_H
#define DOMLOCK_COMPILE_H

#include "rules/draft.h"

/* Changes the draft, which is then good only for freeing. free() the set. */
int draft_compile(struct draft *draft, struct ruleset **out);

#endif
