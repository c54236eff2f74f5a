/* SPDX-License-Identifier: MIT */
/*
 * Counting the holders and then taking a free word is not enough. With a limit
 * of 1 and three words, two callers can both count none and take one each; and
 * the entry can be recycled between the count and the swap.
 *
 * So a caller that has taken a word commits on the control word that it read
 * before counting. If anything else committed first, it puts the word back and
 * starts again. Someone always makes progress, and a caller that stops half-way
 * costs the others only the permit that it was about to get.
 */
#include "permit/grant.h"

#include "permit/counters.h"
#include "permit/entry.h"
#include "permit/key_state.h"
#include "permit/lease.h"
#include "permit/line.h"
#include "permit/permit.h"
#include "permit/sweep.h"

/* A free permit, and the latest grant, as they were seen. */
struct opening {
	shm_word *word;
	uint64_t value;
	uint64_t granted_value;
	bool has_interval;
};

static int refuse(struct grant_result *out, enum domlock_reason reason, int64_t retry_at,
                  int64_t look_at)
{
	out->reason = reason;
	out->retry_at = retry_at;
	out->look_at = look_at;
	out->fingerprint = 0;
	out->is_keys_own = false;
	return -EAGAIN;
}

/* Gives way to a waiter that came before the caller and has had its grace (G6). */
static int check_line(struct table *table, const struct entry_ref *ref,
                      const struct grant_terms *ask, struct key_state *state,
                      struct grant_result *out)
{
	struct place first;
	int result = line_first(table, ref, &state->now, &first);

	if (result || first.since == NEVER || (ask->since && ask->since <= first.since) ||
	    state->now - first.since < LINE_GRACE)
		return result;
	if (ask->awaited)
		member_set_add(ask->awaited, first.member);
	/* In case whoever freed the permit did not live to do it. */
	if (state->may_write)
		member_ring(table, first.member, UINT64_C(1) << line_bucket(table, ref->entry));
	return refuse(out, DOMLOCK_BUSY, 0, first.silent_at);
}

/* What the stragglers that count against a key come to. */
struct debt {
	struct table *table;
	const struct grant_terms *ask;
	bool may_write;        /* as in a survey */
	uint32_t held, shared; /* all, and those that count against the whole group */
	int64_t first_expiry;
};

static int add_to_debt(const struct record_ref *lease, bool is_shared, void *context)
{
	struct debt *debt = context;
	struct holder holder;
	int64_t now = 0;

	/* A late lease must be ended, not just passed over, or it could yet be renewed. */
	if (debt->may_write)
		lease_end_if_lost(debt->table, lease, DOMLOCK_RELEASED);

	int result = lease_judge(debt->table, record_word(debt->table, lease),
	                         word_of_record(TAG_LEASE, lease), &now, &holder);

	if (result || (holder.ending != DOMLOCK_RELEASED && !debt->may_write))
		return result < 0 ? result : 0;
	debt->held++;
	debt->shared += is_shared;
	debt->first_expiry = earlier(debt->first_expiry, deadline_time(holder.deadline));
	if (debt->ask->awaited)
		member_set_add(debt->ask->awaited, record_owner(holder.lease.state));
	return 0;
}

/*
 * A key in a group may have an entry of its own too: with a pause from before
 * it joined, or with waiters who stand there so as not to hold up the group.
 */
NOINLINE static int check_own_entry(struct table *table, const struct key *key,
                                    const struct grant_terms *ask, bool may_write,
                                    struct grant_result *out)
{
	struct key_state state = {.may_write = may_write};
	struct entry_ref own;

	if (!index_find(&table->keys, &key->name, &own))
		return 0;

	int64_t until = word_time(atomic_load(&own.entry->words[WORD_PAUSED]));
	int result = until > table_now_once(table, &state.now)
	                     ? refuse(out, DOMLOCK_PAUSED, until, until)
	                     : check_line(table, &own, ask, &state, out);

