/* SPDX-License-Identifier: MIT */
/* Numbers for requests, which a caller can keep too long without harm. */
#ifndef DOMLOCK_TICKETS_H
#define DOMLOCK_TICKETS_H

#include "wait/waiter.h"

struct ticket {
	struct request *request; /* NULL if unused */
	uint32_t generation;
	uint32_t next_unused;
};

/* It starts zeroed. */
struct tickets {
	struct ticket *all;
	uint32_t count, first_unused;
};

/* Sets request->result.ticket. */
int tickets_issue(struct tickets *tickets, struct request *request);
void tickets_retire(struct tickets *tickets, const struct request *request);

/* NULL if it was never issued, or has been retired. */
struct request *tickets_find(const struct tickets *tickets, domlock_ticket ticket);

/* The next request from *cursor on, which starts at 0, or NULL. Any may be retired meanwhile. */
struct request *tickets_next(const struct tickets *tickets, uint32_t *cursor);

void tickets_clear(struct tickets *tickets);

#endif
