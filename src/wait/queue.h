/* SPDX-License-Identifier: MIT */
/* This member's waiters for one key, oldest first. All calls need the lobby's lock. */
#ifndef DOMLOCK_QUEUE_H
#define DOMLOCK_QUEUE_H

#include "wait/request.h"

/* Puts a waiter in the queue that the rules now give its key, unless it is there. */
int queue_join(struct wait_state *waits, struct waiter *waiter);
void queue_leave(struct wait_state *waits, struct waiter *waiter);

/* Serving a queue takes permits for its waiters until one is refused. */
void queue_serve_if_first(struct wait_state *waits, const struct waiter *waiter);
void queues_serve(struct wait_state *waits, uint64_t lines, int64_t now);

/* The lines whose latest refusals may have lapsed. Far cheaper than serving them all. */
uint64_t queues_changed(const struct wait_state *waits);

const struct grant_result *queue_refusal(const struct queue *queue);

#endif
