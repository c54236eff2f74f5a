/* SPDX-License-Identifier: MIT */
/* This member's place in a key's line. While it is there, the key is not recycled. */
#ifndef DOMLOCK_PLACE_H
#define DOMLOCK_PLACE_H

#include "permit/limiter.h"
#include "permit/word.h"

/* What a place shows of its member's waiters. */
struct standing {
	int64_t rank;
	int64_t since; /* when the first of them came */
	uint32_t waiting;
};

struct own_place {
	struct record_ref record;
	struct shm_entry *entry; /* NULL while it is not in line */
	struct standing shown;
};

/* How many places the table was made for. */
static inline uint32_t places_max(const struct table *table)
{
	return table->places.count - table->constants.spare_places;
}

/* Takes a record for it, if one is free without a sweep. */
bool place_new(struct table *table, bool may_be_spare, struct own_place *place);

/*
 * Puts a new place in line, or frees it and gives an error. -ENOSPC is for want
 * of an entry. Look at the permits again afterwards.
 */
int place_stand(struct limiter *limiter, const struct name *name, struct standing standing,
                struct own_place *place);

/* Each rings whoever has come to the front by it. */
void place_update(const struct table *table, struct own_place *place, struct standing standing);
void place_leave(struct table *table, struct own_place *place);

#endif
