/* SPDX-License-Identifier: MIT */
/* A table, together with what one handle keeps in private in order to apply the rules to it. */
#ifndef DOMLOCK_LIMITER_H
#define DOMLOCK_LIMITER_H

#include "permit/held_keys.h"

#include <pthread.h>

/* What a handle learnt when it last found too few leases free; see lease_search.c. */
struct lease_memo {
	uint64_t shortage; /* the header's word while that was so, or 0 */
	size_t free;
	int64_t until;           /* the first deadline of the rest */
	uint64_t deaths, losses; /* the census before its latest sweep */
};

struct limiter {
	struct table table;
	_Atomic(struct rules_copy *) rules; /* see rules_copy.h */
	pthread_mutex_t rules_mutex; /* held to replace `rules`, or to take a reference to it */
	struct held_keys held_keys;
	struct lease_memo lease_memo;
	pthread_mutex_t lease_memo_mutex; /* held only to copy it */
	bool is_restoring; /* so that its inserts give up as little as they can, and no allowance */
};

#endif
