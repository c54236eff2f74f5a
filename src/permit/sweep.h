/* SPDX-License-Identifier: MIT */
/* Getting back the records of members that are gone. Their permits do not wait for this. */
#ifndef DOMLOCK_SWEEP_H
#define DOMLOCK_SWEEP_H

#include "table/pool.h"

/* Adds what it cleared to *swept, which may be NULL. */
int sweep(struct table *table, struct domlock_swept *swept);

/* Just the part that ends the leases of the dead and the late. */
int sweep_leases(struct table *table, struct domlock_swept *swept);

int sweep_and_take(struct table *table, struct pool *pool, enum room_kind room,
                   struct record_ref *out);

/* Takes a record, sweeping if there is none. `room` names it in the error. */
static inline int record_take(struct table *table, struct pool *pool, enum room_kind room,
                              struct record_ref *out)
{
	struct record_ref found; /* so that *out can stay in registers */

	if (pool_take_last_freed(pool, table->self, out))
		return 0;

	int error = pool_search(pool, table->self, &found)
	                    ? 0
	                    : sweep_and_take(table, pool, room, &found);

	*out = found;
	return error;
}

#endif
