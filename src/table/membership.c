/* SPDX-License-Identifier: MIT */
#include "table/membership.h"

#include "table/events.h"

#include <string.h>
#include <unistd.h>

static uint64_t with_phase(uint64_t state, enum member_phase phase)
{
	return (state & ~BITS(MEMBER_PHASE_BITS)) | phase;
}

/* Ends the JOINED phase, which only one caller can, and announces it. */
static void depart(struct table *table, uint32_t member, uint64_t state, enum member_phase phase,
                   enum domlock_event_type type)
{
	struct domlock_member_info who;

	if (member_phase(state) == MEMBER_JOINED && member_read(table, member, &who) &&
	    shm_swap(&table->members[member].state, state, with_phase(state, phase)))
		events_emit(table, &(struct event){.type = type, .who = &who});
}

void member_mark_if_dead(struct table *table, uint32_t member)
{
	struct shm_member *slot = &table->members[member];
	uint64_t state = atomic_load(&slot->state);
	uint32_t life = atomic_load(&slot->life);

	if (life & ROBUST_TID)
		return;
	/* Wake first: if we die between the two, the next to notice wakes them again. */
	if (life & ROBUST_WAITERS) {
		futex_wake_all(&slot->life);
		atomic_compare_exchange_strong(&slot->life, &life, 0);
	}
	depart(table, member, state, MEMBER_DEAD, DOMLOCK_EVENT_DIED);
}

bool members_mark_the_dead(struct table *table)
{
	bool has_unswept = false;

	for (uint32_t member = 0; member < members_end(table); member++) {
		member_mark_if_dead(table, member);

		enum member_phase phase = member_phase(atomic_load(&table->members[member].state));

		has_unswept |= phase == MEMBER_DEAD || phase == MEMBER_GONE;
	}
	return has_unswept;
}

/* For an occupant whose lock was seen to be gone after `state` was read. */
static void mark_gone(struct table *table, uint32_t member, uint64_t state)
{
	member_mark_if_dead(table, member);
	/* Still JOINED: the table is a copy, and its members never had a keeper here. */
	depart(table, member, state, MEMBER_DEAD, DOMLOCK_EVENT_DIED);
	shm_swap(&table->members[member].state, with_phase(state, MEMBER_DEAD),
	         with_phase(state, MEMBER_GONE));
}

uint64_t member_mark_if_gone(struct table *table, uint32_t member)
{
	shm_word *word = &table->members[member].state;
	uint64_t state = atomic_load(word);
	enum member_phase phase = member_phase(state);

	/* Our own lock does not show. */
	if (member != table->self && (phase == MEMBER_JOINED || phase == MEMBER_DEAD)) {
		if (file_is_locked(&table->file, LOCK_MEMBERS + (off_t)member, 1))
			member_mark_if_dead(table, member);
		else
			mark_gone(table, member, state);
	}
	return atomic_load(word);
}

bool member_vacate(struct table *table, uint32_t member, uint64_t state)
{
	return member_phase(state) == MEMBER_GONE &&
	       shm_swap(&table->members[member].state, state, with_phase(state, MEMBER_VACANT));
}

int member_reserve(struct table *table, uint32_t slots)
{
	/* With no lock anywhere, members that look alive came with a copy of the table. */
	bool is_deserted = !file_is_locked(&table->file, LOCK_MEMBERS, table->member_count);
	int error = -EUSERS;

	for (uint32_t member = 0; is_deserted && member < members_end(table); member++)
		member_mark_if_gone(table, member);

	for (uint32_t member = 0; member < slots; member++) {
		if (member_is_alive(table, member))
			continue;
		/* Before locking: if we stopped after that, nobody could see that the lock had
		 * gone. */
		member_mark_if_gone(table, member);
		if (!file_try_lock(&table->file, LOCK_MEMBERS + (off_t)member, 1)) {
			error = -EAGAIN;
			continue;
		}
		mark_raise(&table->header->members_mark, member);
		table->self = member;
		table->me = &table->members[member];
		mark_gone(table, member, atomic_load(&table->me->state));
		return 0;
	}
	return error;
}

void member_join(struct table *table, const char *label)
{
	struct shm_member *me = table->me;
	uint64_t state = atomic_load(&me->state) + (1 << MEMBER_PHASE_BITS);
	char padded[DOMLOCK_LABEL_MAX + 1] = {0};

	memcpy(padded, label, strnlen(label, DOMLOCK_LABEL_MAX));
	shm_write(me->label, padded, sizeof(padded));
	shm_put(&me->pid, (uint64_t)getpid());
	shm_put(&me->started_unix_ns, (uint64_t)clock_read(CLOCK_REALTIME));
	shm_put(&me->watching, 0);
	shm_put(&me->claims, 0);
	shm_put(&me->wants_lease, 0);
	shm_put(&me->heartbeat, 0);
	/* Commit. Dying before it leaves a vacant slot that owns nothing. */
	atomic_store(&me->state, with_phase(state, MEMBER_JOINED));
	/* After it, or the next occupant could get this serial and seem to be of our edition. */
	atomic_store(&me->edition, state >> MEMBER_PHASE_BITS << EDITION_BITS | EDITION_TURNS);
	atomic_store(&table->has_joined, true);
	events_emit(table, &(struct event){.type = DOMLOCK_EVENT_JOINED});
}

void member_leave(struct table *table)
{
	atomic_store(&table->has_joined, false);
	/* We owe nobody a ring by now, so dying after this is as good as leaving. */
	atomic_fetch_add(&table->me->departures, 1);
	depart(table, table->self, atomic_load(&table->me->state), MEMBER_GONE, DOMLOCK_EVENT_LEFT);
}
