/* SPDX-License-Identifier: MIT */
/*
 * Pools of records. There is no free list to break: one swap takes a record and
 * names its owner, so whatever a dead member took can be found by a scan.
 */
#ifndef DOMLOCK_POOL_H
#define DOMLOCK_POOL_H

#include "table/table.h"

/* A record, and its state word as last seen. */
struct record_ref {
	struct shm_record *shm;
	uint64_t state;
	uint32_t index;
};

static inline enum record_phase record_phase(uint64_t state)
{
	return state >> RECORD_PHASE_SHIFT & BITS(RECORD_GENERATION_SHIFT - RECORD_PHASE_SHIFT);
}

static inline uint32_t record_owner(uint64_t state)
{
	return state & BITS(RECORD_PHASE_SHIFT);
}

static inline uint64_t record_generation(uint64_t state)
{
	return state >> RECORD_GENERATION_SHIFT;
}

static inline uint64_t record_state(uint64_t generation, enum record_phase phase, uint32_t owner)
{
	return generation << RECORD_GENERATION_SHIFT | (uint64_t)phase << RECORD_PHASE_SHIFT |
	       owner;
}

static inline uint64_t record_with_phase(uint64_t state, enum record_phase phase)
{
	const uint64_t field = BITS(RECORD_GENERATION_SHIFT) - BITS(RECORD_PHASE_SHIFT);

	return (state & ~field) | (uint64_t)phase << RECORD_PHASE_SHIFT;
}

static inline struct record_ref pool_read(const struct pool *pool, uint32_t index)
{
	struct shm_record *shm = (void *)(pool->records + (size_t)index * pool->stride);

	return (struct record_ref){shm, atomic_load(&shm->state), index};
}

static inline uint32_t pool_end(const struct pool *pool)
{
	return mark_read(pool->mark, pool->count);
}

static inline bool pool_take_at(struct pool *pool, uint32_t index, uint32_t owner,
                                struct record_ref *out)
{
	struct record_ref record = pool_read(pool, index);
	uint64_t taken = record_state(record_generation(record.state) + 1, RECORD_BUSY, owner);

	if (record_phase(record.state) != RECORD_FREE)
		return false;
	mark_raise(pool->mark, index);
	*out = (struct record_ref){record.shm, taken, index};
	return shm_swap(&record.shm->state, record.state, taken);
}

/* Each takes a free record, as RECORD_BUSY. The first tries only the likeliest. */
static inline bool pool_take_last_freed(struct pool *pool, uint32_t owner, struct record_ref *out)
{
	return pool_take_at(pool, atomic_load_explicit(&pool->last_freed, memory_order_relaxed),
	                    owner, out);
}

bool pool_search_below(struct pool *pool, uint32_t end, uint32_t owner, struct record_ref *out);

static inline bool pool_search(struct pool *pool, uint32_t owner, struct record_ref *out)
{
	return pool_search_below(pool, pool->count, owner, out);
}

static inline void pool_note_free(struct pool *pool, uint32_t index)
{
	atomic_store_explicit(&pool->last_freed, index, memory_order_relaxed);
	if (index < atomic_load_explicit(&pool->lowest_free, memory_order_relaxed))
		atomic_store_explicit(&pool->lowest_free, index, memory_order_relaxed);
}

/* For the thread that has the record busy. */
static inline void pool_give_back(struct pool *pool, const struct record_ref *record)
{
	shm_put(&record->shm->state, record_with_phase(record->state, RECORD_FREE));
	pool_note_free(pool, record->index);
}

static inline void pool_set(struct record_ref *record)
{
	record->state = record_with_phase(record->state, RECORD_SET);
	shm_put(&record->shm->state, record->state);
}

/* For anyone else. False if the record has changed since it was read. */
bool pool_free(struct pool *pool, const struct record_ref *record);

uint32_t pool_used(const struct pool *pool);

#endif
