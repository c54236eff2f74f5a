/* SPDX-License-Identifier: MIT */
/* Serving queues: one try for one waiter at a time, so that the work can be cut anywhere. */
#ifndef DOMLOCK_SERVE_H
#define DOMLOCK_SERVE_H

#include "wait/awaited.h"
#include "wait/request.h"

struct server {
	struct limiter *limiter;
	struct queues queues;
	struct requests requests;
	struct awaited awaited;
	/* The first queue that is due lacks only so many leases. Until it has them, no other is
	 * tried. */
	size_t leases_wanted;
	bool is_refiling;
	uint32_t refile_cursor;
};

void server_init(struct server *server, struct limiter *limiter);

/* Frees all that it holds. No request may be pending. */
void server_clear(struct server *server);

/*
 * Puts a request's new queues in line and tries it again, since a permit that was freed
 * before then rang nobody. What this has no time for is left due, for the keeper.
 */
void serve_new_request(struct server *server, struct request *request);

/* After a change of rules: has every queue tried, and waiters moved if their groups changed. */
void serve_new_rules(struct server *server);

/* Does some of what is due, and stops after about a millisecond even if more is. */
void serve_slice(struct server *server);

/*
 * Shows in the table whether the member waits for a lease. It comes before each unlock, so
 * that a caller whose wait has ended is not then refused a lease on its own account.
 */
void serve_show_want(struct server *server);

/* When serve_slice() next has something to do, short of a ring or a lease: 0, a time or NEVER. */
int64_t serve_next_time(const struct server *server);

#endif
