/* SPDX-License-Identifier: MIT */
/*
 * Reading a key's line, and ringing its members. It is an unordered array with a
 * place for each waiting member, and the place with the lowest rank is first. The
 * line is advice: a fault in it can cost order or time, but never the limit.
 */
#ifndef DOMLOCK_LINE_H
#define DOMLOCK_LINE_H

#include "permit/array.h"

struct place {
	int64_t rank;
	int64_t since;     /* when the first of its waiters came */
	int64_t silent_at; /* unless its keeper runs before then */
	uint32_t member;
	uint32_t waiting;
	uint32_t index; /* of its record */
};

struct line_iter {
	struct array_iter words;
	uint32_t next, end; /* of the records, if they are quicker to scan than the words */
};

/*
 * A rank is a time less a head start, so a waiter's age makes up for its priority.
 * Every member orders by it alone, or two would give way to each other.
 */
static inline int64_t line_rank(int64_t time, enum domlock_priority priority)
{
	return later(time - ((int)priority - DOMLOCK_PRIORITY_NORMAL) * LINE_HEAD_START, 1);
}

/* Its member has missed a heartbeat, so is taken to be stopped and is passed over. */
static inline bool place_is_silent(const struct place *place, int64_t now)
{
	return now >= place->silent_at;
}

/* A caller that is not in line may pass a place for a moment, which keeps short holds fast. */
static inline bool place_holds_up_newcomer(const struct place *place,
                                           enum domlock_priority priority, int64_t now)
{
	return place->rank <= line_rank(now, priority) && now - place->since >= LINE_GRACE &&
	       !place_is_silent(place, now);
}

static inline bool line_may_have_places(const struct entry_ref *ref)
{
	return word_tag(atomic_load(&ref->entry->words[WORD_LINE])) == TAG_PLACE ||
	       array_blocks(ref, ARRAY_LINE);
}

/* Which bit of shm_member.rung stands for this entry's line. */
static inline uint32_t line_bucket(const struct table *table, const struct shm_entry *entry)
{
	return index_of(&table->keys, entry) % LINE_BUCKETS;
}

struct line_iter line_begin(const struct table *table, const struct entry_ref *ref);

/* The next live member's place, of those up to `last_rank`. False: see iter->words.result. */
bool line_next(struct line_iter *iter, int64_t last_rank, struct place *out);

/*
 * Each finds some place that the caller must let go first, not always the very
 * first: 0, RETRY or -EUCLEAN, or -EAGAIN with *out set. See table_now_once() for `now`.
 */
int line_check_waiter(const struct table *table, const struct entry_ref *ref, int64_t rank,
                      int64_t *now, struct place *out);
int line_check_newcomer(const struct table *table, const struct entry_ref *ref,
                        enum domlock_priority priority, int64_t *now, struct place *out);

/* The rest of line_ring(). It rings no place that ranks before `from`, nor the member `except`. */
void line_ring_front(const struct table *table, struct shm_entry *entry, int64_t from,
                     uint32_t except);

/*
 * Follows any swap that may let the first waiter go. Pairs with place_stand(): a
 * waiter takes its place and then looks at the permits.
 */
static inline void line_ring(const struct table *table, struct shm_entry *entry)
{
	struct entry_ref ref = entry_read(entry);

	if (line_may_have_places(&ref))
		line_ring_front(table, entry, 0, MEMBERS_MAX);
}

#endif
