/* SPDX-License-Identifier: MIT */
/*
 * The members whose death a keeper should hear of at once. Nobody records which
 * queue waits for which member. Each try names them afresh, so one that has not
 * been named for a whole lap of the patrol can be dropped.
 */
#ifndef DOMLOCK_AWAITED_H
#define DOMLOCK_AWAITED_H

#include "table/member.h"

/* It starts zeroed. */
struct awaited {
	struct member_set named; /* in this lap */
	struct member_set armed; /* those and the last lap's, as of the keeper's latest sleep */
};

/* Whether the keeper, if it is asleep, would miss a death. */
bool awaited_has_grown(const struct awaited *awaited);

/* At the end of a lap: drops those that were not named in it. */
void awaited_prune(struct awaited *awaited);

/* Drops those that have died or left, and says whether there were any. */
bool awaited_notice_deaths(struct awaited *awaited, struct table *table);

/* The life words to sleep on, after a first word that is the caller's. */
struct vigil {
	struct futex_watch watches[FUTEX_SET_MAX];
	size_t count;
	bool has_left_some_out;
};

/* Asks the kernel for a wake at each death. False if one has come already. */
bool awaited_arm(struct awaited *awaited, const struct table *table, struct vigil *vigil);

#endif
