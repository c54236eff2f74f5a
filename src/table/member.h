/* SPDX-License-Identifier: MIT */
/* Looking at the members' slots, and ringing their bells. membership.h changes their phases. */
#ifndef DOMLOCK_MEMBER_H
#define DOMLOCK_MEMBER_H

#include "sys/futex.h"
#include "table/table.h"

#define ALL_LINES UINT64_MAX

enum { MEMBER_SET_WORDS = MEMBERS_MAX / 64 };

struct member_set {
	uint32_t words; /* the rest are zero; in most tables the first is the only one in use */
	uint64_t bits[MEMBER_SET_WORDS];
};

static inline void member_set_add(struct member_set *set, uint32_t member)
{
	set->bits[member / 64] |= UINT64_C(1) << member % 64;
	if (member / 64 >= set->words)
		set->words = member / 64 + 1;
}

static inline void member_set_remove(struct member_set *set, uint32_t member)
{
	set->bits[member / 64] &= ~(UINT64_C(1) << member % 64);
}

/* The first of the set from `member` on, or MEMBERS_MAX. */
static inline uint32_t member_set_next(const struct member_set *set, uint32_t member)
{
	for (; member / 64 < set->words; member = (member / 64 + 1) * 64) {
		uint64_t rest = set->bits[member / 64] >> member % 64;

		if (rest)
			return member + (uint32_t)__builtin_ctzll(rest);
	}
	return MEMBERS_MAX;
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

static inline uint64_t member_serial(const struct shm_member *slot)
{
	return atomic_load(&slot->state) >> MEMBER_PHASE_BITS;
}

static inline bool member_is_first_edition(const struct table *table, uint32_t member)
{
	const struct shm_member *slot = &table->members[member];

	return atomic_load(&slot->edition) >> EDITION_BITS != member_serial(slot);
}

/* 0 if it keeps none. */
static inline int64_t member_heartbeat(const struct table *table, uint32_t member)
{
	return (int64_t)(atomic_load(&table->members[member].heartbeat) & BITS(TAG_SHIFT));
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

/* How many members the table was made for. */
static inline uint32_t members_max(const struct table *table)
{
	return table->member_count - table->constants.spare_members;
}

/* The public id of a slot's occupant, and back: MEMBERS_MAX unless it is alive. */
uint64_t member_id(const struct table *table, uint32_t member);
uint32_t member_by_id(const struct table *table, uint64_t id);

/* False if the slot is vacant or changed hands meanwhile. */
bool member_read(const struct table *table, uint32_t member, struct domlock_member_info *out);

/* Wakes a member's keeper to look at some of its lines, or at none. True if it was asleep. */
bool member_ring(const struct table *table, uint32_t member, uint64_t lines);
void member_ring_all(const struct table *table);

#endif
