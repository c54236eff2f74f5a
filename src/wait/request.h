/* SPDX-License-Identifier: MIT */
/* Requests, from their submission until their result is collected. */
#ifndef DOMLOCK_REQUEST_H
#define DOMLOCK_REQUEST_H

#include "permit/grant.h"
#include "wait/state.h"
#include "wait/waiter.h"

/* What a call brings to the line, so that its targets are parsed and matched only once. */
struct first_try {
	struct domlock_request terms; /* `keys` and `policies` have one for each of its targets */
	const struct key *keys;
	struct policy *policies;
	struct domlock_result result;
};

/* Writes a grant or a refusal into a result. */
void result_note(const struct table *table, struct domlock_result *result, int status,
                 const struct grant_result *grant);

static inline bool request_is_pending(const struct request *request)
{
	return request && request->result.status == -EINPROGRESS;
}

/* A request to go on from a first try, or NULL. Then start it, and discard it if that fails. */
struct request *request_new(const struct first_try *first);

/* Gives back the first try's permit, if it won one. Takes NULL. */
void request_discard(struct wait_state *waits, struct request *request,
                     const struct first_try *first);

int request_wait(struct wait_state *waits, domlock_ticket ticket, int64_t timeout_ns,
                 struct domlock_result *out);
int request_next(struct wait_state *waits, struct domlock_result *out);
int request_cancel(struct wait_state *waits, domlock_ticket ticket);

/* Frees every request, and gives back their permits. None may be pending. */
void requests_abandon(struct wait_state *waits);

/* The rest need the lock. */

/* Gives the request a ticket, and puts it in its queues or else finishes it. */
int request_start(struct wait_state *waits, struct request *request, const struct first_try *first);

void request_finish(struct wait_state *waits, struct request *request, int status);
void requests_finish_all(struct wait_state *waits, int status);
void requests_time_out(struct wait_state *waits, int64_t now);

/* Moves waiters whose keys have changed groups. */
void requests_refile(struct wait_state *waits);

#endif
