/* SPDX-License-Identifier: MIT */
/* The compiled rules in the table: two buffers, of which the generation picks the one in force. */
#ifndef DOMLOCK_RULES_H
#define DOMLOCK_RULES_H

#include "rules/ruleset.h"
#include "table/table.h"

static inline uint64_t rules_generation(const struct table *table)
{
	return atomic_load(&table->header->rules_generation);
}

/* Until this is so, no rule change can have moved a key to another entry. */
static inline bool rules_have_had_groups(const struct table *table)
{
	return atomic_load(&table->header->has_had_groups);
}

/* A checked copy of the rules, for the caller to free(). */
int rules_fetch(const struct table *table, struct ruleset **out, uint64_t *out_generation);

/* -ENOSPC or -EINVAL, unless a table with these constants can hold the set. */
int rules_check_room(const struct shm_constants *constants, const struct ruleset *set);

/* Writes the set beside the one in force, and switches over. Hold LOCK_RULES. */
void rules_publish(struct shm_header *header, const struct shm_constants *constants,
                   const struct ruleset *set);

#endif
