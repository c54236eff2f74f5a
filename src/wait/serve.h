/* SPDX-License-Identifier: MIT */
/* Serving a queue: taking permits for its waiters, oldest first, until one is refused. */
#ifndef DOMLOCK_SERVE_H
#define DOMLOCK_SERVE_H

#include "wait/request.h"

/*
 * Makes a request of a first try. If that was refused and the caller has time,
 * the request joins its keys' lines. After a failure nothing is held.
 */
int serve_submit(struct wait_state *waits, const struct first_try *first, domlock_ticket *out);

/* Serves the queues of these lines, and those whose time has come. Needs the lock. */
void serve_queues(struct wait_state *waits, uint64_t lines, int64_t now);

#endif
