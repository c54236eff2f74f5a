/* SPDX-License-Identifier: MIT */
/*
 * Counting the holders and then taking a free word is not enough. With a limit
 * of 1 and three words, two callers can both count none and take one each; and
 * the entry can be recycled between the count and the swap.
 *
 * So taking a word only reserves it. The caller then commits on the control word
 * that it read before counting. If anything else committed first, it aborts: it
 * puts the word back and starts again. Someone always makes progress, and a caller
 * that stops half-way costs the others only the permit that it was about to get.
 */
#include "permit/grant.h"

#include "permit/counters.h"
#include "permit/entry.h"
#include "permit/key_state.h"
#include "permit/lease.h"
#include "permit/permit.h"
#include "permit/ring.h"

/* A permit word that names our lease, but is not ours to keep until the commit. */
struct reservation {
	const struct opening *opening;
	struct record_ref lease;
};

static void fill_lease(struct table *table, const struct record_ref *lease, const struct key *key,
                       const struct policy *policy, const struct grant_terms *terms)
{
	struct shm_lease *shm = lease_of(lease);
	bool times_return = settings_lookback(&policy->settings, SINCE_RETURN) != 0;

	/* Drawn between reading the control word and committing, so tokens rise with commits. */
	shm_put(&shm->token,
	        terms->wants_token ? atomic_fetch_add(&table->header->last_token, 1) + 1 : 0);
	shm_put(&shm->since, (uint64_t)terms->coarse_now);
	shm_put(&shm->deadline,
	        terms->ttl_ns ? deadline_make(lease->state, table_now(table), terms->ttl_ns) : 0);
	shm_put(&shm->key_hash, (uint32_t)key->name.hash);
	shm_put(&shm->terms, terms_make(policy->generation, times_return));
}

/*
 * Puts the lease in the opening's word: 0, RETRY or an error. Dying from here
 * until the grant is complete leaves a dead member's lease, for whoever finds it.
 */
static int reserve(struct limiter *limiter, const struct key *key, const struct policy *policy,
                   const struct grant_terms *terms, struct reservation *reservation)
{
	const struct opening *opening = reservation->opening;
	struct record_ref *lease = &reservation->lease;
	struct table *table = &limiter->table;
	int result = 0;

	record_locate(table, lease, opening->ref.entry, opening->word);
	fill_lease(table, lease, key, policy, terms);
	if (policy->is_grouped || key->kind == DOMLOCK_GROUP || !name_is_whole(&key->name))
		result = held_keys_note(&limiter->held_keys, &table->leases, lease->index, key);
	if (!result && !shm_swap(opening->word, opening->value, word_of_record(TAG_LEASE, lease)))
		result = RETRY;
	if (result)
		lease_give_back(table, lease);
	return result;
}

/* False if the entry or the rules have changed since they were read; then abort. */
static bool commit(struct table *table, const struct policy *policy,
                   const struct reservation *reservation)
{
	const struct opening *opening = reservation->opening;

	if (!entry_commit(&opening->ref))
		return false;
	/* The rules again, or a caller that was stopped could outlast limit=0. */
	if (rules_generation(table) != policy->generation)
		return false;
	/* Last, because an abort cannot take the time back. */
	return !opening->is_timed ||
	       shm_swap(&opening->ref.entry->words[WORD_GRANTED], opening->granted_value,
	                word_of_time(table_now(table), DOMLOCK_RELEASED));
}

static void abort_reservation(struct table *table, const struct reservation *reservation)
{
	const struct opening *opening = reservation->opening;

	shm_swap(opening->word, word_of_record(TAG_LEASE, &reservation->lease), opening->value);
	lease_give_back(table, &reservation->lease);
	/* A waiter may have counted the word as held, and gone to sleep. */
	line_ring(table, opening->ref.entry);
}

/* Counts a committed grant, and hands its permit to the caller. */
static void complete(struct table *table, const struct policy *policy, const struct caller *caller,
                     struct reservation *reservation, struct grant_result *out)
{
	struct shm_entry *entry = reservation->opening->ref.entry;
	struct record_ref *lease = &reservation->lease;

