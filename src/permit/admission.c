/* SPDX-License-Identifier: MIT */
#include "permit/admission.h"

#include "permit/lease.h"
#include "permit/pacing.h"
#include "permit/ring.h"

static int refuse(struct refusal *out, enum domlock_reason reason, int64_t retry_at,
                  int64_t look_at)
{
	*out = (struct refusal){.reason = reason, .retry_at = retry_at, .look_at = look_at};
	return -EAGAIN;
}

int admission_check_terms_in_full(const struct key *key, const struct policy *policy,
                                  const struct caller *caller)
{
	const struct rate *rate = &policy->settings.rate;
	char text[KEY_TEXT_SIZE], span[DURATION_TEXT_SIZE];

	for (int i = 0; i < DOMLOCK_WINDOWS_MAX && rate->spans_ns[i]; i++) {
		if (caller->cost <= rate->counts[i])
			continue;
		duration_format(rate->spans_ns[i], span);
		return error_set(
			-EINVAL,
			"a cost of %u never fits the quota of %s, which is %u/%s; split the "
			"work, or raise the rate",
			caller->cost, key_format(key, text), rate->counts[i], span);
	}
	return policy->is_uncovered ? policy_require_cover(policy, key) : 0;
}

int admission_check_sites(const struct table *table, const struct key *key,
                          const struct policy *policy, struct refusal *refusal)
{
	int64_t until = sites_paused_until(table, key->kind);

	return policy->settings.limit && until > table_now(table)
	               ? refuse(refusal, DOMLOCK_PAUSED, until, until)
	               : 0;
}

/* Gives way to whoever's turn it is (G6). */
static int check_line(struct table *table, const struct entry_ref *ref, const struct name *name,
                      const struct caller *caller, int64_t *now, struct refusal *refusal)
{
	int64_t rank = caller->waiting ? caller->waiting->rank_in(caller->waiting, name) : 0;
	struct place ahead;
	int result = rank ? line_check_waiter(table, ref, rank, now, &ahead)
	                  : line_check_newcomer(table, ref, caller->priority, now, &ahead);

	/*
	 * Dozers take turns to look, so whichever does must make up for any lost ring (G5).
	 * Ringing may show that all who were ahead have stopped.
	 */
	if (result == -EAGAIN && rank && !caller->is_read_only && line_is_crowded(table, ref)) {
		line_ring_front(table, ref->entry, 0, table->self);
		result = line_check_waiter(table, ref, rank, now, &ahead);
	}
	if (result != -EAGAIN)
		return result;
	if (caller->awaited)
		member_set_add(caller->awaited, ahead.member);
	return refuse(refusal, DOMLOCK_BUSY, 0, place_silent_at(&ahead));
}

struct straggler_count {
	struct table *table;
	const struct caller *caller;
	struct held_elsewhere *total;
	uint32_t shared; /* those of them that count against the whole group */
};

static int count_straggler(const struct record_ref *lease, bool is_shared, void *context)
{
	struct straggler_count *count = context;
	const struct caller *caller = count->caller;
	struct holder holder;
	int64_t now = 0;

	/* A late lease must be ended, not just passed over, or it could yet be renewed. */
	if (!caller->is_read_only)
		lease_end_if_lost(count->table, lease, DOMLOCK_RELEASED);

	int result = lease_judge(count->table, record_word(count->table, lease),
	                         word_of_record(TAG_LEASE, lease), &now, &holder);

	if (result || (caller->is_read_only && holder.ending != DOMLOCK_RELEASED))
		return result < 0 ? result : 0;
	count->shared += is_shared;
	count->total->count++;
	count->total->first_expiry =
		earlier(count->total->first_expiry, deadline_time(holder.deadline));
	if (caller->awaited)
		member_set_add(caller->awaited, record_owner(holder.lease.state));
	return 0;
}

/*
 * A key in a group may have an entry of its own too: with a pause from before
 * it joined, or with waiters who stand there so as not to hold up the group.
 */
static int check_own_entry(struct table *table, const struct key *key, const struct caller *caller,
                           struct refusal *refusal)
{
	struct entry_ref own;

	if (!index_find(&table->keys, &key->name, &own))
		return 0;

	int64_t until = word_time(atomic_load(&own.entry->words[WORD_PAUSED]));
	int64_t now = table_now(table);

	if (entry_has_hint(&own, HINT_HAS_LESSONS)) {
		struct lessons lessons;

		lessons_read(table, &own, now, &lessons);
		until = later(until, lessons.annex ? lessons.paused_until : 0);
	}

