/* SPDX-License-Identifier: MIT */
/* A table, together with what one handle keeps in private in order to apply the rules to it. */
#ifndef DOMLOCK_LIMITER_H
#define DOMLOCK_LIMITER_H

#include "permit/held_keys.h"
#include "sys/grace.h"

struct limiter {
	struct table table;
	_Atomic(struct rules_copy *) rules; /* see rules_copy.h */
	struct retired_list old_rules;
	struct held_keys held_keys;
};

#endif
