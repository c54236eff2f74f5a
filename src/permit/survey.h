/* SPDX-License-Identifier: MIT */
/*
 * Reading a key's permits and times. An entry records only facts, such as when
 * a permit came back. The reader applies the rules, so a change of rules takes
 * effect at once and touches no entry.
 */
#ifndef DOMLOCK_SURVEY_H
#define DOMLOCK_SURVEY_H

#include "permit/row.h"
#include "rules/ruleset.h"
#include "table/member.h"

struct survey {
	/* Set by the caller. */
	bool mends; /* end the leases of the dead and the late, not just imagine it */
	struct member_set *holders; /* if not NULL, gains each holder's member */
	int64_t moment;             /* see table_moment() */

	shm_word *ready; /* a permit that could be taken, or NULL */
	uint64_t ready_value;
	uint32_t held, resting;
	int64_t first_rest_end, first_expiry; /* or NEVER */
	int64_t last_taken;                   /* of the permits held, or 0 */
	int64_t last_return;                  /* or 0 */
	bool has_mishap;                      /* a free permit was not released, but lost */

	uint64_t granted_value;
	int64_t paused_until; /* or 0 */
	int64_t delay_ns, delay_until;
	int64_t interval_ns; /* the rule's or the learnt delay, whichever is longer */

	uint64_t sum; /* see entry_sum() */

	enum domlock_reason reason;
	int64_t rest_until; /* or 0 */
};

/* 0, MOVED or -EUCLEAN. What it finds is exact only if spot_is_current() afterwards. */
int survey_key(struct table *table, const struct spot *spot, const struct settings *settings,
               struct survey *survey);

/* Equals a survey's sum while nothing that it read has changed, if the key has no blocks. */
static inline uint64_t entry_sum(const struct shm_entry *entry)
{
	uint64_t sum = atomic_load(&entry->control);

	for (int i = 0; i < ENTRY_WORDS; i++)
		sum += i == WORD_LINE ? 0 : atomic_load(&entry->words[i]);
	return sum;
}

/* The usual case, which needs no survey: nobody holds or waits, and no time is on record. */
static inline bool entry_is_blank(const struct spot *spot)
{
	uint64_t vacant = word_vacant(spot->identity), difference = control_detail(spot->control);

#pragma GCC unroll 7
	for (int i = 0; i < ENTRY_WORDS; i++)
		difference |= atomic_load(&spot->entry->words[i]) ^ vacant;
	return !difference;
}

/* No grant is possible before this time, unless an operator steps in. 0 if that is unknown. */
static inline int64_t survey_retry_at(const struct survey *survey)
{
	if (survey->reason != DOMLOCK_PAUSED && survey->reason != DOMLOCK_RESTING)
		return 0;
	return later(survey->paused_until, survey->rest_until);
}

#endif
