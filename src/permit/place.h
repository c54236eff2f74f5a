/* SPDX-License-Identifier: MIT */
/* This member's place in a key's line. While it is there, the key is not recycled. */
#ifndef DOMLOCK_PLACE_H
#define DOMLOCK_PLACE_H

#include "permit/limiter.h"
#include "permit/word.h"

/* Returns 0 with the record and the key's entry. Look at the permits again afterwards. */
int place_take(struct limiter *limiter, const struct name *name, int64_t since,
               struct record_ref *out, struct shm_entry **out_entry);

void place_update(const struct record_ref *place, int64_t since, uint32_t waiting);

/* Rings whoever is first now. */
void place_leave(struct table *table, const struct record_ref *place, struct shm_entry *entry);

#endif
