/* SPDX-License-Identifier: MIT */
#include "permit/entry.h"

#include "permit/key_state.h"
#include "permit/line.h"
#include "permit/policy.h"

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
	return line.words.result < 0 ? line.words.result : judge_times(limiter, ref, &state);
}

/* A block goes with its key, or a few idle keys with large limits could fill the table. */
static int judge(const struct entry_ref *ref, struct entry_ref *out_owner, void *context)
{
	struct limiter *limiter = context;
	struct entry_ref owner;

	if (shape_kind(ref->identity) != KIND_BLOCK)
		return judge_key(limiter, ref);
	if (!block_owner(&limiter->table, ref, &owner))
		return VERDICT_IDLE;
	*out_owner = owner;
	return judge_key(limiter, &owner);
}

int entry_find_or_insert(struct limiter *limiter, const struct name *name, struct entry_ref *out)
{
	struct table *table = &limiter->table;

	if (index_find(&table->keys, name, out))
		return 0;

	int error =
		index_insert(table, &table->keys, name, &(struct recycler){judge, limiter}, out);

	return error == -ENOSPC ? table_lacks(table, ROOM_KEYS) : error;
}

int entry_grow(struct limiter *limiter, const struct entry_ref *ref, enum array array)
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
	block_name(table, ref, array, array_blocks(ref, array) + 1, &name);

	int error = entry_get(limiter, &name, &block);

	if (error)
		return error;
	/* Dying before this leaves a block that the next caller finds and counts. */
	entry_commit_detail(ref, control_detail(ref->control) + array_block_unit(array));
	return RETRY;
}
