/* SPDX-License-Identifier: MIT */
/* A table, together with what one handle keeps in private in order to apply the rules to it. */
#ifndef DOMLOCK_LIMITER_H
#define DOMLOCK_LIMITER_H

#include "permit/held_keys.h"

#include <pthread.h>

struct limiter {
	struct table table;
	_Atomic(struct rules_copy *) rules; /* see rules_copy.h */
	pthread_mutex_t rules_mutex; /* held to replace `rules`, or to take a reference to it */
	struct held_keys held_keys;
};

#endif
