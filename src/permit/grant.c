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
 *
 * A grant of several keys reserves a word in each entry, and then commits on each.
 * A commit records nothing but a version, so all can be aborted until the last has
 * succeeded (G11). Every member takes entries in one order, or two could make each
 * other abort for ever. What cannot be taken back comes after all that.
 */
#include "permit/grant.h"

#include "permit/bundle.h"
#include "permit/counters.h"
#include "permit/delay.h"
#include "permit/key_state.h"
#include "permit/lease.h"
#include "permit/pacing.h"
#include "permit/permit.h"
#include "permit/ring.h"
#include "permit/tie.h"
#include "table/account.h"

/* Permit words that name our leases, but are not ours to keep until the commit. */
struct reservation {
	const struct part *const *parts; /* those that take a word */
	struct record_ref *leases;       /* one for each; the first is the lead */
	size_t count, reserved;
};

static uint64_t flags_of_tied(const struct opening *opening, const struct shm_entry *first_key)
{
	return LEASE_IS_TIED | (opening->ref.entry == first_key ? LEASE_OF_FIRST_KEY : 0) |
	       (word_ending(opening->value) != DOMLOCK_RELEASED ? LEASE_AFTER_LOSS : 0);
}

static void fill_leases(struct table *table, const struct reservation *reservation,
                        const struct lineup *lineup, const struct grant_terms *terms)
{
	/* Drawn between reading the control words and committing, so tokens rise with commits. */
	uint64_t token =
		terms->wants_token ? atomic_fetch_add(&table->header->last_token, 1) + 1 : 0;
	bool is_tied = reservation->count > 1;
	size_t hearer = 0;

	for (size_t i = 0; i < reservation->count; i++) {
		const struct record_ref *lease = &reservation->leases[i];
		const struct part *part = reservation->parts[i];
		struct shm_lease *shm = lease_of(lease);
		bool times_hold = part->opening.is_dated &&
		                  settings_lookback(&part->policy->settings, SINCE_HOLD);
		bool times_return =
			times_hold || settings_lookback(&part->policy->settings, SINCE_RETURN);
		uint64_t flags = (is_tied ? flags_of_tied(&part->opening, lineup->first_key) : 0) |
		                 (times_hold ? LEASE_TIMES_HOLD : 0);
		int64_t since = part->opening.is_dated ? table_now(table) : terms->coarse_now;
		int64_t ttl_ns = i ? 0 : terms->ttl_ns;

		record_locate(table, lease, part->opening.ref.entry, part->opening.word);
		shm_put(&shm->token, token);
		shm_put(&shm->since, (uint64_t)since | flags);
		shm_put(&shm->deadline,
		        ttl_ns ? deadline_make(lease->state, table_now(table), ttl_ns) : 0);
		shm_put(&shm->key_hash, (uint32_t)part->key->name.hash);
		shm_put(&shm->terms, terms_make(part->policy->generation, times_return));
		if (part->key == lineup->hearer)
			hearer = i;
	}
	if (is_tied)
		ties_make(table, reservation->leases, reservation->count, hearer);
}

/*
 * Puts each lease in its opening's word: 0, RETRY or an error. Dying from here until
 * the grant is complete leaves a dead member's leases, for whoever finds them.
 */
static int reserve(struct limiter *limiter, struct reservation *reservation)
{
	for (size_t i = 0; i < reservation->count; i++, reservation->reserved++) {
		const struct part *part = reservation->parts[i];
		const struct record_ref *lease = &reservation->leases[i];
		const struct key *key = part->key;
		int error = 0;

		if (part->policy->is_grouped || key->kind == DOMLOCK_GROUP ||
		    !name_is_whole(&key->name))
			error = held_keys_note(&limiter->held_keys, &limiter->table.leases,
			                       lease->index, key);
		if (error)
			return error;
		if (!shm_swap(part->opening.word, part->opening.value,
		              word_of_record(TAG_LEASE, lease)))
			return RETRY;
	}
	return 0;
}

/* False if an entry or the rules have changed since they were read; then abort. */
static bool commit(const struct table *table, const struct reservation *reservation)
{
	for (size_t i = 0; i < reservation->count; i++)
		if (!entry_commit(&reservation->parts[i]->opening.ref))
			return false;
	/* The rules again, or a caller that was stopped could outlast limit=0. */
	return rules_generation(table) == reservation->parts[0]->policy->generation;
}

/* `lease` is NULL for a key that takes no word. */
static bool stamp(const struct opening *opening, const struct record_ref *lease, int64_t time)
{
	if (!shm_swap(&opening->ref.entry->words[WORD_GRANTED], opening->granted_value,
	              word_of_time(time, DOMLOCK_RELEASED)))
		return false;
	/* Unless a word of ours still keeps the entry, a recycler may have judged it idle. */
	return (lease && atomic_load(opening->word) == word_of_record(TAG_LEASE, lease)) ||
	       entry_touch(&opening->ref);
}

