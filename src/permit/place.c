/* SPDX-License-Identifier: MIT */
#include "permit/place.h"

#include "permit/entry.h"
#include "permit/line.h"
#include "permit/sweep.h"
#include "table/member.h"

/* A word of the line that is vacant or a dead member's. NULL: see iter->result. */
static shm_word *find_opening(struct array_iter *iter, uint64_t *value)
{
	const struct table *table = iter->table;

	for (shm_word *word; (word = array_next(iter));) {
		struct record_ref record;

		*value = atomic_load(word);
		if (word_tag(*value) != TAG_PLACE)
			return word;
		iter->result = word_follow(table, &table->places, word, *value, &record);
		if (iter->result)
			break;
		if (!member_is_alive(table, record_owner(record.state)))
			return word;
	}
	return NULL;
}

static int try_to_stand(struct limiter *limiter, const struct entry_ref *ref,
                        const struct record_ref *place)
{
	struct table *table = &limiter->table;
	struct array_iter iter = array_begin(table, ref, ARRAY_LINE);
	uint64_t mine = word_of_record(TAG_PLACE, place), value;
	shm_word *word = find_opening(&iter, &value);

	if (!word)
		return iter.result ? iter.result : entry_grow(limiter, ref, ARRAY_LINE);
	record_locate(table, place, ref->entry, word);
	if (!entry_is_current(ref) || !shm_swap(word, value, mine))
		return RETRY;
	/*
	 * Commit. Dying on either side of it leaves a place that everyone ignores.
	 * Grants on a busy key would often come between, so any version will do
	 * that still has this word in its line.
	 */
	for (struct entry_ref now = *ref;; now = entry_read(ref->entry)) {
		if (control_state(now.control) != ENTRY_LIVE || now.identity != ref->identity ||
		    array_blocks(&now, ARRAY_LINE) < iter.block)
			break;
		if (entry_commit(&now))
			return 0;
	}
	word_clear(table, word, mine);
	line_ring(table, ref->entry);
	return RETRY;
}

int place_take(struct limiter *limiter, const struct name *name, int64_t since,
               struct record_ref *out, struct shm_entry **out_entry)
{
	struct table *table = &limiter->table;
	struct entry_ref ref;
	int result = record_take(table, &table->places, ROOM_PLACES, out);

	if (result)
		return result;
	place_update(out, since, 1);
	do {
		result = entry_get(limiter, name, &ref);
		if (!result)
			result = try_to_stand(limiter, &ref, out);
	} while (result == RETRY);

	if (result)
		pool_give_back(&table->places, out);
	else
		*out_entry = ref.entry;
	return result;
}

void place_update(const struct record_ref *place, int64_t since, uint32_t waiting)
{
	struct shm_place *shm = (void *)place->shm;

	shm_put(&shm->since, (uint64_t)since);
	shm_put(&shm->waiting, waiting);
}

/* Stops counting empty blocks, so that a crowd does not slow its key for good. */
static void trim(const struct table *table, struct shm_entry *entry)
{
	for (;;) {
		struct entry_ref ref = entry_read(entry);
		uint32_t last = array_blocks(&ref, ARRAY_LINE);
		shm_word *words;

		if (control_state(ref.control) != ENTRY_LIVE || !last ||
		    array_block(table, &ref, ARRAY_LINE, last, &words) != 0)
			return;
		for (int i = 0; i < ENTRY_WORDS; i++)
			if (word_tag(atomic_load(&words[i])) == TAG_PLACE)
				return;
		if (!entry_commit_detail(&ref, control_detail(ref.control) -
		                                       array_block_unit(ARRAY_LINE)))
			return;
	}
}

void place_leave(struct table *table, const struct record_ref *place, struct shm_entry *entry)
{
	word_clear(table, record_word(table, place), word_of_record(TAG_PLACE, place));
	pool_give_back(&table->places, place);
	line_ring(table, entry);
	trim(table, entry);
}
