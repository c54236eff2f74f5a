/* SPDX-License-Identifier: MIT */
/*
 * Rendezvous hashing. The answers are promised never to change:
 *
 *	score = XXH64(node's name, seed = XXH64(key, seed = kind))
 *
 * The highest unsigned score wins; of equal ones, the name that is first by bytes.
 */
#ifndef DOMLOCK_SHARD_H
#define DOMLOCK_SHARD_H

#include <domlock.h>

/* -EINVAL: no nodes, or a name that is NULL, empty or repeated. */
int shard_pick(enum domlock_kind kind, const char *key, size_t length, const char *const *nodes,
               size_t count, size_t *out_index);

#endif
