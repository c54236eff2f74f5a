/* SPDX-License-Identifier: MIT */
#include "keys/shard.h"

#include "sys/error.h"
#include "sys/hash.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct candidate {
	uint64_t score;
	const char *const *node;
};

static int compare_best_first(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	if (a->score != b->score)
		return a->score > b->score ? -1 : 1;
	return strcmp(*a->node, *b->node);
}

/* Sorting finds the winner, and also brings the copies of a repeated name together. */
static int rank(uint64_t seed, const char *const *nodes, size_t count, struct candidate *candidates)
{
	for (size_t i = 0; i < count; i++) {
		if (!nodes[i] || !nodes[i][0])
			return error_set(-EINVAL, "node %zu of %zu has an empty name", i + 1,
			                 count);
		candidates[i] =
			(struct candidate){XXH64(nodes[i], strlen(nodes[i]), seed), &nodes[i]};
	}
	qsort(candidates, count, sizeof(*candidates), compare_best_first);
	for (size_t i = 1; i < count; i++)
		if (compare_best_first(&candidates[i - 1], &candidates[i]) == 0)
			return error_set(-EINVAL, "the node \"%.80s\" is repeated",
			                 *candidates[i].node);
	return 0;
}

int shard_pick(enum domlock_kind kind, const char *key, size_t length, const char *const *nodes,
               size_t count, size_t *out_index)
{
	if (!key)
		return error_set(-EINVAL, "the key is NULL");
	if (!nodes || !count)
		return error_set(-EINVAL, "the list of nodes is empty");

	struct candidate *candidates = calloc(count, sizeof(*candidates));

	if (!candidates)
		return error_plain(-ENOMEM);

	int error = rank(XXH64(key, length, kind), nodes, count, candidates);

	if (!error)
		*out_index = (size_t)(candidates[0].node - nodes);
	free(candidates);
	return error;
}
