/* SPDX-License-Identifier: MIT */
/* Curator's InterProcessSemaphoreV2, with a bound on every wait. It knows nothing of tables. */
#ifndef DOMLOCK_ZK_RECIPE_H
#define DOMLOCK_ZK_RECIPE_H

#include "claim.h"
#include "deadline.h"

#define PATIENCE (2 * SECOND) /* for a connection, or the answers to a try or a release */

struct recipe {
	struct claims claims;
	bool is_shut;
};

struct recipe_request {
	const char *path;
	size_t limit; /* 1 or more */
	bool is_try;
	int64_t deadline; /* unless it is a try */
};

/* Gives a claim whose lease is within the limit, or an error of domlock_zk_acquire(). */
int recipe_acquire(struct recipe *recipe, const struct recipe_request *request, struct claim **out);

/* 0 or -ESTALE, as domlock_zk_holds() and domlock_zk_release(). */
int recipe_holds(struct claim *claim, int64_t *left_ns);
int recipe_release(struct claim *claim);

/* Lets go of a claim and does not wait. */
void recipe_abandon(struct claim *claim);

/* Ends present and future acquires with -ECANCELED. */
void recipe_shutdown(struct recipe *recipe);

#endif
