/* SPDX-License-Identifier: MIT */
/*
 * Reading a key's line. It is an unordered array with a
 * place for each waiting member, and the place with the lowest rank is first. The
 * line is advice: a fault in it can cost order or time, but never the limit.
 */
#ifndef DOMLOCK_LINE_H
#define DOMLOCK_LINE_H

#include "permit/array.h"

struct place {
	int64_t rank;
	int64_t since;     /* when the first of its waiters came */
	int64_t heartbeat; /* its member's */
	uint32_t member;
	uint32_t waiting;
	uint32_t index; /* of its record */
};

struct line_iter {
	struct array_iter words;
	int64_t first_rank; /* those before it are left out; the caller may raise it */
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

/* When it falls silent, unless its keeper runs before then. */
static inline int64_t place_silent_at(const struct place *place)
{
	return place->heartbeat + LINE_SILENCE;
}

/* Its member has missed a heartbeat, so is taken to be stopped and is passed over. */
static inline bool place_is_silent(const struct place *place, int64_t now)
{
	return now >= place_silent_at(place);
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

static inline struct shm_place *place_of(const struct record_ref *place)
{
	return (struct shm_place *)(void *)place->shm;
}

/* When the first of its waiters came, unless its member is of the first edition. */
static inline int64_t place_since(const struct shm_place *place, int64_t rank)
{
	return rank + LINE_HEAD_START - (atomic_load(&place->notes) >> LAG_SHIFT) * LAG_UNIT;
}

struct line_iter line_begin(const struct table *table, const struct entry_ref *ref);

/* The next live member's place, of those up to `last_rank`. False: see iter->words.result. */
bool line_next(struct line_iter *iter, int64_t last_rank, struct place *out);

/*
 * The place with the lowest rank, found by following only its word: the words of a long line are
 * scattered over many pages. False tells nothing, and leaves the search to line_next().
 */
bool line_first_quickly(struct line_iter iter, struct place *out);

/*
 * Each finds some place that the caller must let go first, not always the very
 * first: 0, RETRY or -EUCLEAN, or -EAGAIN with *out set. See table_now_once() for `now`.
 */
int line_check_waiter(const struct table *table, const struct entry_ref *ref, int64_t rank,
                      int64_t *now, struct place *out);
int line_check_newcomer(const struct table *table, const struct entry_ref *ref,
                        enum domlock_priority priority, int64_t *now, struct place *out);

/*
 * Whether any newcomer may pass all who wait, as the records alone show. False tells nothing, and
 * leaves the matter to line_check_newcomer().
 */
bool line_is_within_grace(const struct table *table, struct entry_ref ref);

/* Whether a running member of the first edition has several waiters there. It only samples. */
bool line_has_first_edition_backlog(const struct table *table, const struct entry_ref *ref,
                                    int64_t now);

/*
 * Whether its members may doze. Thousands of heartbeats would take all of a machine,
 * but a table of the default size never has so many.
 */
bool line_is_crowded(const struct table *table, const struct entry_ref *ref);

/* Whether so many running members are ahead of this rank that a place there may doze. */
bool line_is_far_back(const struct table *table, const struct entry_ref *ref, int64_t rank,
                      int64_t now);

#endif
