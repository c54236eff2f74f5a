/* SPDX-License-Identifier: MIT */
#include "permit/entry.h"

#include "permit/incident.h"
#include "permit/key_state.h"
#include "permit/line.h"
#include "permit/policy.h"
#include "permit/quota.h"

/* For this long, the news that a holder died is given up only if the table is full. */
#define LOSS_MEMORY (3600 * SECOND)
/* For this long, the record of an incident is kept like a lesson. */
#define INCIDENT_MEMORY DAY

/* For a key that nobody holds or waits for: do the times on record still matter? */
static int judge_times(struct limiter *limiter, const struct entry_ref *ref,
                       struct key_state *state)
{
	struct table *table = &limiter->table;
	int64_t granted = word_time(state->granted_value);
	struct settings settings;
	struct name name;

	if (!state->last_return && !granted)
		return VERDICT_IDLE;
	name_read(table, ref->entry, &name);

	int error = policy_settings(limiter, &name, &settings);
	int64_t now = table_now(table);

	if (error)
		return error;
	if (state->last_return && settings_lookback(&settings, SINCE_HOLD)) {
		settings.limit = 0; /* so that it counts every permit */
		if ((error = key_state_read(table, ref, &settings, state)) || state->resting)
			return error < 0 ? error : VERDICT_IN_USE;
	}
	if ((state->last_return &&
	     state->last_return + settings_lookback(&settings, SINCE_RETURN) > now) ||
	    (granted && granted + settings_lookback(&settings, SINCE_GRANT) > now))
		return VERDICT_IN_USE;
	return state->has_loss && state->last_return + LOSS_MEMORY > now ? VERDICT_LAST_RESORT
	                                                                 : VERDICT_IDLE;
}

/*
 * For a key that is otherwise idle: has it learnt anything? The table does not say when a
 * delay was learnt, so this supposes that it is kept for the usual day.
 */
static int judge_lessons(const struct table *table, const struct entry_ref *ref,
                         const struct key_state *state, int64_t *out_used_at)
{
	const struct lessons *lessons = &state->lessons;
	int64_t delays_until = later(state->delay_until, annex_time(table, ref, ANNEX_HOSTS_UNTIL));

	if (!delays_until && !lessons->annex)
		return VERDICT_IDLE;

	int64_t now = table_now(table),
		incident = lessons->annex ? incident_time(lessons->annex) : 0;

	*out_used_at = later(later(word_time(state->granted_value), incident),
	                     earlier(delays_until - DAY, now));
	if (lessons->annex && lessons->allowance.until > now)
		return VERDICT_LAST_RESORT;
	return delays_until > now || lessons_are_in_force(lessons) ||
	                       (lessons->annex && lessons->failures) ||
	                       (incident && incident + INCIDENT_MEMORY > now)
	               ? VERDICT_CACHED
	               : VERDICT_IDLE;
}

/* If the entry changes meanwhile, any verdict will do: the recycler's swap fails. */
static int judge_key(struct limiter *limiter, const struct entry_ref *ref, int64_t *out_used_at)
{
	if (entry_is_blank(ref))
		return VERDICT_IDLE;

	struct table *table = &limiter->table;
	struct key_state state = {.may_write = true};
	struct line_iter line = line_begin(table, ref);
	struct place place;
	int result = key_state_read_all(table, ref, &state);

	if (result)
		return result < 0 ? result : VERDICT_IN_USE;
	if (state.held || state.paused_until || delay_keeps_key(ref, &state) ||
	    line_next(&line, NEVER, &place))
		return VERDICT_IN_USE;
	if (entry_has_hint(ref, HINT_HAS_QUOTA) &&
	    annex_time(table, ref, ANNEX_KEPT_UNTIL) > table_now(table))
		return VERDICT_IN_USE;
	if (line.words.result < 0)
		return line.words.result;
	result = judge_times(limiter, ref, &state);
	if (result == VERDICT_IDLE)
		result = judge_lessons(table, ref, &state, out_used_at);
	return result == VERDICT_LAST_RESORT && limiter->is_restoring ? VERDICT_IN_USE : result;
}