	out->is_keys_own = true;
	return entry_has_same_name(&own) ? result : RETRY;
}

/* Refusals that do not depend on the key's entry. *debt starts with nothing held. */
static int check_policy(struct limiter *limiter, const struct key *key, const struct policy *policy,
                        struct debt *debt, struct grant_result *out)
{
	uint32_t limit = policy->settings.limit;
	int result;

	if (limit == 0)
		return refuse(out, DOMLOCK_BLOCKED, 0, NEVER);
	/* Before the pauses: a straggler's holder may pause the key and then release. */
	if (policy->has_stragglers &&
	    (result = policy_visit_stragglers(limiter, key, policy, add_to_debt, debt)))
		return result;
	if (policy->name != &key->name &&
	    (result = check_own_entry(&limiter->table, key, debt->ask, debt->may_write, out)))
		return result;
	if (debt->held < limit)
		return 0;
	refuse(out, DOMLOCK_BUSY, 0, debt->first_expiry);
	out->is_keys_own = debt->shared < limit;
	return -EAGAIN;
}

/* 0 if the caller may have a permit: else -EAGAIN, RETRY or an error. */
NOINLINE static int check_entry(struct table *table, const struct entry_ref *ref,
                                const struct policy *policy, const struct debt *debt,
                                struct key_state *state, struct grant_result *out)
{
	struct settings settings = policy->settings;

	settings.limit -= debt->held;

	int result = key_state_read(table, ref, &settings, state);

	if (result == 0 && state->reason != DOMLOCK_READY) {
		int64_t retry_at = key_state_retry_at(state);
		int64_t first_expiry = earlier(state->first_expiry, debt->first_expiry);

		result = refuse(out, state->reason, retry_at,
		                earlier(first_expiry, retry_at ? retry_at : NEVER));
		if (!debt->held && first_expiry == NEVER && !array_blocks(ref, ARRAY_PERMITS))
			out->fingerprint = state->fingerprint;
	}
	if (result == 0 && line_may_have_places(ref))
		result = check_line(table, ref, debt->ask, state, out);
	return entry_is_current(ref) ? result : RETRY;
}

static void fill_lease(struct table *table, const struct record_ref *lease, const struct key *key,
                       const struct policy *policy, const struct grant_terms *ask,
                       struct grant_result *out)
{
	struct shm_lease *shm = lease_of(lease);

	/* Drawn between reading the control word and committing, so tokens rise with commits. */
	out->token = ask->wants_token ? atomic_fetch_add(&table->header->last_token, 1) + 1 : 0;
	shm_put(&shm->token, out->token);
	shm_put(&shm->since, (uint64_t)ask->coarse_now);
	shm_put(&shm->deadline,
	        ask->ttl_ns ? deadline_make(lease, table_now(table), ask->ttl_ns) : 0);
	shm_put(&shm->key_hash, (uint32_t)key->name.hash);
	shm_put(&shm->terms, terms_make(policy->generation, policy->settings.gap_ns != 0));
}

/* Dying anywhere in here leaves a dead member's lease in a word, for whoever finds it. */
static bool permit_commit(struct table *table, const struct entry_ref *ref,
                          const struct policy *policy, const struct opening *opening, uint64_t mine)
{
	if (!shm_swap(opening->word, opening->value, mine))
		return false;
	/* Commit. Then the rules again, or a caller that was stopped could outlast limit=0. */
	if (entry_commit(ref) && rules_generation(table) == policy->generation &&
	    (!opening->has_interval ||
	     shm_swap(&ref->entry->words[WORD_GRANTED], opening->granted_value,
	              word_of_time(table_now(table), DOMLOCK_RELEASED))))
		return true;

	shm_swap(opening->word, mine, opening->value);
	line_ring(table, ref->entry);
	return false;
}

