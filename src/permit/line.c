/* SPDX-License-Identifier: MIT */
#include "permit/line.h"

#include "table/member.h"

/* Finding a block and following its words costs as much as reading this many records in a row. */
enum { RECORDS_PER_BLOCK = 64 };

enum { CROWDED_MEMBERS = 256, CROWDED_BLOCKS = 32, FAR_BACK = 32, PLACES_SAMPLED = 32 };

struct line_iter line_begin(const struct table *table, const struct entry_ref *ref)
{
	struct line_iter iter = {.words = array_begin(table, ref, ARRAY_LINE)};
	uint32_t blocks = array_blocks(ref, ARRAY_LINE);
	uint32_t records = blocks ? pool_end(&table->places) : 0;

	if (records < blocks * RECORDS_PER_BLOCK)
		iter.end = records;
	return iter;
}

static int64_t rank_of(const struct shm_place *place)
{
	return (int64_t)(atomic_load(&place->rank) & BITS(TAG_SHIFT));
}

static int64_t since_of(const struct table *table, const struct shm_place *place, uint32_t member,
                        int64_t rank)
{
	return member_is_first_edition(table, member) ? rank : place_since(place, rank);
}

static bool is_within(int64_t rank, const struct line_iter *iter, int64_t last_rank)
{
	return rank <= last_rank && rank >= iter->first_rank;
}

/* The next record that says it is in this line, up to that rank. One that is moving may not be. */
static bool next_claim(struct line_iter *iter, int64_t last_rank, struct record_ref *out)
{
	const struct table *table = iter->words.table;
	uint32_t entry = index_of(&table->keys, iter->words.ref->entry);
	const struct shm_place *places = (const void *)table->places.records;

	for (uint32_t index = iter->next, end = iter->end; index < end; index++) {
		if (atomic_load(&places[index].record.entry) != entry ||
		    !is_within(rank_of(&places[index]), iter, last_rank))
			continue;
		*out = pool_read(&table->places, index);
		if (record_phase(out->state) != RECORD_FREE) {
			iter->next = index + 1;
			return true;
		}
	}
	return false;
}

static bool has_live_owner(const struct table *table, const struct record_ref *record)
{
	uint32_t member = record_owner(record->state);

	return member < table->member_count && member_is_alive(table, member);
}

static const shm_word *next_by_record(struct line_iter *iter, int64_t last_rank)
{
	const struct table *table = iter->words.table;
	struct record_ref record;

	while (next_claim(iter, last_rank, &record))
		if (record_is_named(table, TAG_PLACE, &record))
			return record_word(table, &record);
	return NULL;
}

static int read_place(const struct line_iter *iter, const shm_word *word, int64_t last_rank,
                      struct place *out)
{
	const struct table *table = iter->words.table;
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
	out->rank = rank_of(place);
	if (is_within(out->rank, iter, last_rank) && member_is_alive(table, member)) {
		out->member = member;
		out->index = record.index;
		out->waiting = atomic_load(&place->waiting);
		out->heartbeat = member_heartbeat(table, member);
		out->since = since_of(table, place, member, out->rank);
	}
	return atomic_load(word) == value ? 0 : RETRY;
}

bool line_next(struct line_iter *iter, int64_t last_rank, struct place *out)
{
	struct array_iter *words = &iter->words;
	const shm_word *word;

	while ((word = iter->end ? next_by_record(iter, last_rank) : array_next(words))) {
		do
			words->result = read_place(iter, word, last_rank, out);
		while (words->result == RETRY);
		if (words->result)
			return false;
		if (out->member != MEMBERS_MAX)
			return true;
	}
	return false;
}

HOT bool line_first_quickly(struct line_iter iter, struct place *out)
{
	struct line_iter first = iter;
	struct record_ref record;
	int64_t least = NEVER;

	while (next_claim(&iter, least - 1, &record)) {
		int64_t rank = rank_of(place_of(&record)); /* it may have risen meanwhile */

		if (rank < least && has_live_owner(iter.words.table, &record)) {
			least = rank;
			first.next = record.index;
			first.end = record.index + 1;
		}
	}
	return least != NEVER && line_next(&first, least, out);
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

HOT bool line_is_within_grace(const struct table *table, struct entry_ref ref)
{
	struct line_iter iter = line_begin(table, &ref);
	struct record_ref record;
	int64_t now = 0;

	while (next_claim(&iter, NEVER, &record)) {
		const struct shm_place *place = place_of(&record);
		uint32_t member = record_owner(record.state);

		if (member >= table->member_count ||
		    since_of(table, place, member, rank_of(place)) <=
		            table_now_once(table, &now) - LINE_GRACE)
			return false;
	}
	return iter.end != 0; /* or else the records were not scanned */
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

bool line_has_first_edition_backlog(const struct table *table, const struct entry_ref *ref,
                                    int64_t now)
{
	struct line_iter iter = line_begin(table, ref);
	struct place place;

	for (int seen = 0; seen < PLACES_SAMPLED && line_next(&iter, NEVER, &place); seen++)
		if (place.waiting > 1 && member_is_first_edition(table, place.member) &&
		    !place_is_silent(&place, now))
			return true;
	return false;
}

bool line_is_crowded(const struct table *table, const struct entry_ref *ref)
{
	return array_blocks(ref, ARRAY_LINE) >= CROWDED_BLOCKS &&
	       members_max(table) > CROWDED_MEMBERS;
}

/*
 * Like line_next(), for a count that may be a little out, and giving only a heartbeat: 0 for a
 * dead member. It believes the records, since their words are scattered over many pages.
 */
static bool next_heartbeat(struct line_iter *iter, int64_t last_rank, struct place *out)
{
	const struct table *table = iter->words.table;
	struct record_ref record;

	if (!iter->end)
		return line_next(iter, last_rank, out);
	if (!next_claim(iter, last_rank, &record))
		return false;
	out->heartbeat = has_live_owner(table, &record)
	                         ? member_heartbeat(table, record_owner(record.state))
	                         : 0;
	return true;
}

bool line_is_far_back(const struct table *table, const struct entry_ref *ref, int64_t rank,
                      int64_t now)
{
	if (!line_is_crowded(table, ref))
		return false;

	struct line_iter iter = line_begin(table, ref);
	struct place place;
	int ahead = 0;

	while (ahead < FAR_BACK && next_heartbeat(&iter, rank - 1, &place))
		ahead += !place_is_silent(&place, now);
	return ahead == FAR_BACK;
}