/*
 * Writes the grant's one time into each key that has an interval, takes from each allowance, and
 * charges each quota at that time. Unless it gives 0, abort. A lost race or a death leaves the
 * earlier ones spent with no grant, which errs on the strict side.
 */
static int spend(const struct table *table, const struct lineup *lineup,
                 const struct record_ref *leases, uint32_t cost)
{
	int64_t now = 0;
	int result = 0;

	for (size_t i = 0; i < lineup->count; i++) {
		const struct opening *opening = &lineup->parts[i]->opening;
		const struct record_ref *lease =
			i < lineup->without_words ? NULL : &leases[i - lineup->without_words];

		if (opening->is_timed && !stamp(opening, lease, table_now_once(table, &now)))
			return RETRY;
		if (opening->allowance &&
		    !allowance_take(opening->allowance, opening->allowance_value,
		                    table_now_once(table, &now)))
			return RETRY;
	}
	for (size_t i = 0; i < lineup->count && !result; i++) {
		const struct part *part = lineup->parts[i];
		const struct entry_ref ref = part->opening.ref;

		if (part->opening.quota)
			result = quota_take(table, &ref, &part->policy->settings.rate,
			                    part->opening.quota, cost, table_now_once(table, &now));
	}
	return result;
}

static void abort_reservation(struct table *table, const struct reservation *reservation)
{
	/* The lead last, or the others would be taken for revoked. */
	for (size_t i = reservation->reserved; i--;) {
		const struct opening *opening = &reservation->parts[i]->opening;

		shm_swap(opening->word, word_of_record(TAG_LEASE, &reservation->leases[i]),
		         opening->value);
	}
	for (size_t i = 0; i < reservation->count; i++)
		lease_give_back(table, &reservation->leases[i]);
	/* A waiter may have counted a word as held, and gone to sleep. */
	for (size_t i = 0; i < reservation->reserved; i++)
		line_ring(table, reservation->parts[i]->opening.ref.entry);
}

/* A scope's last holder was at work on some other site, so its loss is no news to this one. */
static void note_loss(const struct part *part, struct grant_result *out)
{
	enum domlock_ending ending = word_ending(part->opening.value);

	if (ending != DOMLOCK_RELEASED && !part->id.scope &&
	    (out->previous == DOMLOCK_RELEASED || part->id.target < out->target)) {
		out->previous = ending;
		out->target = part->id.target;
	}
}

/* Counts a committed grant, and hands its permit to the caller. */
static void complete(struct table *table, const struct lineup *lineup,
                     const struct reservation *reservation, const struct caller *caller,
                     struct grant_result *out)
{
	const struct record_ref *lead = &reservation->leases[0];

	out->permit = permit_of_word(table, word_of_record(TAG_LEASE, lead));
	out->token = atomic_load(&lease_of(lead)->token);
	out->previous = DOMLOCK_RELEASED;
	out->target = 0;
	out->waited_ns = caller->since ? table_now(table) - caller->since : 0;
	if (caller->since)
		counters_add_time(table, COUNT_WAITS, out->waited_ns);
	else
		counters_add_own(&lease_of(lead)->instant_grants);
	account_count_grant(table);
	for (size_t i = 0; i < lineup->count; i++) {
		const struct part *part = lineup->parts[i];
		struct shm_entry *entry = part->opening.ref.entry;

		note_loss(part, out);
		shm_put(&entry->grants, atomic_load(&entry->grants) + 1);
		shm_put(&entry->last_limit, (uint16_t)part->policy->settings.limit);
	}
	for (size_t i = reservation->count; i--;)
		pool_set(&reservation->leases[i]);
}

static int refuse_for_leases(const struct reservation *reservation, int error,
                             struct refusal *refusal)
{
	/* If a rival took the last lease for this very permit, the key is just busy. */
	for (size_t i = 0; i < reservation->count; i++)
		if (!entry_is_current(&reservation->parts[i]->opening.ref))
			return RETRY;
	*refusal = (struct refusal){.reason = DOMLOCK_BUSY,
	                            .look_at = NEVER,
	                            .leases_wanted = (uint8_t)reservation->count};
	return error;
}

/* `leases` is room for as many as take a word. */
static int take(struct limiter *limiter, const struct lineup *lineup, struct record_ref *leases,
                const struct grant_terms *terms, struct grant_result *out)
{
	struct table *table = &limiter->table;
	struct reservation reservation = {.parts = lineup->parts + lineup->without_words,
	                                  .leases = leases,
	                                  .count = lineup->count - lineup->without_words};
	int result = reservation.count == 1
	                     ? lease_take(limiter, terms->asker, leases)
	                     : lease_search(limiter, terms->asker, reservation.count, leases);

	if (result)
		return refuse_for_leases(&reservation, result, &out->refusal);
	fill_leases(table, &reservation, lineup, terms);
	if (!(result = reserve(limiter, &reservation)))
		result = commit(table, &reservation)
		                 ? spend(table, lineup, leases, caller_cost(&terms->caller))
		                 : RETRY;
	if (result)
		abort_reservation(table, &reservation);
	else
		complete(table, lineup, &reservation, &terms->caller, out);
	return result;
}

