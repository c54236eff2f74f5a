/* SPDX-License-Identifier: MIT */
#include "table/member.h"

static uint64_t id_of(uint64_t state, uint32_t member)
{
	return state >> MEMBER_PHASE_BITS << ID_INDEX_BITS | member;
}

uint64_t member_id(const struct table *table, uint32_t member)
{
	return id_of(atomic_load(&table->members[member].state), member);
}

uint32_t member_by_id(const struct table *table, uint64_t id)
{
	uint32_t member = id & BITS(ID_INDEX_BITS);

	return member < table->member_count && member_is_alive(table, member) &&
	                       member_id(table, member) == id
	               ? member
	               : MEMBERS_MAX;
}

bool member_read(const struct table *table, uint32_t member, struct domlock_member_info *out)
{
	const struct shm_member *slot = &table->members[member];
	uint64_t before = atomic_load(&slot->state);

	out->id = id_of(before, member);
	out->pid = (uint32_t)atomic_load(&slot->pid);
	out->started_unix_ns = (int64_t)atomic_load(&slot->started_unix_ns);
	out->is_self = member == table->self;
	shm_read(out->label, slot->label, sizeof(out->label));
	out->label[DOMLOCK_LABEL_MAX] = '\0';

	uint64_t after = atomic_load(&slot->state);

	return member_phase(before) != MEMBER_VACANT && member_phase(after) != MEMBER_VACANT &&
	       id_of(after, member) == out->id;
}

bool member_ring(const struct table *table, uint32_t member, uint64_t lines)
{
	struct shm_member *slot = &table->members[member];

	if (lines) {
		/* Pairs with the exchange in queues_take_rings(), which precedes its look. */
		if ((atomic_load(&slot->rung) & lines) == lines)
			return false;
		atomic_fetch_or(&slot->rung, lines);
	}
	/* Dying here loses only the wake; a keeper with waiters also runs on a timer (G5). */
	atomic_fetch_add(&slot->bell, 1);
	return futex_wake_all(&slot->bell);
}

void member_ring_all(const struct table *table)
{
	for (uint32_t member = 0; member < members_end(table); member++)
		if (member_is_alive(table, member))
			member_ring(table, member, ALL_LINES);
}
