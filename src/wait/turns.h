/* SPDX-License-Identifier: MIT */
/*
 * Whose turn it is among one member's waiters for one entry, and the member's rank
 * in that entry's line (G6). Nothing here touches the table.
 *
 * Each priority has a lane, in order of arrival. A lane's turn starts when its
 * first waiter came or when it was last served, whichever is later. So a long queue
 * earns no more turns than a short one, and an old backlog holds up a higher lane
 * for one grant only.
 */
#ifndef DOMLOCK_TURNS_H
#define DOMLOCK_TURNS_H

#include "permit/place.h"
#include "wait/waiter.h"

enum { LANES = DOMLOCK_PRIORITY_HIGH - DOMLOCK_PRIORITY_LOW + 1 };

/* When each lane was last served, or 0. It is worth keeping after the last waiter has gone. */
struct grant_times {
	int64_t of[LANES];
};

/* It starts zeroed. */
struct turns {
	struct timeline lanes[LANES];
	struct grant_times served;
	uint32_t waiting;
};

void turns_clear(struct turns *turns);

/* Makes room for the waiter, so that turns_add() cannot fail. False: no memory. */
bool turns_reserve(struct turns *turns, const struct waiter *waiter);
void turns_add(struct turns *turns, struct waiter *waiter);
void turns_remove(struct turns *turns, struct waiter *waiter);
void turns_note_grant(struct turns *turns, const struct request *request, int64_t now);

/* If the request had a waiter here: the member's rank, and whether that waiter would be first. */
int64_t turns_rank_with(const struct turns *turns, const struct request *request);
bool turns_would_lead(const struct turns *turns, const struct request *request);

/* These two need a waiter. */
struct waiter *turns_first(const struct turns *turns);
struct standing turns_standing(const struct turns *turns);

#endif
