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
	int64_t yields_until; /* until then, other members need not give way to it */
};

/* Waiters that keep a choice's turn in other lines than its own; see shuttle.h. */
struct proxies {
	struct waiter *waiters;
	size_t count;
	int64_t until;   /* when they leave; 0 while there are none */
	bool are_public; /* they hold up other members, and not just their own */
	int64_t patience_ns;
	int64_t not_before;
};

/* One of a request's targets, or with DOMLOCK_ALL all of them. */
struct choice {
	struct waiter waiter; /* in the line that refused it last */
	struct line_id line;
	const struct key *keys;
	size_t key_count;
	struct policy policy; /* of the key, if it has just one */
	struct proxies proxies;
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
