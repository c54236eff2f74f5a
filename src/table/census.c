/* SPDX-License-Identifier: MIT */
#include "table/census.h"

#include "table/member.h"
#include "table/pool.h"

static uint64_t losses_seen_by(const struct shm_member *slot)
{
	return atomic_load(&slot->counters[COUNT_ENDED + DOMLOCK_DIED]) +
	       atomic_load(&slot->counters[COUNT_ENDED + DOMLOCK_EXPIRED]) +
	       atomic_load(&slot->counters[COUNT_ENDED + DOMLOCK_REVOKED]);
}

/* Every occupant so far that is neither alive nor known to have left. */
static uint64_t deaths_in(const struct shm_member *slot)
{
	uint64_t state = atomic_load(&slot->state);
	bool is_alive =
		member_phase(state) == MEMBER_JOINED && atomic_load(&slot->life) & ROBUST_TID;

	return (state >> MEMBER_PHASE_BITS) - is_alive - atomic_load(&slot->departures);
}

struct census census_take(const struct table *table)
{
	struct census census = {0};

	for (uint32_t member = 0, end = members_end(table); member < end; member++) {
		/* Weighted, or a slot that is one short as its member leaves could hide a death. */
		census.deaths += deaths_in(&table->members[member]) * (MEMBERS_MAX + member);
		census.losses += losses_seen_by(&table->members[member]);
	}
	return census;
}

static void find_owners_of_places(const struct table *table, struct member_set *out)
{
	*out = (struct member_set){0};
	for (uint32_t index = 0, end = pool_end(&table->places); index < end; index++) {
		uint64_t state = pool_read(&table->places, index).state;

		if (record_phase(state) != RECORD_FREE)
			member_set_add(out, record_owner(state) % MEMBERS_MAX);
	}
}

struct silences census_silences(const struct table *table, int64_t now)
{
	struct silences silences = {.next = NEVER};
	struct member_set owners;

	for (uint32_t member = 0, end = members_end(table); member < end; member++) {
		if (member == table->self || !member_is_alive(table, member))
			continue;
		/* The first edition also has a heartbeat while it is idle, and a slow one. */
		if (member_is_first_edition(table, member)) {
			if (!silences.has_first_edition)
				find_owners_of_places(table, &owners);
			silences.has_first_edition = true;
			if (member_set_next(&owners, member) != member)
				continue;
		}

		int64_t heartbeat = member_heartbeat(table, member);

		if (heartbeat + LINE_SILENCE <= now)
			silences.fingerprint += (uint64_t)heartbeat;
		else
			silences.next = earlier(silences.next, heartbeat + LINE_SILENCE);
	}
	return silences;
}
