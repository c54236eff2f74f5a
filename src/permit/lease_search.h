/* SPDX-License-Identifier: MIT */
/* Finding a free lease, and knowing quickly when there is none. */
#ifndef DOMLOCK_LEASE_SEARCH_H
#define DOMLOCK_LEASE_SEARCH_H

#include "permit/limiter.h"
#include "permit/shortage.h"
#include "table/pool.h"

enum asker {
	ASKER_NEWCOMER, /* a call's first try */
	/* These two hold their member's lock, and so leave lease_recover() to the keeper. */
	ASKER_SUBMITTER,
	ASKER_KEEPER,
};

/*
 * Makes leases free if a sweep can, and returns 0 if `wanted` may be free now.
 * -ENOSPC: too many are held. -EAGAIN: too few are free, but a grant or a release is
 * under way that may change that. In both cases the shortage has been declared.
 */
int lease_recover(struct limiter *limiter, size_t wanted);

/*
 * Takes `wanted` leases, or none. It fails as lease_recover() does. -EAGAIN can
 * also mean that the leases are owed to keepers.
 */
int lease_search(struct limiter *limiter, enum asker asker, size_t wanted, struct record_ref *out);

/* The same for one. */
static inline int lease_take(struct limiter *limiter, enum asker asker, struct record_ref *out)
{
	struct table *table = &limiter->table;
	struct record_ref found; /* so that *out can stay in registers */

	if (!shortage_may_have_waiters(table) &&
	    pool_take_last_freed(&table->leases, table->self, out))
		return 0;

	int error = lease_search(limiter, asker, 1, &found);

	*out = found;
	return error;
}

#endif
