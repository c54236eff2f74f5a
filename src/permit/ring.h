/* SPDX-License-Identifier: MIT */
/*
 * Ringing the front of a line. The ringer marks the place, and then a bit in its
 * member's slot that says where to look for marks, so a member finds the one place
 * among any number. Neither can overflow, and a death leaves nothing to repair.
 */
#ifndef DOMLOCK_RING_H
#define DOMLOCK_RING_H

#include "permit/line.h"

/* The rest of line_ring(). It rings no place that ranks before `from`, nor the member `except`. */
void line_ring_front(const struct table *table, struct shm_entry *entry, int64_t from,
                     uint32_t except);

/*
 * Follows any swap that may let the first waiter go. Pairs with place_stand(): a
 * waiter takes its place and then looks at the permits.
 */
static inline void line_ring(const struct table *table, struct shm_entry *entry)
{
	struct entry_ref ref = entry_read(entry);

	if (line_may_have_places(&ref))
		line_ring_front(table, entry, 0, MEMBERS_MAX);
}

typedef void ring_visitor(const struct record_ref *place, void *context);

/* Visits this member's places that were rung, and forgets those rings. */
void rings_take(const struct table *table, ring_visitor *visit, void *context);

#endif