struct insertion {
	struct limiter *limiter;
	const struct spared *spared;
};

static bool is_spared(const struct spared *spared, const struct shm_entry *entry)
{
	for (size_t i = 0; spared && i < spared->count; i++)
		if (spared->entries[i] == entry)
			return true;
	return false;
}

/* A block goes with its key, or a few idle keys with large limits could fill the table. */
static int judge(const struct entry_ref *ref, struct grounds *out, void *context)
{
	const struct insertion *insertion = context;
	struct entry_ref owner;

	if (shape_kind(ref->identity) == KIND_BLOCK) {
		if (!block_owner(&insertion->limiter->table, ref, &owner))
			return VERDICT_IDLE;
		out->owner = owner;
		ref = &owner;
	}
	return is_spared(insertion->spared, ref->entry)
	               ? VERDICT_IN_USE
	               : judge_key(insertion->limiter, ref, &out->used_at);
}

int entry_find_or_insert(struct limiter *limiter, const struct name *name,
                         const struct spared *spared, struct entry_ref *out)
{
	struct table *table = &limiter->table;
	const struct recycler recycler = {judge, &(struct insertion){limiter, spared},
	                                  limiter->is_restoring};

	if (index_find(&table->keys, name, out))
		return 0;

	int error = index_insert(table, &table->keys, name, &recycler, out);

	return error == -ENOSPC ? table_lacks(table, ROOM_KEYS) : error;
}

int entry_grow(struct limiter *limiter, const struct entry_ref *ref, enum array array,
               const struct spared *spared)
{
	struct table *table = &limiter->table;
	uint32_t most = array == ARRAY_PERMITS ? BITS(PERMIT_BLOCKS_BITS)
	                                       : BITS(CONTROL_DETAIL_BITS - PERMIT_BLOCKS_BITS);
	struct entry_ref block;
	struct name name;

	if (!entry_is_current(ref))
		return RETRY;
	if (array_blocks(ref, array) == most)
		return table_damaged(table, "a key has too many blocks");
	array_block_name(table, ref, array, array_blocks(ref, array) + 1, &name);

	int error = entry_get(limiter, &name, spared, &block);

	if (error)
		return error;
	/* Dying before this leaves a block that the next caller finds and counts. */
	entry_commit_detail(ref, control_detail(ref->control) + array_block_unit(array));
	return RETRY;
}

int entry_add_annex(struct limiter *limiter, const struct entry_ref *ref,
                    const struct spared *spared, shm_word **out)
{
	const struct spared itself = {{ref->entry}, 1};
	struct entry_ref block;
	struct name name;

	annex_name(&limiter->table, ref, &name);

	int error = entry_get(limiter, &name, spared ? spared : &itself, &block);

	*out = error ? NULL : block.entry->words;
	return error;
}

/* Dying in here leaves empty blocks, which the next caller finds or which go with the key. */
int entry_add_quota(struct limiter *limiter, const struct entry_ref *ref, const struct rate *rate,
                    const struct spared *spared)
{
	const struct spared itself = {{ref->entry}, 1};
	struct entry_ref block;
	struct name name;
	shm_word *annex;

	if (!spared)
		spared = &itself;

	/* First, so that a key that has a window has an annex. */
	int error = entry_add_annex(limiter, ref, spared, &annex);

	for (int i = 0; !error && i < WINDOW_BLOCKS * rate_windows(rate); i++) {
		window_block_name(&limiter->table, ref, rate->spans_ns[i / WINDOW_BLOCKS],
		                  i % WINDOW_BLOCKS, &name);
		error = entry_get(limiter, &name, spared, &block);
	}
	return error ? error : RETRY;
}

bool entry_commit_word(const struct entry_ref *ref, enum entry_word which, uint64_t seen,
                       uint64_t wanted)
{
	return entry_is_current(ref) && shm_swap(&ref->entry->words[which], seen, wanted) &&
	       entry_commit(ref);
}
