/* SPDX-License-Identifier: MIT */
#include "permit/line.h"

#include "permit/ring.h"
#include "table/member.h"

/* Finding a block and following its words costs as much as reading this many records in a row. */
enum { RECORDS_PER_BLOCK = 64 };

/*
 * A member whose heartbeat is older than this is rung, but so is the next. If the
 * last that is rung has stopped too, it did so this recently, and the heartbeats of
 * those behind it come within 100 ms of that (G6).
 */
#define FRESH (100 * MILLISECOND - LINE_HEARTBEAT)

struct line_iter line_begin(const struct table *table, const struct entry_ref *ref)
{
	struct line_iter iter = {.words = array_begin(table, ref, ARRAY_LINE)};
	uint32_t blocks = array_blocks(ref, ARRAY_LINE);
	uint32_t records = blocks ? pool_end(&table->places) : 0;

	if (records < blocks * RECORDS_PER_BLOCK)
		iter.end = records;
	return iter;
}

static int64_t rank_of(const struct record_ref *record)
{
	return (int64_t)(atomic_load(&place_of(record)->rank) & BITS(TAG_SHIFT));
}

/* The word of the next record that says it is in this line, up to that rank. */
static const shm_word *next_by_record(struct line_iter *iter, int64_t last_rank)
{
	const struct table *table = iter->words.table;
	uint32_t entry = index_of(&table->keys, iter->words.ref->entry);
	const struct shm_place *places = (const void *)table->places.records;

	for (uint32_t index = iter->next, end = iter->end; index < end; index++) {
		if (atomic_load(&places[index].record.entry) != entry ||
		    (int64_t)atomic_load(&places[index].rank) > last_rank)
			continue;

		struct record_ref record = pool_read(&table->places, index);

		if (record_phase(record.state) != RECORD_FREE &&
		    atomic_load(record_word(table, &record)) ==
		            word_of_record(TAG_PLACE, &record)) {
			iter->next = index + 1;
			return record_word(table, &record);
		}
	}
	return NULL;
}

static int read_place(const struct table *table, const shm_word *word, int64_t last_rank,
                      struct place *out)
{
	uint64_t value = atomic_load(word);
	struct record_ref record;

	out->member = MEMBERS_MAX;
	if (word_tag(value) != TAG_PLACE)
		return 0;

	int result = word_follow(table, &table->places, word, value, &record);

	if (result)
		return result;

	const struct shm_place *place = place_of(&record);
	uint32_t member = record_owner(record.state);

	/* The rank first, since the member's slot is one more miss in the cache. */
	out->rank = out->since = rank_of(&record);
	if (out->rank <= last_rank && member_is_alive(table, member)) {
		out->member = member;
		out->index = record.index;
		out->waiting = atomic_load(&place->waiting);
		out->silent_at = member_heartbeat(table, member) + LINE_SILENCE;
		if (!member_is_first_edition(table, member))
			out->since += LINE_HEAD_START -
			              (atomic_load(&place->notes) >> LAG_SHIFT) * LAG_UNIT;
	}
	return atomic_load(word) == value ? 0 : RETRY;
}

bool line_next(struct line_iter *iter, int64_t last_rank, struct place *out)
{
	struct array_iter *words = &iter->words;
	const shm_word *word;

	while ((word = iter->end ? next_by_record(iter, last_rank) : array_next(words))) {
		do
			words->result = read_place(words->table, word, last_rank, out);
		while (words->result == RETRY);
		if (words->result)
			return false;
		if (out->member != MEMBERS_MAX)
			return true;
	}
	return false;
}

int line_check_waiter(const struct table *table, const struct entry_ref *ref, int64_t rank,
                      int64_t *now, struct place *out)
{
	struct line_iter iter = line_begin(table, ref);

	while (line_next(&iter, rank - 1, out))
		if (!place_is_silent(out, table_now_once(table, now)))
			return -EAGAIN;
	return iter.words.result;
}

int line_check_newcomer(const struct table *table, const struct entry_ref *ref,
                        enum domlock_priority priority, int64_t *now, struct place *out)
{
	struct line_iter iter = line_begin(table, ref);
	int64_t rank = line_rank(table_now_once(table, now), priority);

	while (line_next(&iter, rank, out))
		if (place_holds_up_newcomer(out, priority, *now))
			return -EAGAIN;
	return iter.words.result;
}

static void ring(const struct table *table, const struct shm_entry *entry,
                 const struct place *place)
{
	if (member_is_first_edition(table, place->member))
		member_ring(table, place->member, UINT64_C(1) << line_bucket(table, entry));
	else
		ring_place(table, place->member, place->index);
}

void line_ring_front(const struct table *table, struct shm_entry *entry, int64_t from,
                     uint32_t except)
{
	struct entry_ref ref = entry_read(entry);
	struct line_iter iter = line_begin(table, &ref);
	struct place place, first_fresh = {.rank = NEVER};
	int64_t first_stale = NEVER, now = 0;

	/* A key with waiters is not recycled, so if this one was, nobody needs the ring. */
	if (control_state(ref.control) != ENTRY_LIVE)
		return;
	while (line_next(&iter, first_fresh.rank - 1, &place)) {
		if (table_now_once(table, &now) - (place.silent_at - LINE_SILENCE) <= FRESH)
			first_fresh = place;
		else
			first_stale = earlier(first_stale, place.rank);
	}
	if (first_stale < first_fresh.rank) {
		for (iter = line_begin(table, &ref);
		     line_next(&iter, first_fresh.rank - 1, &place);)
			if (place.rank >= from && place.member != except)
				ring(table, entry, &place);
	}
	if (first_fresh.rank != NEVER && first_fresh.rank >= from && first_fresh.member != except)
		ring(table, entry, &first_fresh);
}
