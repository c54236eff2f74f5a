/* SPDX-License-Identifier: MIT */
/* Reading a caller's request: checking its terms, and turning its targets into keys. */
#ifndef DOMLOCK_BATCH_H
#define DOMLOCK_BATCH_H

#include "api/handle.h"

/* The keys of a request's targets. One key needs no allocation. It must not be moved. */
struct batch {
	const struct key *keys;
	struct policy *policies; /* one for each key, and not known yet */
	uint32_t at_fault;       /* the target that an error is about, else 0 */

	struct key *copies;
	size_t copy_count;
	struct scratch one_key;
	struct policy one_policy;
};

static inline void batch_init(struct batch *batch)
{
	batch->policies = &batch->one_policy;
	batch->copies = NULL;
	batch->at_fault = batch->copy_count = 0;
}

/* Whatever it returns, call batch_free(). It drops DOMLOCK_ALL where there is one target. */
int batch_fill(domlock *dl, struct domlock_request *terms, struct batch *batch);

void batch_free_copies(struct batch *batch);

static inline void batch_free(struct batch *batch)
{
	if (batch->copies)
		batch_free_copies(batch);
}

static inline int check_cost(const struct table *table, uint64_t cost)
{
	if (cost > DOMLOCK_COST_MAX)
		return error_set(-EINVAL, "a cost is at most %d", DOMLOCK_COST_MAX);
	return cost > 1 ? table_require_extended(table,
	                                         "a quota, which is what a cost counts against")
	                : 0;
}

#endif
