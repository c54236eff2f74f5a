/* SPDX-License-Identifier: MIT */
/* Finding a free lease, and knowing quickly when there is none. */
#ifndef DOMLOCK_LEASE_SEARCH_H
#define DOMLOCK_LEASE_SEARCH_H

#include "permit/limiter.h"
#include "table/pool.h"

/*
 * Makes a lease free if a sweep can, and returns 0 if one may be free now.
 * -ENOSPC: all are held. -EAGAIN: none is free, but a grant or a release is under
 * way that may leave one so. In both cases the shortage has been declared.
 */
int lease_recover(struct limiter *limiter);

/* The rest of lease_take(). */
int lease_search(struct limiter *limiter, bool may_recover, struct record_ref *out);

/* Fails as lease_recover() does. That can take milliseconds, so a caller may forbid it. */
static inline int lease_take(struct limiter *limiter, bool may_recover, struct record_ref *out)
{
	struct record_ref found; /* so that *out can stay in registers */

	if (pool_take_last_freed(&limiter->table.leases, limiter->table.self, out))
		return 0;

	int error = lease_search(limiter, may_recover, &found);

	*out = found;
	return error;
}

#endif
