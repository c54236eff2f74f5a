/* SPDX-License-Identifier: MIT */
/* Getting room in the hash table for a key, by recycling the idle ones. */
#ifndef DOMLOCK_ENTRY_H
#define DOMLOCK_ENTRY_H

#include "permit/array.h"
#include "permit/limiter.h"

int entry_insert(struct limiter *limiter, const struct name *name, struct entry_ref *out);

/* The key's entry, made if need be. It may be recycled until the caller commits on it. */
static inline int entry_get(struct limiter *limiter, const struct name *name, struct entry_ref *out)
{
	return index_find(&limiter->table.keys, name, out) ? 0 : entry_insert(limiter, name, out);
}

/* Adds a block to a row: RETRY, or an error. */
int entry_grow(struct limiter *limiter, const struct entry_ref *ref, enum array array);

#endif
