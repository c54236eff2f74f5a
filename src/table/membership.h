/* SPDX-License-Identifier: MIT */
/*
 * Joining and leaving, and the two stages of a death.
 *
 * The kernel clears a member's life word as soon as its keeper thread dies. The
 * member is then dead, and its permits and places are anybody's. But its other
 * threads may run a moment longer, so what they might write to (its slot, its
 * records, the entries it has claimed) is reused only once it is gone: when its
 * lock on the slot has ended, which takes the end of its address space.
 */
#ifndef DOMLOCK_MEMBERSHIP_H
#define DOMLOCK_MEMBERSHIP_H

#include "table/member.h"

/*
 * Locks one of the first `slots` slots and makes it table->me. Any former occupant
 * is then gone, and must be swept before member_join(). -EUSERS: all are taken.
 * -EAGAIN: all are, but one is changing hands.
 */
int member_reserve(struct table *table, uint32_t slots);

/* Once the life word is armed. */
void member_join(struct table *table, const char *label);
void member_leave(struct table *table);

/* If the member has died: passes on the kernel's one wake, and tells the watchers once. */
void member_mark_if_dead(struct table *table, uint32_t member);

/* The same for every member. Says whether any of the dead have yet to be swept. */
bool members_mark_the_dead(struct table *table);

/* Marks the member gone if its lock is. Returns its state word as it then stands. */
uint64_t member_mark_if_gone(struct table *table, uint32_t member);

/* After a sweep that began when the slot was in `state`. True if this call emptied it. */
bool member_vacate(struct table *table, uint32_t member, uint64_t state);

#endif
