/* SPDX-License-Identifier: MIT */
/*
 * A handle's private copy of the rules. It is made and checked once for each
 * change, so that matching a key need not distrust the table, and the handle's
 * threads read it in read sections.
 */
#ifndef DOMLOCK_RULES_COPY_H
#define DOMLOCK_RULES_COPY_H

#include "permit/limiter.h"
#include "permit/rules.h"
#include "permit/straggler.h"

struct rules_copy {
	struct retired retired;
	uint64_t generation;
	struct ruleset *set;
	struct settings slowest_suffix;
	struct stragglers stragglers;
};

/* Installs a copy of the rules in force. */
int rules_refresh(struct limiter *limiter);

static inline void rules_exit(void)
{
	grace_read_unlock();
}

/* The copy is up to date, and stays valid until rules_exit(). Do not block in between. */
static inline int rules_enter(struct limiter *limiter, const struct rules_copy **out)
{
	for (;;) {
		grace_read_lock();
		*out = atomic_load(&limiter->rules);
		if (*out && (*out)->generation == rules_generation(&limiter->table))
			return 0;
		rules_exit();

		int error = rules_refresh(limiter);

		if (error)
			return error;
	}
}

/* Forgets the stragglers that have come back, which would slow their keys for good. */
void rules_tidy(struct limiter *limiter);

/* For the close, when no thread is reading. */
void rules_forget(struct limiter *limiter);

#endif
