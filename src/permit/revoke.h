/* SPDX-License-Identifier: MIT */
/* Taking permits from their holders. `out_count` may be NULL. */
#ifndef DOMLOCK_REVOKE_H
#define DOMLOCK_REVOKE_H

#include "permit/key.h"
#include "permit/limiter.h"

/* Every permit that counts against the key, which takes in its group's. */
int revoke_key(struct limiter *limiter, const struct key *key, size_t *out_count);
int revoke_member(struct table *table, uint64_t member, size_t *out_count);

#endif
