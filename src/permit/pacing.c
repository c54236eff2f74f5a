/* SPDX-License-Identifier: MIT */
#include "permit/pacing.h"

#include "permit/entry.h"
#include "permit/lease.h"
#include "permit/line.h"
#include "permit/survey.h"

/*
 * Changes a word of the key at `spot`, unless it no longer holds `seen`. Dying
 * before the commit leaves a change that takes effect or is recycled, whole.
 */
static bool commit_word(const struct spot *spot, enum entry_word which, uint64_t seen,
                        uint64_t wanted)
{
	return spot_is_current(spot) && shm_swap(&spot->entry->words[which], seen, wanted) &&
	       spot_commit(spot);
}

/* Commits even if a longer pause is there: its writer may not have. */
static bool extend_pause(const struct spot *spot, int64_t until)
{
	uint64_t seen = atomic_load(&spot->entry->words[WORD_PAUSED]);

	return commit_word(spot, WORD_PAUSED, seen,
	                   word_of_time(later(word_time(seen), until), DOMLOCK_RELEASED));
}

int pacing_pause(struct limiter *limiter, const struct key *key, int64_t pause_ns)
{
	struct table *table = &limiter->table;
	int64_t until = table_now(table) + pause_ns;
	struct policy policy;
	struct spot spot;
	int error = policy_get(limiter, key, &policy);

	if (error || !pause_ns)
		return error;
	do
		error = entry_get(limiter, policy.name, &spot);
	while (!error && !extend_pause(&spot, until));

	if (!error)
		announce(table, DOMLOCK_EVENT_PAUSED, policy.name, NULL, (uint64_t)pause_ns);
	return error;
}

bool pacing_pause_held(struct table *table, const struct slot *lease, int64_t pause_ns)
{
	int64_t until = table_now(table) + pause_ns;
	struct spot spot;
	struct name name;

	do {
		spot = spot_read(record_entry(table, lease));
		name_read(table, spot.entry, &name);
		/* The permit kept the key from being recycled, so both reads were of it. */
		if (!lease_is_named(table, lease))
			return false;
	} while (!extend_pause(&spot, until));

	announce(table, DOMLOCK_EVENT_PAUSED, &name, NULL, (uint64_t)pause_ns);
	return true;
}

static void end_pause(struct table *table, const struct name *name)
{
	struct spot spot;

	while (index_find(&table->keys, name, &spot)) {
		shm_word *word = &spot.entry->words[WORD_PAUSED];
		uint64_t seen = atomic_load(word);

		if (!spot_is_current(&spot))
			continue;
		if (word_time(seen) <= table_now(table))
			return;
		/* No commit: a grant or recycling that saw the pause has not gone ahead. */
		if (shm_swap(word, seen, word_vacant(spot.identity))) {
			line_ring(table, spot.entry);
			announce(table, DOMLOCK_EVENT_RESUMED, name, NULL, 0);
			return;
		}
	}
}

int pacing_resume(struct limiter *limiter, const struct key *key)
{
	struct table *table = &limiter->table;
	struct policy policy;
	int error = policy_get(limiter, key, &policy);

	if (error)
		return error;
	if (policy.name != &key->name)
		end_pause(table, &key->name);
	end_pause(table, policy.name);
	return 0;
}

/*
 * Grants are timed only while a key has an interval, so the first delay has no
 * grant to count from. It counts from now if the key has a holder who was not
 * timed, as the fetch of robots.txt is not, or if a grant `may_have_raced` us.
 */
static int time_latest_grant(struct table *table, const struct spot *spot, bool may_have_raced)
{
	static const struct settings count_all;
	struct survey survey = {.mends = true};
	int result = survey_key(table, spot, &count_all, &survey);

	if (result == 0 &&
	    (may_have_raced || survey.last_taken > word_time(survey.granted_value)) &&
	    spot_is_current(spot))
		shm_swap(&spot->entry->words[WORD_GRANTED], survey.granted_value,
		         word_of_time(table_now(table), DOMLOCK_RELEASED));
	return result < 0 ? result : 0;
}

int pacing_learn(struct limiter *limiter, const struct key *key, int64_t delay_ns, int64_t keep_ns)
{
	struct table *table = &limiter->table;
	uint64_t wanted = word_of_delay(keep_ns ? delay_ns : 0, table_now(table) + keep_ns);
	struct policy policy;
	struct spot spot;
	int error = policy_get(limiter, key, &policy);

	for (bool is_retry = false; !error; is_retry = true) {
		error = entry_get(limiter, policy.name, &spot);
		if (!error && word_delay_ns(wanted) && !policy.settings.interval_ns)
			error = time_latest_grant(table, &spot, is_retry);
		if (!error && commit_word(&spot, WORD_DELAY,
		                          atomic_load(&spot.entry->words[WORD_DELAY]), wanted)) {
			line_ring(table, spot.entry); /* the delay may have become shorter */
			break;
		}
	}
	return error;
}
