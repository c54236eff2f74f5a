/* SPDX-License-Identifier: MIT */
#include "table/census.h"

#include "table/member.h"

static uint64_t losses_seen_by(const struct shm_member *slot)
{
	return atomic_load(&slot->counters[COUNT_ENDED + DOMLOCK_DIED]) +
	       atomic_load(&slot->counters[COUNT_ENDED + DOMLOCK_EXPIRED]) +
	       atomic_load(&slot->counters[COUNT_ENDED + DOMLOCK_REVOKED]);
}

static void note_heartbeat(struct census *census, int64_t heartbeat, int64_t now)
{
	if (heartbeat + LINE_SILENCE <= now)
		census->silences += (uint64_t)heartbeat;
	else
		census->next_silence = earlier(census->next_silence, heartbeat + LINE_SILENCE);
}

struct census census_take(const struct table *table, int64_t now)
{
	struct census census = {.next_silence = NEVER};

	for (uint32_t member = 0, end = members_end(table); member < end; member++) {
		const struct shm_member *slot = &table->members[member];
		bool is_alive = member_is_alive(table, member);
		uint64_t deaths = member_serial(slot) - atomic_load(&slot->departures) - is_alive;

		/* A slot is one short while its member leaves, which must not hide another's death.
		 */
		census.deaths += deaths * (MEMBERS_MAX + member);
		census.losses += losses_seen_by(slot);
		if (is_alive && member != table->self) {
			census.has_first_edition |= member_is_first_edition(table, member);
			note_heartbeat(&census, member_heartbeat(table, member), now);
		}
	}
	return census;
}
