/* SPDX-License-Identifier: MIT */
/* A request for a permit, and its waiters: one for each key that would satisfy it. */
#ifndef DOMLOCK_WAITER_H
#define DOMLOCK_WAITER_H

#include "permit/policy.h"

#include <urcu/list.h>

struct waiter {
	struct cds_list_head link;
	struct queue *queue; /* or NULL */
	struct request *request;
	struct key key;
	struct policy policy;
	bool is_in_own_line; /* its key's, so as not to hold up its group's */
};

struct request {
	struct cds_list_head link;    /* in wait_state.deadlines, then in wait_state.results */
	struct domlock_result result; /* its status is -EINPROGRESS until it is finished */
	char *cause;                  /* of a failure, which may have been another thread's */
	int64_t since, deadline, ttl_ns;
	uint64_t flags;
	_Atomic uint32_t is_finished; /* a thread in request_wait() sleeps on this */
	bool has_sleeper;
	size_t count;
	struct waiter waiters[];
};

#endif
