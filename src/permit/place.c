/* SPDX-License-Identifier: MIT */
#include "permit/place.h"

#include "permit/entry.h"
#include "permit/line.h"
#include "permit/sweep.h"
#include "table/member.h"

/* A word of the line that is vacant or a dead member's. NULL: see walk->result. */
static shm_word *find_opening(struct walk *walk, uint64_t *value)
{
	const struct table *table = walk->table;

	for (shm_word *word; (word = walk_next(walk));) {
		struct slot slot;

		*value = atomic_load(word);
		if (word_tag(*value) != TAG_PLACE)
			return word;
		walk->result = word_follow(table, &table->places, word, *value, &slot);
		if (walk->result)
			break;
		if (!member_is_alive(table, record_owner(slot.state)))
			return word;
	}
	return NULL;
}

static int try_to_stand(struct limiter *limiter, const struct spot *spot, const struct slot *place)
{
	struct table *table = &limiter->table;
	struct walk walk = walk_start(table, spot, ROW_LINE);
	uint64_t mine = word_of_record(TAG_PLACE, place), value;
	shm_word *word = find_opening(&walk, &value);

	if (!word)
		return walk.result ? walk.result : entry_grow(limiter, spot, ROW_LINE);
	record_locate(table, place, spot->entry, word);
	if (!spot_is_current(spot) || !shm_swap(word, value, mine))
		return MOVED;
	/*
	 * Commit. Dying on either side of it leaves a place that everyone ignores.
	 * Grants on a busy key would often come between, so any version will do
	 * that still has this word in its line.
	 */
	for (struct spot now = *spot;; now = spot_read(spot->entry)) {
		if (control_state(now.control) != ENTRY_LIVE || now.identity != spot->identity ||
		    row_blocks(&now, ROW_LINE) < walk.block)
			break;
		if (spot_commit(&now))
			return 0;
	}
	word_clear(table, word, mine);
	line_ring(table, spot->entry);
	return MOVED;
}

int place_take(struct limiter *limiter, const struct name *name, int64_t since, struct slot *out,
               struct shm_entry **out_entry)
{
	struct table *table = &limiter->table;
	struct spot spot;
	int result = record_take(table, &table->places, ROOM_PLACES, out);

	if (result)
		return result;
	place_update(out, since, 1);
	do {
		result = entry_get(limiter, name, &spot);
		if (!result)
			result = try_to_stand(limiter, &spot, out);
	} while (result == MOVED);

	if (result)
		pool_give_back(&table->places, out);
	else
		*out_entry = spot.entry;
	return result;
}

void place_update(const struct slot *place, int64_t since, uint32_t waiting)
{
	struct shm_place *record = (void *)place->record;

	shm_put(&record->since, (uint64_t)since);
	shm_put(&record->waiting, waiting);
}

/* Stops counting empty blocks, so that a crowd does not slow its key for good. */
static void trim(const struct table *table, struct shm_entry *entry)
{
	for (;;) {
		struct spot spot = spot_read(entry);
		uint32_t last = row_blocks(&spot, ROW_LINE);
		shm_word *words;

		if (control_state(spot.control) != ENTRY_LIVE || !last ||
		    row_block(table, &spot, ROW_LINE, last, &words) != 0)
			return;
		for (int i = 0; i < ENTRY_WORDS; i++)
			if (word_tag(atomic_load(&words[i])) == TAG_PLACE)
				return;
		if (!spot_commit_detail(&spot, control_detail(spot.control) - row_unit(ROW_LINE)))
			return;
	}
}

void place_leave(struct table *table, const struct slot *place, struct shm_entry *entry)
{
	word_clear(table, record_word(table, place), word_of_record(TAG_PLACE, place));
	pool_give_back(&table->places, place);
	line_ring(table, entry);
	trim(table, entry);
}
