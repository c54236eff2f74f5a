/* SPDX-License-Identifier: MIT */
#include "permit/key_state.h"

#include "permit/lease.h"

#define FACTOR_REST_MOST (30 * SECOND)

/*
 * The gap of a lost permit starts when a member ends its lease. A look that does
 * not must count from a fixed time, or whoever polls it would wait for ever.
 */
static int64_t earliest_loss(const struct holder *holder)
{
	return holder->ending == DOMLOCK_EXPIRED ? deadline_time(holder->deadline) : holder->since;
}

/*
 * Reads a permit word that may name a lease. Returns 0 with *value free, or
 * naming a lease that stands; else -EUCLEAN.
 */
static int look_at_holder(struct table *table, shm_word *word, uint64_t *value,
                          struct key_state *state)
{
	for (; word_tag(*value) == TAG_LEASE; *value = atomic_load(word)) {
		struct holder holder;
		int result = lease_judge(table, word, *value, &state->now, &holder);

		if (result < 0)
			return result;
		if (result == RETRY)
			continue;
		if (holder.ending == DOMLOCK_RELEASED) {
			state->first_expiry =
				earlier(state->first_expiry, deadline_time(holder.deadline));
			if (record_phase(holder.lease.state) == RECORD_SET)
				state->last_taken = later(state->last_taken, holder.since);
			if (state->holders)
				member_set_add(state->holders, record_owner(holder.lease.state));
			break;
		}
		if (!state->may_write) {
			*value = word_of_time(earliest_loss(&holder), holder.ending);
			break;
		}
		lease_end(table, &holder);
	}
	return 0;
}

int64_t permit_rest_ns(uint64_t value, const struct settings *settings)
{
	if (word_tag(value) != TAG_HOLD)
		return settings->gap_ns;

	int64_t rest_ns =
		(word_hold_ns(value) + FACTOR_ONE - 1) / FACTOR_ONE * settings->gap_factor;

	return later(earlier(rest_ns, FACTOR_REST_MOST), settings->gap_ns);
}

/* Counts one permit, and says whether it could be taken. */
static bool count_permit(const struct table *table, shm_word *word, uint64_t value,
                         const struct settings *settings, struct key_state *state)
{
	if (word_tag(value) == TAG_LEASE) {
		state->held++;
		return false;
	}
	if (word_tag(value) != TAG_VACANT) {
		int64_t returned = word_return_time(value),
			rest_ns = permit_rest_ns(value, settings);

		state->last_return = later(state->last_return, returned);
		if (rest_ns && returned + rest_ns > table_now_once(table, &state->now)) {
			state->resting++;
			state->first_rest_end = earlier(state->first_rest_end, returned + rest_ns);
			return false;
		}
		/* A lost permit is taken first, so that the very next holder hears of the loss. */
		if (word_ending(value) != DOMLOCK_RELEASED) {
			state->has_loss = true;
			state->ready = NULL;
		}
	}
	if (!state->ready) {
		state->ready = word;
		state->ready_value = value;
	}
	return true;
}

static uint32_t blocks_for(uint32_t limit)
{
	return (limit + ENTRY_WORDS - 1 - WORD_LINE) / ENTRY_WORDS;
}

static int count_permits(struct table *table, const struct entry_ref *ref,
                         const struct settings *settings, struct key_state *state)
{
	struct array_iter iter = array_begin(table, ref, ARRAY_PERMITS);
	uint32_t blocks = array_blocks(ref, ARRAY_PERMITS), needed = blocks_for(settings->limit);
	uint32_t not_ready = WORD_LINE + blocks * ENTRY_WORDS;

	for (shm_word *word; (word = array_next(&iter));) {
		uint64_t value = atomic_load(word);

		if (word_tag(value) == TAG_LEASE) {
			int error = look_at_holder(table, word, &value, state);

			if (error)
				return error;
		}

		bool is_ready = count_permit(table, word, value, settings, state);

		not_ready -= is_ready;
		if (iter.block > needed && (!is_ready || word_ending(value) != DOMLOCK_RELEASED))
			needed = iter.block;
		/* Under the limit whatever the unread blocks hold, and none of them is surplus. */
		if (iter.next == iter.end && state->ready && not_ready < settings->limit &&
		    blocks <= needed)
			break;
	}
	state->surplus_blocks = blocks > needed ? blocks - needed : 0;
	return iter.result;
}

/*
 * After the permits. A holder notes its grant after its commit, so in the other
 * order a recycler could miss both the note and the permit.
 */
