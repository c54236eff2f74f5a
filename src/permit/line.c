/* SPDX-License-Identifier: MIT */
#include "permit/line.h"

#include "table/member.h"

static int read_place(const struct table *table, const shm_word *word, struct place *out)
{
	uint64_t value = atomic_load(word);
	struct record_ref record;

	out->member = MEMBERS_MAX;
	if (word_tag(value) != TAG_PLACE)
		return 0;

	int result = word_follow(table, &table->places, word, value, &record);

	if (result)
		return result;

	const struct shm_place *place = (const void *)record.shm;
	uint32_t member = record_owner(record.state);

	out->since = (int64_t)(atomic_load(&place->since) & BITS(TAG_SHIFT));
	out->waiting = atomic_load(&place->waiting);
	out->silent_at =
		(int64_t)(atomic_load(&table->members[member].heartbeat) & BITS(TAG_SHIFT)) +
		LINE_SILENCE;
	if (member_is_alive(table, member))
		out->member = member;
	return atomic_load(word) == value ? 0 : RETRY;
}

bool line_next(struct array_iter *iter, struct place *out)
{
	for (const shm_word *word; (word = array_next(iter));) {
		do
			iter->result = read_place(iter->table, word, out);
		while (iter->result == RETRY);
		if (iter->result)
			return false;
		if (out->member != MEMBERS_MAX)
			return true;
	}
	return false;
}

int line_first(const struct table *table, const struct entry_ref *ref, int64_t *now,
               struct place *out)
{
	struct array_iter iter = array_begin(table, ref, ARRAY_LINE);
	struct place place;

	*out = (struct place){.since = NEVER};
	while (line_next(&iter, &place))
		if (line_compare(place.since, out->since) < 0 &&
		    !place_is_silent(&place, table_now_once(table, now)))
			*out = place;
	return iter.result;
}

void line_ring_first(const struct table *table, struct shm_entry *entry)
{
	struct entry_ref ref = entry_read(entry);
	struct place first;
	int64_t now = 0;

	/* A key with waiters is not recycled, so if this one was, nobody needs the ring. */
	if (control_state(ref.control) == ENTRY_LIVE &&
	    line_first(table, &ref, &now, &first) == 0 && first.since != NEVER)
		member_ring(table, first.member, line_bit(table, entry));
}
