/* SPDX-License-Identifier: MIT */
#include "permit/entry.h"

#include "permit/key_state.h"
#include "permit/line.h"
#include "permit/policy.h"
#include "permit/quota.h"

/* For this long, the news that a holder died is given up only if the table is full. */
#define LOSS_MEMORY (3600 * SECOND)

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
	if ((state->last_return &&
	     state->last_return + settings_lookback(&settings, SINCE_RETURN) > now) ||
	    (granted && granted + settings_lookback(&settings, SINCE_GRANT) > now))
		return VERDICT_IN_USE;
	return state->has_loss && state->last_return + LOSS_MEMORY > now ? VERDICT_LAST_RESORT
	                                                                 : VERDICT_IDLE;
}

/* If the entry changes meanwhile, any verdict will do: the recycler's swap fails. */
static int judge_key(struct limiter *limiter, const struct entry_ref *ref)
{
	struct table *table = &limiter->table;
	struct key_state state = {.may_write = true};
	struct line_iter line = line_begin(table, ref);
	struct place place;
	int result = key_state_read_all(table, ref, &state);

	if (result)
		return result < 0 ? result : VERDICT_IN_USE;
	if (state.held || state.paused_until || state.delay_ns || line_next(&line, NEVER, &place))
		return VERDICT_IN_USE;
	if (entry_may_have_annex(ref) && annex_kept_until(table, ref) > table_now(table))
		return VERDICT_IN_USE;
	return line.words.result < 0 ? line.words.result : judge_times(limiter, ref, &state);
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
static int judge(const struct entry_ref *ref, struct entry_ref *out_owner, void *context)
{
	const struct insertion *insertion = context;
	struct entry_ref owner;

	if (shape_kind(ref->identity) == KIND_BLOCK) {
		if (!block_owner(&insertion->limiter->table, ref, &owner))
			return VERDICT_IDLE;
		*out_owner = owner;
		ref = &owner;
	}
	return is_spared(insertion->spared, ref->entry) ? VERDICT_IN_USE
	                                                : judge_key(insertion->limiter, ref);
}

int entry_find_or_insert(struct limiter *limiter, const struct name *name,
                         const struct spared *spared, struct entry_ref *out)
{
	struct table *table = &limiter->table;
	const struct recycler recycler = {judge, &(struct insertion){limiter, spared}};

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

/* Dying in here leaves empty blocks, which the next caller finds or which go with the key. */
int entry_add_quota(struct limiter *limiter, const struct entry_ref *ref, const struct rate *rate,
                    const struct spared *spared)
{
	const struct spared itself = {{ref->entry}, 1};
	struct entry_ref block;
	struct name name;

	if (!spared)
		spared = &itself;
	/* First, so that a key that has a window has an annex. */
	annex_name(&limiter->table, ref, &name);

	int error = entry_get(limiter, &name, spared, &block);

	for (int i = 0; !error && i < WINDOW_BLOCKS * rate_windows(rate); i++) {
		window_block_name(&limiter->table, ref, rate->spans_ns[i / WINDOW_BLOCKS],
		                  i % WINDOW_BLOCKS, &name);
		error = entry_get(limiter, &name, spared, &block);
	}
	return error ? error : RETRY;
}
