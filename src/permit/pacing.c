/* SPDX-License-Identifier: MIT */
#include "permit/pacing.h"

#include "permit/entry.h"
#include "permit/key_state.h"
#include "permit/lease.h"
#include "permit/ring.h"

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

	if (error || (error = policy_require_cover(&policy, key)) || !pause_ns)
		return error;
	do
		error = entry_get(limiter, policy_name(&policy, key), NULL, &ref);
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

/* A key that had no delay when the learner came, and so was not timing its grants. */
struct untimed {
	uint64_t identity; /* of its entry; 0 until one has been seen so */
	uint32_t grants;   /* its count of them then */
};

/*
 * Grants are timed only while a key has an interval, so the first delay has no
 * grant to count from. It counts from now if the key has a holder, such as the
 * fetch of robots.txt, or had a grant while we were learning. A later delay must
 * leave the time alone, or learning it often would starve the key. The exception
 * is a holder that an earlier learner stopped before it could time.
 */
static int time_latest_grant(struct table *table, const struct entry_ref *ref,
                             struct untimed *untimed)
{
	uint32_t grants = atomic_load(&ref->entry->grants);
	struct key_state state = {.may_write = true};
	int result = key_state_read_all(table, ref, &state);

	if (result || !entry_is_current(ref))
		return result < 0 ? result : 0;
	if (!state.delay_ns && untimed->identity != ref->identity)
		*untimed = (struct untimed){ref->identity, grants};

	int64_t timed_at = word_time(state.granted_value);
	bool is_first_and_in_use =
		untimed->identity == ref->identity &&
		(state.held || atomic_load(&ref->entry->grants) != untimed->grants);
	bool has_untimed_holder = timed_at ? state.last_taken > timed_at : state.held != 0;

	if (is_first_and_in_use || has_untimed_holder)
		shm_swap(&ref->entry->words[WORD_GRANTED], state.granted_value,
		         word_of_time(table_now(table), DOMLOCK_RELEASED));
	return 0;
}

int pacing_learn(struct limiter *limiter, const struct key *key, int64_t delay_ns, int64_t keep_ns)
{
	struct table *table = &limiter->table;
	uint64_t wanted = word_of_delay(keep_ns ? delay_ns : 0, table_now(table) + keep_ns);
	struct untimed untimed = {0};
	struct policy policy;
	struct entry_ref ref;
	int error = policy_get(limiter, key, &policy);

	if (!error && word_delay_ns(wanted))
		error = policy_require_cover(&policy, key);
	while (!error) {
		error = entry_get(limiter, policy_name(&policy, key), NULL, &ref);
		if (!error && word_delay_ns(wanted) &&
		    !settings_lookback(&policy.settings, SINCE_GRANT))
			error = time_latest_grant(table, &ref, &untimed);
		if (!error && commit_word(&ref, WORD_DELAY,
		                          atomic_load(&ref.entry->words[WORD_DELAY]), wanted)) {
			line_ring(table, ref.entry); /* the delay may have become shorter */
			break;
		}
	}
	return error;
}
