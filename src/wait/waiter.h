/* SPDX-License-Identifier: MIT */
/* A request for a permit, and its waiters: one for each key that would satisfy it. */
#ifndef DOMLOCK_WAITER_H
#define DOMLOCK_WAITER_H

#include "permit/policy.h"
#include "wait/timeline.h"

#include <urcu/list.h>

struct waiter {
	struct moment arrival; /* in its queue's lane */
	struct queue *queue;   /* or NULL */
	struct request *request;
	struct key key;
	struct policy policy;
	bool is_in_own_line; /* its key's, so as not to hold up its group's */
};

struct request {
	struct moment deadline;       /* in requests.deadlines */
	struct cds_list_head link;    /* in requests.results */
	struct domlock_result result; /* its status is -EINPROGRESS until it is finished */
	char *cause;                  /* of a failure, which may have been another thread's */
	int64_t since, ttl_ns;
	uint64_t flags;
	enum domlock_priority priority;
	_Atomic uint32_t is_finished; /* a thread in wait_for_ticket() sleeps on this */
	bool has_sleeper;
	bool has_lacked_room; /* and so has been counted in COUNT_FULL */
	size_t count;
	struct waiter waiters[];
};

#endif
