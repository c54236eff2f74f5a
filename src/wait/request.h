/* SPDX-License-Identifier: MIT */
/* Requests, from their submission until their result is collected. */
#ifndef DOMLOCK_REQUEST_H
#define DOMLOCK_REQUEST_H

#include "permit/grant.h"
#include "wait/state.h"

/* A request's stake in one of its keys. */
struct waiter {
	struct link link;
	struct queue *queue; /* or NULL */
	struct request *request;
	struct key key;
	bool is_in_own_line; /* in its key's own line, so as not to hold up its group's */
};

struct request {
	struct link link;             /* in lobby->deadlines, then in lobby->results */
	struct domlock_result result; /* its status is -EINPROGRESS until it is finished */
	char *cause;                  /* of a failure, which may have been another thread's */
	int64_t since, deadline, ttl_ns;
	uint64_t flags;
	_Atomic uint32_t is_finished; /* a thread in request_wait() sleeps on this */
	bool has_sleeper;
	size_t count;
	struct waiter waiters[];
};

/* Writes a grant or a refusal into a result. */
void result_note(const struct table *table, struct domlock_result *result, int status,
                 const struct grant_result *answer);

/*
 * Takes over from a first try, whose result is *first. If that was a refusal
 * and the caller has time, the request joins its keys' lines. After a failure
 * nothing is held.
 */
int request_submit(struct wait_state *waits, const struct domlock_request *terms,
                   const struct key *keys, const struct domlock_result *first, domlock_ticket *out);

int request_wait(struct wait_state *waits, domlock_ticket ticket, int64_t timeout_ns,
                 struct domlock_result *out);
int request_next(struct wait_state *waits, struct domlock_result *out);
int request_cancel(struct wait_state *waits, domlock_ticket ticket);

/* Frees every request, and gives back their permits. None may be pending. */
void requests_abandon(struct wait_state *waits);

/* The rest need the lock. */

void request_finish(struct wait_state *waits, struct request *request, int status);
void requests_finish_all(struct wait_state *waits, int status);
void requests_time_out(struct wait_state *waits, int64_t now);

/* Moves waiters whose keys have changed groups. */
void requests_refile(struct wait_state *waits);

#endif