static int take(struct limiter *limiter, const struct entry_ref *ref, const struct key *key,
                const struct policy *policy, const struct grant_terms *ask,
                const struct opening *opening, struct grant_result *out)
{
	struct table *table = &limiter->table;
	struct shm_entry *entry = ref->entry;
	struct record_ref lease;
	int error = record_take(table, &table->leases, ROOM_LEASES, &lease);

	if (error)
		return error;

	uint64_t mine = word_of_record(TAG_LEASE, &lease);

	record_locate(table, &lease, entry, opening->word);
	fill_lease(table, &lease, key, policy, ask, out);
	if (shape_kind(policy->name->shape) == DOMLOCK_GROUP)
		error = held_keys_note(&limiter->held_keys, &table->leases, &lease, key);
	if (error || !permit_commit(table, ref, policy, opening, mine)) {
		pool_give_back(&table->leases, &lease);
		return error ? error : RETRY;
	}

	out->permit = permit_of_word(table, mine);
	out->previous = word_ending(opening->value);
	out->waited_ns = ask->since ? table_now(table) - ask->since : 0;
	if (ask->since)
		counters_add_time(table, COUNT_WAITS, out->waited_ns);
	else
		counters_add_own(&lease_of(&lease)->instant_grants);
	shm_put(&entry->grants, atomic_load(&entry->grants) + 1);
	shm_put(&entry->last_limit, (uint16_t)policy->settings.limit);
	pool_set(&lease);
	return 0;
}

NOINLINE static int read_and_take(struct limiter *limiter, struct entry_ref ref,
                                  const struct key *key, const struct policy *policy,
                                  const struct debt *debt, struct grant_result *out)
{
	struct table *table = &limiter->table;
	struct key_state state = {.may_write = true, .holders = debt->ask->awaited};
	int result = check_entry(table, &ref, policy, debt, &state, out);

	if (result)
		return result;
	if (!state.ready)
		return entry_grow(limiter, &ref, ARRAY_PERMITS);
	return take(limiter, &ref, key, policy, debt->ask,
	            &(struct opening){state.ready, state.ready_value, state.granted_value,
	                              state.interval_ns != 0},
	            out);
}

static int attempt(struct limiter *limiter, const struct key *key, const struct grant_terms *ask,
                   struct grant_result *out)
{
	struct debt debt = {
		.table = &limiter->table, .ask = ask, .may_write = true, .first_expiry = NEVER};
	struct policy policy;
	struct entry_ref ref;
	int result;

	if ((result = policy_get(limiter, key, &policy)) ||
	    (result = check_policy(limiter, key, &policy, &debt, out)) ||
	    (result = entry_get(limiter, policy.name, &ref)))
		return result;
	if (!entry_is_blank(&ref))
		return read_and_take(limiter, ref, key, &policy, &debt, out);

	uint64_t vacant = word_vacant(ref.identity);

	return take(limiter, &ref, key, &policy, ask,
	            &(struct opening){&ref.entry->words[WORD_PERMITS], vacant, vacant,
	                              policy.settings.interval_ns != 0},
	            out);
}

HOT int grant_try(struct limiter *limiter, const struct key *key, const struct grant_terms *ask,
                  struct grant_result *out)
{
	int result;

	do
		result = attempt(limiter, key, ask, out);
	while (result == RETRY);
	return result;
}

int grant_peek(struct limiter *limiter, const struct key *key, bool may_write,
               struct grant_result *out)
{
	static const struct grant_terms newcomer;
	struct table *table = &limiter->table;
	int result;

	do {
		struct debt debt = {table, &newcomer, may_write, .first_expiry = NEVER};
		struct key_state state = {.may_write = may_write};
		struct policy policy;
		struct entry_ref ref;

		if (!(result = policy_get(limiter, key, &policy)) &&
		    !(result = check_policy(limiter, key, &policy, &debt, out)) &&
		    index_find(&table->keys, policy.name, &ref))
			result = check_entry(table, &ref, &policy, &debt, &state, out);
	} while (result == RETRY);
	return result;
}
