/* SPDX-License-Identifier: MIT */
#include "permit/pacing.h"

#include "permit/entry.h"
#include "permit/lease.h"
#include "permit/lessons.h"
#include "permit/ring.h"
#include "table/member.h"

/* Commits even if a longer pause is there: its writer may not have. */
static bool extend_pause(const struct entry_ref *ref, int64_t until)
{
	uint64_t seen = atomic_load(&ref->entry->words[WORD_PAUSED]);

	return entry_commit_word(ref, WORD_PAUSED, seen,
	                         word_of_time(later(word_time(seen), until), DOMLOCK_RELEASED));
}

int pacing_pause_entry(struct limiter *limiter, const struct name *name,
                       const struct domlock_member_info *who, int64_t pause_ns)
{
	int64_t until = table_now(&limiter->table) + pause_ns;
	struct entry_ref ref;
	int error;

	do
		error = entry_get(limiter, name, NULL, &ref);
	while (!error && !extend_pause(&ref, until));

	if (!error)
		announce(&limiter->table, DOMLOCK_EVENT_PAUSED, name, who, (uint64_t)pause_ns);
	return error;
}

int pacing_pause(struct limiter *limiter, const struct key *key, int64_t pause_ns)
{
	struct policy policy;
	int error = policy_get(limiter, key, &policy);

	if (error || (error = policy_require_cover(&policy, key)) || !pause_ns)
		return error;
	return pacing_pause_entry(limiter, policy_name(&policy, key), NULL, pause_ns);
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

/* No commit: a grant or recycling that saw the word's value has not gone ahead. */
static bool clear_word(const struct entry_ref *ref, enum entry_word which,
                       int64_t (*until)(uint64_t value), int64_t now)
{
	for (;;) {
		uint64_t seen = atomic_load(&ref->entry->words[which]);

		if (!entry_has_same_name(ref) || word_tag(seen) == TAG_VACANT || until(seen) <= now)
			return false;
		if (shm_swap(&ref->entry->words[which], seen, word_vacant(ref->identity)))
			return true;
	}
}

static void end_pause(struct table *table, const struct name *name)
{
	struct entry_ref ref;

	if (!index_find(&table->keys, name, &ref))
		return;

	bool was_paused = lessons_resume(table, &ref);

	if (clear_word(&ref, WORD_PAUSED, word_time, table_now(table)) || was_paused) {
		line_ring(table, ref.entry);
		announce(table, DOMLOCK_EVENT_RESUMED, name, NULL, 0);
	}
}

static void forget_entry(struct table *table, const struct name *name)
{
	struct entry_ref ref;

	if (!index_find(&table->keys, name, &ref))
		return;
	lessons_forget(table, &ref);
	clear_word(&ref, WORD_DELAY, word_delay_until, table_now(table));
	line_ring(table, ref.entry);
}

/* A key in a group may have an entry of its own too. */
static int lift(struct limiter *limiter, const struct key *key,
                void (*from_entry)(struct table *table, const struct name *name))
{
	struct policy policy;
	int error = policy_get(limiter, key, &policy);

	if (error)
		return error;
	if (policy.is_grouped)
		from_entry(&limiter->table, &key->name);
	from_entry(&limiter->table, policy_name(&policy, key));
	return 0;
}

int pacing_resume(struct limiter *limiter, const struct key *key)
{
	return lift(limiter, key, end_pause);
}

int pacing_forget(struct limiter *limiter, const struct key *key)
{
	return lift(limiter, key, forget_entry);
}

/* No commit: a grant that has already looked began before this did. */
void pacing_pause_sites(struct table *table, const struct key *every_site, int64_t pause_ns)
{
	shm_word *word = &table->header->sites_paused_until;
	uint64_t until = (uint64_t)(table_now(table) + pause_ns), seen;

	if (!pause_ns)
		return;
	do
		seen = atomic_load(word);
	while (seen < until && !shm_swap(word, seen, until));
	announce(table, DOMLOCK_EVENT_PAUSED, &every_site->name, NULL, (uint64_t)pause_ns);
}

void pacing_resume_sites(struct table *table, const struct key *every_site)
{
	if ((int64_t)atomic_exchange(&table->header->sites_paused_until, 0) <= table_now(table))
		return;
	/* Dying here loses only the wake; waiters look again on a timer (G5). */
	member_ring_all(table);
	announce(table, DOMLOCK_EVENT_RESUMED, &every_site->name, NULL, 0);
}