	out->permit = permit_of_word(table, word_of_record(TAG_LEASE, lease));
	out->token = atomic_load(&lease_of(lease)->token);
	out->previous = word_ending(reservation->opening->value);
	out->waited_ns = caller->since ? table_now(table) - caller->since : 0;
	if (caller->since)
		counters_add_time(table, COUNT_WAITS, out->waited_ns);
	else
		counters_add_own(&lease_of(lease)->instant_grants);
	shm_put(&entry->grants, atomic_load(&entry->grants) + 1);
	shm_put(&entry->last_limit, (uint16_t)policy->settings.limit);
	pool_set(lease);
}

static int refuse_for_lease(const struct entry_ref *ref, int error, struct refusal *refusal)
{
	/* If a rival took the last lease for this very permit, the key is just busy. */
	if (!entry_is_current(ref))
		return RETRY;
	*refusal = (struct refusal){.reason = DOMLOCK_BUSY, .look_at = NEVER, .lacks_lease = true};
	return error;
}

static int take(struct limiter *limiter, const struct key *key, const struct policy *policy,
                const struct grant_terms *terms, const struct opening *opening,
                struct grant_result *out)
{
	struct table *table = &limiter->table;
	struct reservation reservation = {.opening = opening};
	int result = lease_take(limiter, terms->asker, &reservation.lease);

	if (result)
		return refuse_for_lease(&opening->ref, result, &out->refusal);
	if ((result = reserve(limiter, key, policy, terms, &reservation)))
		return result;
	if (!commit(table, policy, &reservation)) {
		abort_reservation(table, &reservation);
		return RETRY;
	}
	complete(table, policy, &terms->caller, &reservation, out);
	return 0;
}

/* With nothing but a limit in force, a blank entry has nothing to check. */
static int take_first_word(struct limiter *limiter, const struct key *key,
                           const struct policy *policy, const struct grant_terms *terms,
                           const struct entry_ref *ref, struct grant_result *out)
{
	const struct opening opening = {.ref = *ref,
	                                .word = &ref->entry->words[WORD_PERMITS],
	                                .value = word_vacant(ref->identity)};

	return take(limiter, key, policy, terms, &opening, out);
}

HOT NOINLINE static int check_and_take(struct limiter *limiter, const struct key *key,
                                       const struct policy *policy, const struct grant_terms *terms,
                                       const struct held_elsewhere *elsewhere, struct entry_ref ref,
                                       struct grant_result *out)
{
	struct opening opening;
	int result = admission_check_entry(&limiter->table, &ref, policy, &terms->caller, elsewhere,
	                                   &opening, &out->refusal);

	if (result)
		return result;
	if (opening.surplus_blocks) {
		/* The rules again: a permit that has come back since may rest under newer ones. */
		if (rules_generation(&limiter->table) == policy->generation)
			entry_shrink(&ref, ARRAY_PERMITS, opening.surplus_blocks);
		return RETRY;
	}
	return opening.word ? take(limiter, key, policy, terms, &opening, out)
	                    : entry_grow(limiter, &ref, ARRAY_PERMITS);
}

static int attempt(struct limiter *limiter, const struct key *key, struct policy *policy,
                   const struct grant_terms *terms, struct grant_result *out)
{
	struct held_elsewhere elsewhere = {.first_expiry = NEVER};
	struct entry_ref ref;
	int result = policy_update(limiter, key, policy);

	if (result)
		return result;
	if (!policy->is_plain && (result = admission_check_key(limiter, key, policy, &terms->caller,
	                                                       &elsewhere, &out->refusal)))
		return result;
	if ((result = entry_get(limiter, policy_name(policy, key), &ref)))
		return result;
	if ((policy->is_plain || settings_are_plain(&policy->settings)) && entry_is_blank(&ref))
		return take_first_word(limiter, key, policy, terms, &ref, out);
	return check_and_take(limiter, key, policy, terms, &elsewhere, ref, out);
}

HOT int grant_try(struct limiter *limiter, const struct key *key, struct policy *policy,
                  const struct grant_terms *terms, struct grant_result *out)
{
	int result;

	do
		result = attempt(limiter, key, policy, terms, out);
	while (result == RETRY);
	return result;
}
