/* SPDX-License-Identifier: MIT */
/*
 * Members, and the two stages of their death.
 *
 * The kernel clears a member's life word as soon as its keeper thread dies, and
 * from then on its permits and places are anybody's. But its other threads may
 * run a moment longer, so what they might write to (its slot, its records, the
 * entries it has claimed) is reused only when its lock on the slot has gone,
 * which takes the end of its address space.
 */
#ifndef DOMLOCK_MEMBER_H
#define DOMLOCK_MEMBER_H

#include "sys/futex.h"
#include "table/table.h"

#define ALL_LINES UINT64_MAX

struct member_set {
	uint64_t bits[MEMBERS_MAX / 64];
};

static inline void member_set_add(struct member_set *set, uint32_t member)
{
	set->bits[member / 64] |= UINT64_C(1) << member % 64;
}

static inline bool member_set_has(const struct member_set *set, uint32_t member)
{
	return set->bits[member / 64] >> member % 64 & 1;
}

static inline enum member_phase member_phase(uint64_t state)
{
	return state & BITS(MEMBER_PHASE_BITS);
}

static inline bool member_is_alive(const struct table *table, uint32_t member)
{
	const struct shm_member *slot = &table->members[member];

	return member_phase(atomic_load(&slot->state)) == MEMBER_JOINED &&
	       (atomic_load(&slot->life) & ROBUST_TID) != 0;
}

/* Whoever owned something that was read before this call can write no more. */
static inline bool member_is_gone(const struct table *table, uint32_t member)
{
	enum member_phase phase = member_phase(atomic_load(&table->members[member].state));

	return phase == MEMBER_GONE || phase == MEMBER_VACANT;
}

static inline uint32_t members_end(const struct table *table)
{
	return mark_read(&table->header->members_mark, table->member_count);
}

/* The public id of a slot's occupant, and back: MEMBERS_MAX unless it is alive. */
uint64_t member_id(const struct table *table, uint32_t member);
uint32_t member_by_id(const struct table *table, uint64_t id);

/* False if the slot is vacant or changed hands meanwhile. */
bool member_read(const struct table *table, uint32_t member, struct domlock_member_info *out);

/*
 * Locks a slot and makes it table->me. Any former occupant is then gone, and
 * must be swept before member_join(). -EUSERS: all are taken. -EAGAIN: all are,
 * but one is changing hands.
 */
int member_reserve(struct table *table);

/* Once the life word is armed. */
void member_join(struct table *table, const char *label);
void member_leave(struct table *table);

/* If the member has died: passes on the kernel's one wake, and tells the watchers once. */
void member_mark_if_dead(struct table *table, uint32_t member);

/* Marks the member gone if its lock is. Returns its state word as it then stands. */
uint64_t member_mark_if_gone(struct table *table, uint32_t member);

/* After a sweep that began when the slot was in `state`. True if this call emptied it. */
bool member_vacate(struct table *table, uint32_t member, uint64_t state);

/* Wakes a member's keeper to look at some of its lines, or at none. */
void member_ring(const struct table *table, uint32_t member, uint64_t lines);
void member_ring_all(const struct table *table);

#endif
