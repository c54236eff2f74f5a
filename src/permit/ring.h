/* SPDX-License-Identifier: MIT */
/*
 * Telling a member which of its places to look at, however many it has. The ringer
 * marks the place, and then a bit in the member's slot that says where to look
 * for marks. Neither can overflow, and a ringer that dies leaves nothing to repair.
 */
#ifndef DOMLOCK_RING_H
#define DOMLOCK_RING_H

#include "table/pool.h"

static inline struct shm_place *place_of(const struct record_ref *place)
{
	return (struct shm_place *)(void *)place->shm;
}

/* If the place has changed hands since it was read, somebody makes one needless try. */
void ring_place(const struct table *table, uint32_t member, uint32_t index);

typedef void ring_visitor(const struct record_ref *place, void *context);

/* Visits this member's places that were rung, and forgets those rings. */
void rings_take(const struct table *table, ring_visitor *visit, void *context);

#endif
