/* SPDX-License-Identifier: MIT */
/*
 * The rules in force. The table holds them compiled; each process checks a
 * private copy once per change, and its threads read that copy under RCU.
 */
#ifndef DOMLOCK_RULES_H
#define DOMLOCK_RULES_H

#include "permit/key.h"
#include "text/ruleset.h"

struct policy {
	uint64_t generation;
	struct settings settings; /* `group` is NULL: it would not outlast the copy */
	const struct name *name;  /* of the key's entry: the key's own, or `group` */
	/* Permits that count against the limit, but were granted before a change of groups. */
	uint32_t held_elsewhere;
	bool is_burdened_alone; /* some of those do not count for the rest of its group */
	struct name group;
};

static inline uint64_t rules_generation(const struct table *table)
{
	return atomic_load(&table->header->rules_generation);
}

/* A memo: generation << 12 | limit << 1 | 1. */
enum { MEMO_VALID = 1, MEMO_LIMIT_SHIFT = 1, MEMO_LIMIT_BITS = 11, MEMO_GENERATION_SHIFT = 12 };

int rules_consult(struct table *table, const struct key *key, struct policy *out);

/* At least as new as the rules were when the call began. */
static inline int rules_policy(struct table *table, const struct key *key, struct policy *out)
{
	uint64_t memo = key->memo ? atomic_load(key->memo) : 0;

	if (!(memo & MEMO_VALID) || memo >> MEMO_GENERATION_SHIFT != rules_generation(table))
		return rules_consult(table, key, out);
	out->generation = memo >> MEMO_GENERATION_SHIFT;
	out->settings =
		(struct settings){.limit = memo >> MEMO_LIMIT_SHIFT & BITS(MEMO_LIMIT_BITS)};
	out->name = &key->name;
	out->held_elsewhere = 0;
	out->is_burdened_alone = false;
	return 0;
}

/* For an entry's name. Where only its start is known, see ruleset_slowest(). */
int rules_settings(struct table *table, const struct name *name, struct settings *out);

/* A copy of the rules for the caller to free(). */
int rules_fetch(const struct table *table, struct ruleset **out, uint64_t *out_generation);

/* The rules stay valid until rules_exit(). Do not block in between. */
int rules_enter(struct table *table, const struct ruleset **out);
void rules_exit(void);

/* Forgets the permits held elsewhere that have come back, which would slow every look. */
void rules_tidy(struct table *table);

void rules_forget(struct table *table);

/* -ENOSPC unless a table with these constants has room for the set. */
int rules_check_room(const struct shm_constants *constants, const struct ruleset *set);

/* Writes the set beside the one in force, and switches over. Hold LOCK_RULES. */
void rules_publish(struct shm_header *header, const struct shm_constants *constants,
                   const struct ruleset *set);

#endif
