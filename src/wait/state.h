/* SPDX-License-Identifier: MIT */
/*
 * A member's waiting, all of it private to its process and under one mutex.
 *
 * Requests for one key form a queue, and the queue has one place in the table's
 * line. The keeper takes permits on their behalf, so a blocked thread, an event
 * loop's request and a batch of targets are all the same thing here.
 */
#ifndef DOMLOCK_WAIT_STATE_H
#define DOMLOCK_WAIT_STATE_H

#include "permit/limiter.h"
#include "permit/line.h"
#include "table/events.h"
#include "table/member.h"

#include <pthread.h>
#include <urcu/list.h>

/* The queues of the lines that share one bit of shm_member.rung. */
struct bucket {
	struct cds_list_head queues;
	int64_t look_at; /* no later than any of its queues needs */
};

struct ticket {
	struct request *request; /* NULL if unused */
	uint32_t generation;
	uint32_t next_unused;
};

struct wait_state {
	struct limiter *limiter;
	struct table *table; /* the limiter's */
	_Atomic bool is_shut;
	pthread_mutex_t mutex;

	/* queue.c and serve.c */
	struct bucket buckets[LINE_BUCKETS];
	size_t queue_count;
	struct queue *serving;
	uint64_t filed_generation; /* the rules by which waiters were put in queues */

	/* request.c */
	struct ticket *tickets;
	uint32_t ticket_count, first_unused;
	struct cds_list_head deadlines; /* pending requests that have one, soonest first */
	struct cds_list_head results;   /* for domlock_next_result() */

	/* watch.c */
	struct event_cursor cursor;
	struct domlock_event event;
	bool has_event;
	uint32_t event_types;
	uint32_t label_waiters;
	_Atomic uint32_t rounds; /* the keeper's, counted so that label waiters can sleep on them */

	struct descriptor signal; /* an eventfd, made on demand */
	bool is_signalled;

	/* keeper.c */
	pthread_t keeper;
	struct robust *robust;
	bool is_closing;
	int64_t verify_at, heartbeat_at, asleep_until;
	struct member_set awaited; /* whose death the keeper should hear of */
	struct member_set armed;   /* whose it would hear of now */
};

void wait_state_init(struct wait_state *waits, struct limiter *limiter);

static inline void wait_state_lock(struct wait_state *waits)
{
	pthread_mutex_lock(&waits->mutex);
}

/* Updates the descriptor, and wakes the keeper if it has more to listen for or less time. */
void wait_state_unlock(struct wait_state *waits);

/* When the keeper must next run. */
int64_t wait_state_next_due(struct wait_state *waits);

int wait_state_fd(struct wait_state *waits);

#endif
