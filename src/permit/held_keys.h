/* SPDX-License-Identifier: MIT */
/*
 * The keys behind those of this member's permits whose entry does not spell the
 * key out, because it is a group's or the key is long. A release must find its key
 * again if the rules have moved it. A key belongs to the thread that has its lease busy.
 */
#ifndef DOMLOCK_HELD_KEYS_H
#define DOMLOCK_HELD_KEYS_H

#include "permit/key.h"
#include "table/pool.h"

#include <pthread.h>

/* Costs nothing until a key is noted. */
struct held_keys {
	_Atomic(struct key *) by_lease;
	_Atomic uint32_t mark; /* no key has been noted at or past it */
	pthread_mutex_t mutex; /* held to replace a key, or to copy one of another thread's */
};

int held_keys_note(struct held_keys *held, const struct pool *leases, uint32_t index,
                   const struct key *key);

/* The key last noted for the lease with this index, or NULL. */
const struct key *held_keys_find(const struct held_keys *held, uint32_t index);

/* The same for any thread, as by key_copy(). -ENOENT: there is none. */
int held_keys_copy(struct held_keys *held, uint32_t index, struct key *out);

void held_keys_free(struct held_keys *held);

#endif
