/* SPDX-License-Identifier: MIT */
#include "keys/shard.h"

#include "sys/error.h"
#include "sys/hash.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct bid {
	uint64_t score;
	const char *const *node;
};

static int compare_best_first(const void *left, const void *right)
{
	const struct bid *a = left, *b = right;

	if (a->score != b->score)
		return a->score > b->score ? -1 : 1;
	return strcmp(*a->node, *b->node);
}

/* Sorting finds the winner, and also brings the bids of a repeated name together. */
static int rank(uint64_t seed, const char *const *nodes, size_t count, struct bid *bids)
{
	for (size_t i = 0; i < count; i++) {
		if (!nodes[i] || !nodes[i][0])
			return error_set(-EINVAL, "node %zu of %zu has an empty name", i + 1,
			                 count);
		bids[i] = (struct bid){XXH64(nodes[i], strlen(nodes[i]), seed), &nodes[i]};
	}
	qsort(bids, count, sizeof(*bids), compare_best_first);
	for (size_t i = 1; i < count; i++)
		if (compare_best_first(&bids[i - 1], &bids[i]) == 0)
			return error_set(-EINVAL, "the node \"%.80s\" is repeated", *bids[i].node);
	return 0;
}

int shard_pick(enum domlock_kind kind, const char *key, size_t length, const char *const *nodes,
               size_t count, size_t *out_index)
{
	if (!key)
		return error_set(-EINVAL, "the key is NULL");
	if (!nodes || !count)
		return error_set(-EINVAL, "the list of nodes is empty");

	struct bid *bids = calloc(count, sizeof(*bids));

	if (!bids)
		return error_plain(-ENOMEM);

	int error = rank(XXH64(key, length, kind), nodes, count, bids);

	if (!error)
		*out_index = (size_t)(bids[0].node - nodes);
	free(bids);
	return error;
}
