/* SPDX-License-Identifier: MIT */
#include "permit/shortage.h"

#include "table/member.h"

/* A member of the first edition leaves the word as the slot's last occupant had it. */
static bool wants_lease(const struct table *table, uint32_t member)
{
	return atomic_load(&table->members[member].wants_lease) && member_is_alive(table, member) &&
	       !member_is_first_edition(table, member);
}

/* Only one, or all would search for the same lease. One that is stopped does not wake. */
static void wake_the_next(const struct table *table)
{
	uint64_t start = atomic_load(&table->header->lease_turn);

	for (uint32_t i = 0, end = members_end(table); i < end; i++) {
		uint32_t member = (uint32_t)((start + i) % end);

		if (wants_lease(table, member) && member_ring(table, member, 0)) {
			atomic_store(&table->header->lease_turn, member + 1);
			return;
		}
	}
}

void shortage_end(const struct table *table, uint64_t word)
{
	if (shm_swap(&table->header->lease_shortage, word, word + 1))
		wake_the_next(table);
}

void shortage_listen(const struct table *table, bool is_wanted)
{
	bool was_wanted = atomic_load(&table->me->wants_lease);

	if (is_wanted != was_wanted)
		atomic_store(&table->me->wants_lease, is_wanted);
	if (is_wanted && !shortage_may_have_waiters(table))
		atomic_store(&table->header->is_lease_wanted, true);
	/* The next takes what leases we left, or declares the shortage again. */
	if (was_wanted && !is_wanted)
		wake_the_next(table);
}

bool shortage_has_waiters(const struct table *table)
{
	if (!shortage_may_have_waiters(table))
		return false;

	int64_t now = table_now(table);

	for (uint32_t member = 0, end = members_end(table); member < end; member++)
		if (wants_lease(table, member) &&
		    now < member_heartbeat(table, member) + LINE_SILENCE)
			return true;
	/* A member that has only just begun to wait sets it again when it next runs. */
	atomic_store(&table->header->is_lease_wanted, false);
	return false;
}