	int result = until > now ? refuse(refusal, DOMLOCK_PAUSED, until, until)
	                         : check_line(table, &own, &key->name, caller, &now, refusal);

	if (result == -EAGAIN)
		refusal->line.is_own = true;
	return entry_has_same_name(&own) ? result : RETRY;
}

int admission_check_key(struct limiter *limiter, const struct key *key, const struct policy *policy,
                        const struct caller *caller, struct held_elsewhere *out,
                        struct refusal *refusal)
{
	struct straggler_count count = {.table = &limiter->table, .caller = caller, .total = out};
	uint32_t limit = policy->settings.limit;
	int result;

	*out = (struct held_elsewhere){.first_expiry = NEVER};
	if (limit == 0)
		return refuse(refusal, DOMLOCK_BLOCKED, 0, NEVER);
	/* Stragglers before pauses: the holder of one may pause the key and then release. */
	if ((policy->has_stragglers &&
	     (result = policy_visit_stragglers(limiter, key, policy, count_straggler, &count))) ||
	    (policy->is_grouped &&
	     (result = check_own_entry(&limiter->table, key, caller, refusal))))
		return result;
	if (out->count < limit)
		return 0;
	refuse(refusal, DOMLOCK_BUSY, 0, out->first_expiry);
	refusal->line.is_own = policy->is_grouped && count.shared < limit;
	return -EAGAIN;
}

static int refuse_for_state(const struct key_state *state, const struct held_elsewhere *elsewhere,
                            struct refusal *refusal)
{
	bool is_timed = state->reason == DOMLOCK_PAUSED || state->reason == DOMLOCK_RESTING;
	int64_t retry_at = is_timed ? later(state->paused_until, state->rest_until) : 0;
	int64_t first_expiry = earlier(state->first_expiry, elsewhere->first_expiry);

	return refuse(refusal, state->reason, retry_at,
	              earlier(first_expiry, is_timed ? retry_at : NEVER));
}

void admission_apply_quota(const struct quota *quota, struct key_state *state)
{
	state->rest_until = later(state->rest_until, quota->free_at);
	if (quota->free_at && (state->reason == DOMLOCK_READY || state->reason == DOMLOCK_BUSY))
		state->reason = DOMLOCK_RESTING;
}

int admission_check_entry(struct table *table, const struct entry_ref *ref, const struct key *key,
                          const struct policy *policy, const struct caller *caller,
                          const struct held_elsewhere *elsewhere, struct quota *room,
                          struct opening *opening, struct refusal *refusal)
{
	struct settings settings = policy->settings;
	struct quota *quota = settings_get(&settings, SETTING_RATE) ? room : NULL;
	struct key_state state;

	state.may_write = !caller->is_read_only;
	state.holders = caller->awaited;
	state.now = 0;
	settings.limit -= elsewhere->count;

	int result = key_state_read(table, ref, &settings, &state);

	if (result == 0 && quota) {
		quota_read(table, ref, &settings.rate, caller_cost(caller), quota);
		admission_apply_quota(quota, &state);
	}
	if (result == 0 && state.reason != DOMLOCK_READY) {
		result = refuse_for_state(&state, elsewhere, refusal);
		refusal->interval_ns = settings.interval_ns;
		if (quota && quota->free_at == refusal->retry_at)
			refusal->window_ns = quota->window_ns;
	}
	if (result == 0 && line_may_have_places(ref))
		result = check_line(table, ref, policy_name(policy, key), caller, &state.now,
		                    refusal);
	if (result == 0) {
		shm_word *annex = state.lessons.annex;

		/* The time of the latest grant also tells which cached key to give up. */
		*opening = (struct opening){
			.ref = *ref,
			.word = state.ready,
			.value = state.ready_value,
			.granted_value = state.granted_value,
			.is_timed = state.delay_ns || settings_lookback(&settings, SINCE_GRANT) ||
		                    entry_has_hint(ref, HINT_HAS_HOSTS) ||
		                    lessons_are_in_force(&state.lessons),
			.is_dated = annex || settings_lookback(&settings, SINCE_HOLD),
			.surplus_blocks = state.surplus_blocks,
			.quota = quota,
			.allowance = annex ? &annex[ANNEX_ALLOWANCE] : NULL,
			.allowance_value = annex ? state.lessons.allowance_value : 0,
		};
	}
	return entry_is_current(ref) ? result : RETRY;
}
