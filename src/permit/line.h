/* SPDX-License-Identifier: MIT */
/*
 * Reading a key's line. It is an unordered array with a place for each waiting
 * member, and the earliest place is first. The line is advice: a fault in it
 * can cost order or time, but never the limit.
 */
#ifndef DOMLOCK_LINE_H
#define DOMLOCK_LINE_H

#include "permit/array.h"

struct place {
	int64_t since;
	int64_t silent_at; /* unless its keeper runs before then */
	uint32_t member;
	uint32_t waiting;
};

/*
 * The order of the line, by when each began to wait: below 0 if `a` goes before
 * `b`. Every member must compute it alike, or two will give way to each other.
 */
static inline int line_compare(int64_t a_since, int64_t b_since)
{
	return (a_since > b_since) - (a_since < b_since);
}

/* Its member has missed a heartbeat, so is taken to be stopped and is passed over. */
static inline bool place_is_silent(const struct place *place, int64_t now)
{
	return now >= place->silent_at;
}

/* Whether a caller that has waited from `since` (NEVER: not at all) must let the place go first. */
static inline bool place_holds_up(const struct place *place, int64_t since, int64_t now)
{
	return line_compare(place->since, since) < 0 && now - place->since >= LINE_GRACE &&
	       !place_is_silent(place, now);
}

static inline bool line_may_have_places(const struct entry_ref *ref)
{
	return word_tag(atomic_load(&ref->entry->words[WORD_LINE])) == TAG_PLACE ||
	       array_blocks(ref, ARRAY_LINE);
}

static inline uint32_t line_bucket(const struct table *table, const struct shm_entry *entry)
{
	return index_of(&table->keys, entry) % LINE_BUCKETS;
}

/* What member_ring() takes to have this entry's line looked at. */
static inline uint64_t line_bit(const struct table *table, const struct shm_entry *entry)
{
	return UINT64_C(1) << line_bucket(table, entry);
}

/* The next place of a live member. When it returns false, see iter->result. */
bool line_next(struct array_iter *iter, struct place *out);

/* The first place that is not silent; its `since` is NEVER if there is none. */
int line_first(const struct table *table, const struct entry_ref *ref, int64_t *now,
               struct place *out);

void line_ring_first(const struct table *table, struct shm_entry *entry);

/*
 * Follows any swap that may let the first waiter go. Pairs with place_take(): a
 * waiter takes its place and then looks at the permits.
 */
static inline void line_ring(const struct table *table, struct shm_entry *entry)
{
	struct entry_ref ref = entry_read(entry);

	if (line_may_have_places(&ref))
		line_ring_first(table, entry);
}

#endif
