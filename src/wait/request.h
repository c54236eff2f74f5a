/* SPDX-License-Identifier: MIT */
/* A member's requests, from their submission until their results are collected. */
#ifndef DOMLOCK_REQUEST_H
#define DOMLOCK_REQUEST_H

#include "permit/grant.h"
#include "wait/queue.h"
#include "wait/tickets.h"

/* What a call brings to the line, so that its targets are parsed and matched only once. */
struct first_try {
	struct domlock_request terms; /* `keys` and `policies` have one for each of its targets */
	const struct key *keys;
	struct policy *policies;
	struct domlock_result result;
	uint32_t choice;     /* the one that the result is about */
	struct line_id line; /* that refused it */
};

struct requests {
	struct queues *queues; /* where the pending ones wait */
	struct tickets tickets;
	struct timeline deadlines;
	struct cds_list_head results; /* for domlock_next_result() */
};

/* Whether a call goes on to wait after its first try gave `status`. */
static inline bool must_wait(const struct first_try *first, int status)
{
	return (status == -EAGAIN ||
	        (status == -ENOSPC && first->terms.flags & DOMLOCK_WAIT_FOR_ROOM)) &&
	       first->terms.timeout_ns != 0;
}

/* Writes a grant or a refusal of one of a request's choices into its result. */
void result_note(const struct table *table, struct domlock_result *result, uint32_t choice,
                 int status, const struct grant_result *grant);

/* For any permit that the caller never saw: the next holder still hears of a loss. */
void result_give_back(struct limiter *limiter, const struct domlock_result *result);

/* A request to go on from a first try, or NULL. Then start it, or else free it. */
struct request *request_new(const struct first_try *first);
void request_free(struct request *request); /* takes NULL */

static inline bool request_is_pending(const struct request *request)
{
	return request && request->result.status == -EINPROGRESS;
}

void requests_init(struct requests *requests, struct queues *queues);

/* Frees them all, and gives back their permits. None may be pending. */
void requests_clear(struct requests *requests);

/* Gives the request a ticket, and puts it in its queues or else finishes it. */
int requests_start(struct requests *requests, struct request *request,
                   const struct first_try *first);

/* Takes it out of its queues, which frees those that it was alone in, and tells its caller. */
void requests_finish(struct requests *requests, struct request *request, int status);
void requests_finish_all(struct requests *requests, int status);

/* Makes its result -ECANCELED, whether or not it has finished. */
void requests_cancel(struct requests *requests, struct request *request);

/* Frees a finished request. */
void requests_collect(struct requests *requests, struct request *request,
                      struct domlock_result *out);

#endif
