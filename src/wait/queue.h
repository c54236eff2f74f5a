/* SPDX-License-Identifier: MIT */
/* This member's waiters for one entry, in the order of the line. All calls need the lock. */
#ifndef DOMLOCK_QUEUE_H
#define DOMLOCK_QUEUE_H

#include "permit/admission.h"
#include "wait/state.h"
#include "wait/waiter.h"

struct queue {
	struct cds_list_head link; /* in its bucket */
	struct cds_list_head waiters;
	uint32_t waiting;
	struct shm_entry *entry;
	struct record_ref place;
	struct refusal refusal; /* the latest */
};

static inline struct waiter *queue_first(const struct queue *queue)
{
	return cds_list_first_entry(&queue->waiters, struct waiter, link);
}

static inline struct bucket *queue_bucket(struct wait_state *waits, const struct queue *queue)
{
	return &waits->buckets[line_bucket(waits->table, queue->entry)];
}

/* Puts a waiter in the queue that the rules now give its key, unless it is there. */
int queue_join(struct wait_state *waits, struct waiter *waiter);

/* The last to leave frees the queue. */
void queue_leave(struct wait_state *waits, struct waiter *waiter);

/* The lines whose latest refusals may have lapsed. Far cheaper than serving them all. */
uint64_t queues_changed(const struct wait_state *waits);

#endif
