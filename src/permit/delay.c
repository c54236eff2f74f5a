/* SPDX-License-Identifier: MIT */
#include "permit/delay.h"

#include "permit/entry.h"
#include "permit/key_state.h"
#include "permit/ring.h"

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

int delay_learn(struct limiter *limiter, const struct key *key, int64_t delay_ns, int64_t keep_ns)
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
		if (!error &&
		    entry_commit_word(&ref, WORD_DELAY, atomic_load(&ref.entry->words[WORD_DELAY]),
		                      wanted)) {
			line_ring(table, ref.entry); /* the delay may have become shorter */
			break;
		}
	}
	return error;
}

bool site_has_host_delays(const struct table *table, const struct key *key)
{
	struct entry_ref ref;

	return table_has_had_host_delays(table) && key->kind == DOMLOCK_SITE &&
	       index_find(&table->keys, &key->name, &ref) && entry_has_hint(&ref, HINT_HAS_HOSTS) &&
	       annex_time(table, &ref, ANNEX_HOSTS_UNTIL) > table_now(table);
}

static bool is_in_force(const struct table *table, uint64_t delay)
{
	return word_delay_ns(delay) && word_delay_until(delay) > table_now(table);
}

uint64_t key_delay(const struct table *table, const struct key *key)
{
	struct entry_ref ref;
	uint64_t delay = index_find(&table->keys, &key->name, &ref)
	                         ? atomic_load(&ref.entry->words[WORD_DELAY])
	                         : 0;

	return is_in_force(table, delay) ? delay : 0;
}

/*
 * A host's first delay has no grant to count from either, and its holders may not be on record.
 * So it counts from now if anyone holds the site.
 */
static int time_first_delay(struct table *table, const struct name *holders_entry,
                            const struct entry_ref *host)
{
	uint64_t granted = atomic_load(&host->entry->words[WORD_GRANTED]);
	struct key_state state = {.may_write = true};
	struct entry_ref site;

	if (!index_find(&table->keys, holders_entry, &site))
		return 0;

	int result = key_state_read_all(table, &site, &state);

	if (!result && state.held && entry_has_same_name(host))
		shm_swap(&host->entry->words[WORD_GRANTED], granted,
		         word_of_time(table_now(table), DOMLOCK_RELEASED));
	return result;
}

/* Dying in here leaves a site whose requests look for a delay, and find the old one or none. */
static int set_host_delay(struct limiter *limiter, const struct key *site,
                          const struct policy *policy, const struct key *host, uint64_t wanted,
                          bool *is_first)
{
	struct table *table = &limiter->table;
	struct entry_ref site_ref, ref;
	shm_word *annex;
	int result;

	if (!table_has_had_host_delays(table))
		atomic_store(&table->header->has_had_host_delays, true);
	if ((result = entry_get(limiter, &site->name, NULL, &site_ref)))
		return result;

	const struct spared spared = {{site_ref.entry}, 1};
	bool was_looked_for = annex_time(table, &site_ref, ANNEX_HOSTS_UNTIL) > table_now(table);

	if ((result = entry_add_annex(limiter, &site_ref, &spared, &annex)) ||
	    (result = annex_raise(table, &site_ref, ANNEX_HOSTS_UNTIL, word_delay_until(wanted))) ||
	    (result = entry_get(limiter, &host->name, &spared, &ref)))
		return result;

	uint64_t seen = atomic_load(&ref.entry->words[WORD_DELAY]);

	/* A later delay must leave the time alone, or learning it often would starve the host. */
	*is_first |= !(was_looked_for && is_in_force(table, seen));
	if (*is_first && (result = time_first_delay(table, policy_name(policy, site), &ref)))
		return result;
	if (!entry_commit_word(&ref, WORD_DELAY, seen, wanted))
		return RETRY;
	line_ring(table, ref.entry); /* the delay may have become shorter */
	/* Again, for a holder that came meanwhile and found no delay. */
	return *is_first ? time_first_delay(table, policy_name(policy, site), &ref) : 0;
}

static void end_host_delay(const struct table *table, const struct key *host, uint64_t none)
{
	struct entry_ref ref;

	while (index_find(&table->keys, &host->name, &ref)) {
		if (entry_commit_word(&ref, WORD_DELAY, atomic_load(&ref.entry->words[WORD_DELAY]),
		                      none)) {
			line_ring(table, ref.entry);
			break;
		}
	}
}

int delay_learn_for_host(struct limiter *limiter, const struct key *site, const struct key *host,
                         int64_t delay_ns, int64_t keep_ns)
{
	uint64_t wanted =
		word_of_delay(keep_ns ? delay_ns : 0, table_now(&limiter->table) + keep_ns);
	bool is_first = false;
	struct policy policy;
	int result = policy_get(limiter, site, &policy);

	if (result)
		return result;
	if (!word_delay_ns(wanted))
		end_host_delay(&limiter->table, host, wanted);
	else
		do
			result = set_host_delay(limiter, site, &policy, host, wanted, &is_first);
		while (result == RETRY);
	return result;
}
