/* SPDX-License-Identifier: MIT */
#include "table/pool.h"

/* Low records are preferred, which keeps the mark down and the scans short. */
bool pool_search_below(struct pool *pool, uint32_t end, uint32_t owner, struct record_ref *out)
{
	uint32_t index = atomic_load_explicit(&pool->last_freed, memory_order_relaxed);

	if (index < end && pool_take_at(pool, index, owner, out))
		return true;
	index = atomic_load_explicit(&pool->lowest_free, memory_order_relaxed);
	for (uint32_t tried = 0; tried < end; tried++, index++) {
		if (index >= end)
			index = 0;
		if (pool_take_at(pool, index, owner, out)) {
			atomic_store_explicit(&pool->lowest_free, index, memory_order_relaxed);
			return true;
		}
	}
	return false;
}

bool pool_free(struct pool *pool, const struct record_ref *record)
{
	if (!shm_swap(&record->shm->state, record->state,
	              record_with_phase(record->state, RECORD_FREE)))
		return false;
	pool_note_free(pool, record->index);
	return true;
}

uint32_t pool_used(const struct pool *pool)
{
	uint32_t used = 0;

	for (uint32_t index = 0, end = pool_end(pool); index < end; index++)
		used += record_phase(pool_read(pool, index).state) != RECORD_FREE;
	return used;
}