static void read_times(const struct table *table, const struct shm_entry *entry,
                       const struct settings *settings, struct key_state *state)
{
	uint64_t delay = atomic_load(&entry->words[WORD_DELAY]);
	int64_t paused_until = word_time(atomic_load(&entry->words[WORD_PAUSED]));

	state->granted_value = atomic_load(&entry->words[WORD_GRANTED]);
	state->paused_until = state->delay_ns = state->delay_until = state->rest_until = 0;
	if (paused_until && paused_until > table_now_once(table, &state->now))
		state->paused_until = paused_until;
	if (word_delay_ns(delay) && word_delay_until(delay) > table_now_once(table, &state->now)) {
		state->delay_ns = word_delay_ns(delay);
		state->delay_until = word_delay_until(delay);
	}

	int64_t granted = word_time(state->granted_value);

	if (granted && (settings->interval_ns || state->delay_ns)) {
		int64_t next = later(granted + settings->interval_ns,
		                     earlier(granted + state->delay_ns, state->delay_until));

		if (next > table_now_once(table, &state->now))
			state->rest_until = next;
	}
}

static int read_under(struct table *table, const struct entry_ref *ref,
                      const struct settings *settings, struct key_state *state)
{
	state->ready = NULL;
	state->ready_value = 0;
	state->held = state->resting = 0;
	state->first_rest_end = state->first_expiry = NEVER;
	state->last_taken = state->last_return = 0;
	state->has_loss = false;

	int result = count_permits(table, ref, settings, state);

	if (result)
		return result;
	read_times(table, ref->entry, settings, state);
	if (state->held < settings->limit && state->held + state->resting >= settings->limit)
		state->rest_until = later(state->rest_until, state->first_rest_end);

	if (settings->limit == 0)
		state->reason = DOMLOCK_BLOCKED;
	else if (state->paused_until)
		state->reason = DOMLOCK_PAUSED;
	else if (state->held >= settings->limit)
		state->reason = DOMLOCK_BUSY;
	else
		state->reason = state->rest_until ? DOMLOCK_RESTING : DOMLOCK_READY;
	return 0;
}

/* It passes over whatever is amiss, which count_permits() then finds. */
static uint32_t count_holders_from_before(const struct table *table, const struct entry_ref *ref,
                                          int64_t time, int64_t now)
{
	struct array_iter iter = array_begin(table, ref, ARRAY_PERMITS);
	uint32_t count = 0;

	for (const shm_word *word; time && (word = array_next(&iter));) {
		uint64_t value = atomic_load(word);
		struct holder holder;

		count += word_tag(value) == TAG_LEASE &&
		         lease_judge(table, word, value, &now, &holder) == 0 &&
		         holder.ending == DOMLOCK_RELEASED && holder.since < time;
	}
	return count;
}

NOINLINE static int read_with_lessons(struct table *table, const struct entry_ref *ref,
                                      const struct settings *rules, struct key_state *state)
{
	const struct lessons *lessons = &state->lessons;
	struct settings settings = *rules;
	int64_t now = table_now_once(table, &state->now);

	lessons_read(table, ref, now, &state->lessons);
	if (!lessons->annex)
		return read_under(table, ref, rules, state);

	bool is_probed = lessons->one_at_a_time_until > now && settings.limit > 1;

	settings.interval_ns = later(settings.interval_ns, lessons->interval_ns);
	/* An old holder that leaves before the next count lets in a second probe, at worst. */
	if (is_probed)
		settings.limit = (uint32_t)earlier(
			settings.limit,
			1 + count_holders_from_before(table, ref, lessons->probes_since, now));

	int result = read_under(table, ref, &settings, state);

	if (result)
		return result;
	if (is_probed) {
		state->first_expiry = earlier(state->first_expiry, lessons->one_at_a_time_until);
		state->surplus_blocks = 0;
	}
	if (lessons->rest_until > later(now, state->paused_until)) {
		state->rest_until = later(state->rest_until, lessons->rest_until);
		state->reason = state->reason == DOMLOCK_READY ? DOMLOCK_RESTING : state->reason;
	}
	if (lessons->paused_until > now) {
		state->paused_until = later(state->paused_until, lessons->paused_until);
		state->reason = state->reason == DOMLOCK_BLOCKED ? DOMLOCK_BLOCKED : DOMLOCK_PAUSED;
	}
	return 0;
}

HOT int key_state_read(struct table *table, const struct entry_ref *ref,
                       const struct settings *settings, struct key_state *state)
{
	state->lessons.annex = NULL;
	return entry_has_hint(ref, HINT_HAS_LESSONS)
	               ? read_with_lessons(table, ref, settings, state)
	               : read_under(table, ref, settings, state);
}
