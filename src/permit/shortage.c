/* SPDX-License-Identifier: MIT */
#include "permit/shortage.h"

#include "table/member.h"

/* Only one, since all would search the pool for the same lease. */
static void ring_one_from(const struct table *table, uint64_t start)
{
	for (uint32_t i = 0, end = members_end(table); i < end; i++) {
		uint32_t member = (uint32_t)((start + i) % end);

		if (atomic_load(&table->members[member].wants_lease) &&
		    member_is_alive(table, member)) {
			member_ring(table, member, 0);
			return;
		}
	}
}

void shortage_end(const struct table *table, uint64_t word)
{
	/* Each shortage starts one slot further on, so every member has its turn. */
	if (shm_swap(&table->header->lease_shortage, word, word + 1))
		ring_one_from(table, word / 2);
}

void shortage_listen(const struct table *table, bool wants_lease)
{
	if (atomic_load(&table->me->wants_lease) == wants_lease)
		return;
	atomic_store(&table->me->wants_lease, wants_lease);
	/* The next takes what leases we left, or declares the shortage again. */
	if (!wants_lease)
		ring_one_from(table, table->self);
}
