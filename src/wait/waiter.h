/* SPDX-License-Identifier: MIT */
/* A request for a permit, the choices that would each satisfy it, and their waiters. */
#ifndef DOMLOCK_WAITER_H
#define DOMLOCK_WAITER_H

#include "permit/admission.h"
#include "wait/timeline.h"

#include <urcu/list.h>

/* What stands in a queue. */
struct waiter {
	struct moment arrival; /* in its queue's lane */
	struct queue *queue;   /* or NULL */
	struct request *request;
	struct choice *choice;
};

/* One of a request's targets, or with DOMLOCK_ALL all of them. */
struct choice {
	struct waiter waiter; /* in the line that refused it last */
	struct line_id line;
	const struct key *keys;
	size_t key_count;
	struct policy policy; /* of the key, if it has just one */

	/* Waiters that keep its turn in other lines; see shuttle.h. */
	struct waiter *proxies;
	size_t proxy_count;
	int64_t patience_ns, kept_until;
};

struct request {
	struct moment deadline;       /* in requests.deadlines */
	struct cds_list_head link;    /* in requests.results */
	struct domlock_result result; /* its status is -EINPROGRESS until it is finished */
	char *cause;                  /* of a failure, which may have been another thread's */
	int64_t since, ttl_ns;
	uint64_t flags;
	enum domlock_priority priority;
	uint32_t cost;
	uint32_t favourite;           /* the choice that its first try found likeliest */
	_Atomic uint32_t is_finished; /* a thread in wait_for_ticket() sleeps on this */
	bool has_sleeper;
	bool has_lacked_room; /* and so has been counted in COUNT_FULL */
	size_t count, key_count;
	struct choice choices[]; /* and then the keys */
};

#endif
