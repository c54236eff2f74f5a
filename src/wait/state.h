/* SPDX-License-Identifier: MIT */
/*
 * A member's waiting, all of it private to its process and under one lock.
 *
 * Requests for one key form a queue, and the queue has one place in the table's
 * line. The keeper takes permits on their behalf, so a blocked thread, an event
 * loop's request and a batch of targets are all the same thing here.
 *
 * Only calls.c and keeper.c take the lock. The other files each keep one part of
 * what it guards, and call only downwards: serve, request, shuttle, queue, then the rest.
 */
#ifndef DOMLOCK_WAIT_STATE_H
#define DOMLOCK_WAIT_STATE_H

#include "wait/serve.h"
#include "wait/watch.h"

#include <pthread.h>

struct wait_state {
	struct table *table;
	_Atomic bool is_shut;
	pthread_mutex_t gate, mutex;

	struct server server;
	struct watch watch;

	struct descriptor signal; /* an eventfd, made on demand */
	bool is_signalled;
	int64_t asleep_until; /* the keeper's; 0 once it is awake, or has been told to wake */
};

void wait_state_init(struct wait_state *waits, struct limiter *limiter);

/*
 * A mutex alone would let a busy keeper take it straight back after each slice of
 * work. Whoever is waiting for it holds the gate, and so is next.
 */
static inline void wait_state_lock(struct wait_state *waits)
{
	pthread_mutex_lock(&waits->gate);
	pthread_mutex_lock(&waits->mutex);
	pthread_mutex_unlock(&waits->gate);
}

/* Updates the descriptor, and wakes the keeper if it has more to listen for or less time. */
void wait_state_unlock(struct wait_state *waits);

/* When the keeper next has work, besides its chores: 0, a time or NEVER. */
int64_t wait_state_next_time(const struct wait_state *waits);

int wait_state_fd(struct wait_state *waits);

#endif
