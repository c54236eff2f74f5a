/* SPDX-License-Identifier: MIT */
/*
 * Stragglers: permits that were granted under earlier rules, which may have
 * filed their key under another entry. Until one comes back, it counts against
 * its key, and against the key's new group if that can be known (G1).
 */
#ifndef DOMLOCK_STRAGGLER_H
#define DOMLOCK_STRAGGLER_H

#include "rules/ruleset.h"
#include "table/name.h"
#include "table/pool.h"

struct straggler {
	struct record_ref lease;
	uint32_t counts_against; /* the hash of the group or key that it counts against */
	uint32_t filed_as;       /* the hash of the entry that holds it, and so counts it already */
	const struct straggler *next; /* in its chain */
};

/* Those found when a copy of the rules was made, in a chained hash table by `counts_against`. */
struct stragglers {
	uint32_t count;
	struct straggler *all;
	const struct straggler **chains; /* as many as `count` */
};

/* Whatever it returns, call stragglers_free(). *out starts zeroed. */
int stragglers_find(const struct table *table, const struct ruleset *set, uint64_t generation,
                    struct stragglers *out);
void stragglers_free(struct stragglers *stragglers);

/* Whether any of them has come back since. */
bool stragglers_have_shrunk(const struct table *table, const struct stragglers *stragglers);

/*
 * The next one after `previous` (NULL for the first) that counts against
 * `counts_against` and is not filed under `entry`. It may have come back since.
 */
const struct straggler *stragglers_next(const struct stragglers *stragglers,
                                        const struct straggler *previous,
                                        const struct name *counts_against,
                                        const struct name *entry);

#endif
