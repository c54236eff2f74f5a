/* SPDX-License-Identifier: MIT */
#include "permit/entry.h"

#include "permit/line.h"
#include "permit/policy.h"
#include "permit/survey.h"

/* For this long, the news that a holder died is given up only if the table is full. */
#define MISHAP_MEMORY (3600 * SECOND)

static int judge_times(struct limiter *limiter, const struct spot *spot, struct survey *survey)
{
	struct table *table = &limiter->table;
	int64_t granted = word_time(survey->granted_value);
	struct settings settings;
	struct name name;

	if (!survey->last_return && !granted)
		return VERDICT_IDLE;
	name_read(table, spot->entry, &name);

	int error = policy_settings(limiter, &name, &settings);
	int64_t now = table_now(table);

	if (error)
		return error;
	if ((survey->last_return && survey->last_return + settings.gap_ns > now) ||
	    (granted && granted + settings.interval_ns > now))
		return VERDICT_IN_USE;
	return survey->has_mishap && survey->last_return + MISHAP_MEMORY > now ? VERDICT_LAST_RESORT
	                                                                       : VERDICT_IDLE;
}

/* If the entry changes meanwhile, any verdict will do: the recycler's swap fails. */
static int judge_key(struct limiter *limiter, const struct spot *spot)
{
	struct table *table = &limiter->table;
	static const struct settings no_pacing;
	struct survey survey = {.mends = true};
	struct walk line = walk_start(table, spot, ROW_LINE);
	struct place place;
	int result = survey_key(table, spot, &no_pacing, &survey);

	if (result)
		return result < 0 ? result : VERDICT_IN_USE;
	if (survey.held || survey.paused_until || survey.delay_ns || line_next(&line, &place))
		return VERDICT_IN_USE;
	return line.result < 0 ? line.result : judge_times(limiter, spot, &survey);
}

/* A block goes with its key, or a few idle keys with large limits could fill the table. */
static int judge(const struct spot *spot, struct spot *out_owner, void *context)
{
	struct limiter *limiter = context;
	struct spot owner;

	if (shape_kind(spot->identity) != KIND_BLOCK)
		return judge_key(limiter, spot);
	if (!block_owner(&limiter->table, spot, &owner))
		return VERDICT_IDLE;
	*out_owner = owner;
	return judge_key(limiter, &owner);
}

int entry_insert(struct limiter *limiter, const struct name *name, struct spot *out)
{
	struct table *table = &limiter->table;
	int error =
		index_insert(table, &table->keys, name, &(struct recycler){judge, limiter}, out);

	return error == -ENOSPC ? table_full(table, ROOM_KEYS) : error;
}

int entry_grow(struct limiter *limiter, const struct spot *spot, enum row row)
{
	struct table *table = &limiter->table;
	uint32_t most = row == ROW_PERMITS ? BITS(PERMIT_BLOCKS_BITS)
	                                   : BITS(CONTROL_DETAIL_BITS - PERMIT_BLOCKS_BITS);
	struct spot block;
	struct name name;

	if (!spot_is_current(spot))
		return MOVED;
	if (row_blocks(spot, row) == most)
		return table_damaged(table, "a key has too many blocks");
	block_name(table, spot, row, row_blocks(spot, row) + 1, &name);

	int error = entry_get(limiter, &name, &block);

	if (error)
		return error;
	/* Dying before this leaves a block that the next caller finds and counts. */
	spot_commit_detail(spot, control_detail(spot->control) + row_unit(row));
	return MOVED;
}
