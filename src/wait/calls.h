/* SPDX-License-Identifier: MIT */
/* What the program's threads do with a member's waiting. Each call takes the lock. */
#ifndef DOMLOCK_CALLS_H
#define DOMLOCK_CALLS_H

#include "wait/state.h"

/*
 * Makes a request of a first try. If that was refused and the caller has time,
 * the request joins its keys' lines. After a failure nothing is held.
 */
int wait_submit(struct wait_state *waits, const struct first_try *first, domlock_ticket *out);

/* These are the public calls of like names, once their arguments have been checked. */
int wait_for_ticket(struct wait_state *waits, domlock_ticket ticket, int64_t timeout_ns,
                    struct domlock_result *out);
int wait_next_result(struct wait_state *waits, struct domlock_result *out);
int wait_cancel(struct wait_state *waits, domlock_ticket ticket);
void wait_shutdown(struct wait_state *waits);
void wait_watch(struct wait_state *waits, uint32_t types);
int wait_next_event(struct wait_state *waits, struct domlock_event *out);
int wait_for_label(struct wait_state *waits, const char *label, bool present, int64_t timeout_ns);

/* For the close, after a shutdown. Gives back the permits of results that were not collected. */
void wait_abandon(struct wait_state *waits);

#endif
