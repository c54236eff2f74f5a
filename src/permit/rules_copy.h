/* SPDX-License-Identifier: MIT */
/*
 * A handle's private copy of the rules. It is made and checked once for each
 * change, so that matching a key need not distrust the table.
 */
#ifndef DOMLOCK_RULES_COPY_H
#define DOMLOCK_RULES_COPY_H

#include "permit/limiter.h"
#include "permit/rules.h"
#include "permit/straggler.h"

#include <urcu/ref.h>

struct rules_copy {
	struct urcu_ref ref; /* one for its handle, and one for each thread that read it last */
	uint64_t generation;
	struct ruleset *set;
	struct slowest_suffixes slowest_suffixes;
	struct stragglers stragglers;
};

/* The copy that each thread read last. The key exists once any handle has a copy. */
extern pthread_key_t rules_last_read;

/* The rest of rules_get(), for a thread whose copy is not the one in force. */
int rules_catch_up(struct limiter *limiter, const struct rules_copy **out);

/* The copy is up to date, and stays valid until this thread next gets one, from any handle. */
static inline int rules_get(struct limiter *limiter, const struct rules_copy **out)
{
	const struct rules_copy *copy = atomic_load(&limiter->rules);

	/* Our own reference keeps that address from being reused, so an equal one is our copy. */
	if (!copy || copy != pthread_getspecific(rules_last_read) ||
	    copy->generation != rules_generation(&limiter->table))
		return rules_catch_up(limiter, out);
	*out = copy;
	return 0;
}

/* Forgets the stragglers that have come back, which would slow their keys for good. */
void rules_tidy(struct limiter *limiter);

/* For the close. It takes no lock, so a forked child may call it. */
void rules_forget(struct limiter *limiter);

#endif
