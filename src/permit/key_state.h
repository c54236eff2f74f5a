/* SPDX-License-Identifier: MIT */
/*
 * Reading a key's permits and times. An entry records only facts, such as when
 * a permit came back. The reader applies the rules, so a change of rules takes
 * effect at once and touches no entry.
 */
#ifndef DOMLOCK_KEY_STATE_H
#define DOMLOCK_KEY_STATE_H

#include "permit/array.h"
#include "permit/lessons.h"
#include "permit/line.h"
#include "rules/ruleset.h"
#include "table/member.h"

struct key_state {
	/* Set by the caller. */
	bool may_write; /* end the leases of the dead and the late; else just count them as ended */
	struct member_set *holders; /* if not NULL, gains each holder's member */
	int64_t now;                /* see table_now_once() */

	shm_word *ready; /* a permit that could be taken, or NULL */
	uint64_t ready_value;
	uint32_t held, resting;
	int64_t first_rest_end;  /* or NEVER */
	int64_t first_expiry;    /* of a permit, or of the wait for a probe; or NEVER */
	int64_t last_taken;      /* of the complete grants held, or 0 */
	int64_t last_return;     /* or 0 */
	bool has_loss;           /* a free permit was not released, but lost */
	uint32_t surplus_blocks; /* the last ones, which hold nothing and the limit does not need */

	uint64_t granted_value;
	int64_t paused_until; /* or 0 */
	int64_t delay_ns, delay_until;
	struct lessons lessons;

	enum domlock_reason reason;
	int64_t rest_until; /* or 0 */
};

/*
 * 0, RETRY or -EUCLEAN. What it finds is exact only if entry_is_current()
 * afterwards. It stops counting once the key is sure to be under the limit.
 */
int key_state_read(struct table *table, const struct entry_ref *ref,
                   const struct settings *settings, struct key_state *state);

/* The same under no rules: it counts every permit, and its `reason` means nothing. */
static inline int key_state_read_all(struct table *table, const struct entry_ref *ref,
                                     struct key_state *state)
{
	const struct settings never_under_the_limit = settings_plain(0);

	return key_state_read(table, ref, &never_under_the_limit, state);
}

/* How long a permit rests after word_return_time(). */
int64_t permit_rest_ns(uint64_t value, const struct settings *settings);

/* A host's delay is only cached: a broad crawl learns more of them than a table holds. */
static inline bool delay_keeps_key(const struct entry_ref *ref, const struct key_state *state)
{
	return state->delay_ns && shape_kind(ref->identity) != KIND_HOST;
}

/* Whether nobody holds a permit and no time is on record, so only the line is left to read. */
static inline bool entry_is_blank_but_for_line(const struct entry_ref *ref)
{
	uint64_t vacant = word_vacant(ref->identity), difference = 0;

	if (array_blocks(ref, ARRAY_PERMITS) || entry_has_hint(ref, HINTS_OF_ANNEX))
		return false;
#pragma GCC unroll 7
	for (int i = 0; i < ENTRY_WORDS; i++)
		if (i != WORD_LINE)
			difference |= atomic_load(&ref->entry->words[i]) ^ vacant;
	return !difference;
}

static inline bool entry_is_blank(const struct entry_ref *ref)
{
	return entry_is_blank_but_for_line(ref) && !line_may_have_places(ref);
}

#endif
