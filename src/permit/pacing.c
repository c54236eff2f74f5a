/* SPDX-License-Identifier: MIT */
#include "permit/pacing.h"

#include "permit/entry.h"
#include "permit/key_state.h"
#include "permit/lease.h"
#include "permit/line.h"

/*
 * Changes a word of the key at `ref`, unless it no longer holds `seen`. Dying
 * before the commit leaves a change that takes effect or is recycled, whole.
 */
static bool commit_word(const struct entry_ref *ref, enum entry_word which, uint64_t seen,
                        uint64_t wanted)
{
	return entry_is_current(ref) && shm_swap(&ref->entry->words[which], seen, wanted) &&
	       entry_commit(ref);
}

/* Commits even if a longer pause is there: its writer may not have. */
static bool extend_pause(const struct entry_ref *ref, int64_t until)
{
	uint64_t seen = atomic_load(&ref->entry->words[WORD_PAUSED]);

	return commit_word(ref, WORD_PAUSED, seen,
	                   word_of_time(later(word_time(seen), until), DOMLOCK_RELEASED));
}

int pacing_pause(struct limiter *limiter, const struct key *key, int64_t pause_ns)
{
	struct table *table = &limiter->table;
	int64_t until = table_now(table) + pause_ns;
	struct policy policy;
	struct entry_ref ref;
	int error = policy_get(limiter, key, &policy);

	if (error || !pause_ns)
		return error;
	do
		error = entry_get(limiter, policy_name(&policy, key), &ref);
	while (!error && !extend_pause(&ref, until));

	if (!error)
		announce(table, DOMLOCK_EVENT_PAUSED, policy_name(&policy, key), NULL,
		         (uint64_t)pause_ns);
	return error;
}

bool pacing_pause_held(struct table *table, const struct record_ref *lease, int64_t pause_ns)
{
	int64_t until = table_now(table) + pause_ns;
	struct entry_ref ref;
	struct name name;

	do {
		ref = entry_read(record_entry(table, lease));
		name_read(table, ref.entry, &name);
		/* The permit kept the key from being recycled, so both reads were of it. */
		if (!lease_is_named(table, lease))
			return false;
	} while (!extend_pause(&ref, until));

	announce(table, DOMLOCK_EVENT_PAUSED, &name, NULL, (uint64_t)pause_ns);
	return true;
}

static void end_pause(struct table *table, const struct name *name)
{
	struct entry_ref ref;

	while (index_find(&table->keys, name, &ref)) {
		shm_word *word = &ref.entry->words[WORD_PAUSED];
		uint64_t seen = atomic_load(word);

		if (!entry_is_current(&ref))
			continue;
		if (word_time(seen) <= table_now(table))
			return;
		/* No commit: a grant or recycling that saw the pause has not gone ahead. */
		if (shm_swap(word, seen, word_vacant(ref.identity))) {
			line_ring(table, ref.entry);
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
	if (policy.is_grouped)
		end_pause(table, &key->name);
	end_pause(table, policy_name(&policy, key));
	return 0;
}

/*
 * Grants are timed only while a key has an interval, so the first delay has no
 * grant to count from. It counts from now if the key has a holder who was not
 * timed, as the fetch of robots.txt is not, or if a grant `may_have_raced` us.
 */
static int time_latest_grant(struct table *table, const struct entry_ref *ref, bool may_have_raced)
{
	const struct settings count_all = settings_plain(0);
	struct key_state state = {.may_write = true};
	int result = key_state_read(table, ref, &count_all, &state);

	if (result == 0 && (may_have_raced || state.last_taken > word_time(state.granted_value)) &&
	    entry_is_current(ref))
		shm_swap(&ref->entry->words[WORD_GRANTED], state.granted_value,
		         word_of_time(table_now(table), DOMLOCK_RELEASED));
	return result < 0 ? result : 0;
}

int pacing_learn(struct limiter *limiter, const struct key *key, int64_t delay_ns, int64_t keep_ns)
{
	struct table *table = &limiter->table;
	uint64_t wanted = word_of_delay(keep_ns ? delay_ns : 0, table_now(table) + keep_ns);
	struct policy policy;
	struct entry_ref ref;
	int error = policy_get(limiter, key, &policy);

	for (bool is_retry = false; !error; is_retry = true) {
		error = entry_get(limiter, policy_name(&policy, key), &ref);
		if (!error && word_delay_ns(wanted) &&
		    !settings_lookback(&policy.settings, SINCE_GRANT))
			error = time_latest_grant(table, &ref, is_retry);
		if (!error && commit_word(&ref, WORD_DELAY,
		                          atomic_load(&ref.entry->words[WORD_DELAY]), wanted)) {
			line_ring(table, ref.entry); /* the delay may have become shorter */
			break;
		}
	}
	return error;
}