static int take_alone(struct limiter *limiter, const struct part *part,
                      const struct grant_terms *terms, struct grant_result *out)
{
	const struct lineup lineup = {.parts = &part, .count = 1};
	struct record_ref lease;

	return take(limiter, &lineup, &lease, terms, out);
}

/* Gives an admitted part the blocks that it needs, and no more: 0 if it has, RETRY or an error. */
static int fit_blocks(struct limiter *limiter, const struct part *part, bool takes_word,
                      const struct spared *spared)
{
	const struct opening *opening = &part->opening;
	const struct entry_ref ref = opening->ref;

	if (opening->surplus_blocks) {
		/* The rules again: a permit that has come back since may rest under newer ones. */
		if (rules_generation(&limiter->table) == part->policy->generation)
			entry_shrink(&ref, ARRAY_PERMITS, opening->surplus_blocks);
		return RETRY;
	}
	if (takes_word && !opening->word)
		return entry_grow(limiter, &ref, ARRAY_PERMITS, spared);
	if (opening->quota && opening->quota->lacks_blocks)
		return entry_add_quota(limiter, &ref, &part->policy->settings.rate, spared);
	return 0;
}

HOT NOINLINE static int attempt_bundle(struct limiter *limiter, const struct key *keys,
                                       size_t count, const struct policy *known,
                                       const struct grant_terms *terms, struct grant_result *out)
{
	const struct part *order[PARTS_MAX];
	struct record_ref leases[TIED_MAX];
	struct lineup lineup;
	BUNDLE(bundle, count);
	int result;

	if ((result = bundle_make(limiter, keys, count, known, &bundle)) ||
	    (result = bundle_admit(limiter, &bundle, &terms->caller, &out->refusal)) ||
	    (result = bundle_line_up(limiter, &bundle, order, &lineup, &out->refusal)))
		return result;
	for (size_t i = 0; i < lineup.count; i++) {
		result = fit_blocks(limiter, order[i], i >= lineup.without_words, &bundle.spared);
		if (result) {
			out->refusal.line = order[i]->id;
			return result;
		}
	}
	return take(limiter, &lineup, leases, terms, out);
}

HOT NOINLINE static int check_and_take(struct limiter *limiter, const struct key *key,
                                       const struct policy *policy, const struct grant_terms *terms,
                                       const struct held_elsewhere *elsewhere, struct entry_ref ref,
                                       struct grant_result *out)
{
	struct part part;
	struct quota quota;
	int result = admission_check_entry(&limiter->table, &ref, key, policy, &terms->caller,
	                                   elsewhere, &quota, &part.opening, &out->refusal);

	part.key = key;
	part.policy = policy;
	part.id = (struct line_id){0};
	if (result || (result = fit_blocks(limiter, &part, true, NULL)))
		return result;
	return take_alone(limiter, &part, terms, out);
}

/* The same as attempt_bundle(), but a key that needs no other is spared the making of one. */
static int attempt(struct limiter *limiter, const struct key *key, struct policy *policy,
                   const struct grant_terms *terms, struct grant_result *out)
{
	struct held_elsewhere elsewhere = {.first_expiry = NEVER};
	struct entry_ref ref;
	int result = policy_update(limiter, key, policy);

	if (result)
		return result;
	if (sites_may_be_paused(&limiter->table, terms->coarse_now) &&
	    (result = admission_check_sites(&limiter->table, key, policy, &out->refusal)))
		return result;
	if (!policy->is_plain) {
		if (policy->has_scopes ||
		    (policy->is_grouped && key_may_need_host_delay(&limiter->table, key)))
			return attempt_bundle(limiter, key, 1, policy, terms, out);
		if ((result = admission_check_terms(key, policy, &terms->caller)) ||
		    (result = admission_check_key(limiter, key, policy, &terms->caller, &elsewhere,
		                                  &out->refusal)))
			return result;
	}
	if ((result = entry_get(limiter, policy_name(policy, key), NULL, &ref)))
		return result;
	if ((policy->is_plain || settings_are_plain(&policy->settings)) &&
	    entry_is_blank_but_for_line(&ref) &&
	    (!line_may_have_places(&ref) ||
	     (!terms->caller.waiting && line_is_within_grace(&limiter->table, ref)))) {
		struct part part = {.key = key, .policy = policy};

		opening_of_blank(&ref, &part.opening);
		return take_alone(limiter, &part, terms, out);
	}
	if (entry_has_hint(&ref, HINT_HAS_HOSTS) && site_has_host_delays(&limiter->table, key))
		return attempt_bundle(limiter, key, 1, policy, terms, out);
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

int grant_try_all(struct limiter *limiter, const struct key *keys, size_t count,
                  const struct grant_terms *terms, struct grant_result *out)
{
	int result;

	do
		result = attempt_bundle(limiter, keys, count, NULL, terms, out);
	while (result == RETRY);
	return result;
}
