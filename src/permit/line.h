/* SPDX-License-Identifier: MIT */
/*
 * Reading a key's line. It is an unordered row with a place for each waiting
 * member, and the earliest place is first. The line is advice: a fault in it
 * can cost order or time, but never the limit.
 */
#ifndef DOMLOCK_LINE_H
#define DOMLOCK_LINE_H

#include "permit/array.h"

/* Newcomers may overtake a waiter for this long. */
#define LINE_GRACE MILLISECOND
/* A keeper with waiters runs at least this often, and is passed over when it has not. */
#define LINE_HEARTBEAT (60 * MILLISECOND)
#define LINE_SILENCE (90 * MILLISECOND)

#define LINE_BUCKETS 64 /* the bits of shm_member.rung */

struct place {
	int64_t since;
	int64_t silent_at; /* unless its keeper runs before then */
	uint32_t member;
	uint32_t waiting;
};

static inline bool line_may_have_places(const struct entry_ref *ref)
{
	return word_tag(atomic_load(&ref->entry->words[WORD_LINE])) == TAG_PLACE ||
	       array_blocks(ref, ARRAY_LINE);
}

static inline uint32_t line_bucket(const struct table *table, const struct shm_entry *entry)
{
	return index_of(&table->keys, entry) % LINE_BUCKETS;
}

/* The next place of a live member. When it returns false, see walk->result. */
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
