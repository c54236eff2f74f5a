/* SPDX-License-Identifier: MIT */
#include "permit/lease.h"

#include "permit/ring.h"
#include "table/events.h"
#include "table/membership.h"

#define DEADLINE_LATEST ((int64_t)BITS(64 - DEADLINE_TAG_BITS + DEADLINE_UNIT_SHIFT))
#define LONG_AGO (INT64_C(1) << DEADLINE_UNIT_SHIFT)

uint64_t deadline_make(uint64_t lease_state, int64_t now, int64_t ttl_ns)
{
	/* Rounded up, so that no permit expires early (G3). */
	int64_t time = earlier(deadline_after(now + (int64_t)BITS(DEADLINE_UNIT_SHIFT), ttl_ns),
	                       DEADLINE_LATEST);

	return (uint64_t)time >> DEADLINE_UNIT_SHIFT << DEADLINE_TAG_BITS |
	       (record_generation(lease_state) & BITS(DEADLINE_TAG_BITS));
}

int lease_judge(const struct table *table, const shm_word *word, uint64_t value, int64_t *now,
                struct holder *out)
{
	int result = word_follow(table, &table->leases, word, value, &out->lease);

	if (result)
		return result;
	out->since = lease_since(&out->lease);
	out->deadline = atomic_load(&lease_of(&out->lease)->deadline);
	if (!member_is_alive(table, record_owner(out->lease.state)))
		out->ending = DOMLOCK_DIED;
	else if (out->deadline && deadline_time(out->deadline) <= table_now_once(table, now))
		out->ending = DOMLOCK_EXPIRED;
	else
		out->ending = DOMLOCK_RELEASED;
	/* While the word names the lease, neither it nor its member's slot is reused. */
	return atomic_load(word) == value ? 0 : RETRY;
}

void announce(struct table *table, enum domlock_event_type type, const struct name *name,
              const struct domlock_member_info *who, uint64_t number)
{
	events_emit(table, &(struct event){.type = type,
	                                   .who = who,
	                                   .number = number,
	                                   .kind = shape_kind(name->shape),
	                                   .name = name->words,
	                                   .name_length = name_known_length(name),
	                                   .full_length = name_length(name)});
}

bool lease_end(struct table *table, shm_word *word, const struct holder *holder)
{
	static const enum domlock_event_type types[] = {
		[DOMLOCK_DIED] = DOMLOCK_EVENT_RECLAIMED,
		[DOMLOCK_EXPIRED] = DOMLOCK_EVENT_EXPIRED,
		[DOMLOCK_REVOKED] = DOMLOCK_EVENT_REVOKED,
	};
	const struct record_ref *lease = &holder->lease;
	struct shm_entry *entry = record_entry(table, lease);
	uint32_t owner = record_owner(lease->state);
	struct domlock_member_info who;
	struct name name;

	/* Both are good if the commit succeeds, and may be recycled right after it. */
	member_read(table, owner, &who);
	name_read(table, entry, &name);

	if (holder->ending == DOMLOCK_DIED)
		member_mark_if_dead(table, owner);
	/*
	 * Pairs with the swap in permit_renew(): one of the two wins the deadline.
	 * Dying after it leaves a late lease, which the next finder ends.
	 */
	if (holder->ending == DOMLOCK_EXPIRED &&
	    !shm_swap(&lease_of(lease)->deadline, holder->deadline,
	              deadline_make(lease->state, LONG_AGO, 0)))
		return false;
	/* Commit. Pairs with the swap in permit_release(). */
	if (!shm_swap(word, word_of_record(TAG_LEASE, lease),
	              word_of_time(table_now(table), holder->ending)))
		return false;

	table_count(table, COUNT_ENDED + holder->ending);
	shortage_relieve(table); /* after the count, which tells a waiter to sweep */
	line_ring(table, entry);
	announce(table, types[holder->ending], &name, &who, 0);
	return true;
}

int lease_end_if_lost(struct table *table, const struct record_ref *lease,
                      enum domlock_ending otherwise)
{
	shm_word *word = record_word(table, lease);
	uint64_t value = word_of_record(TAG_LEASE, lease);

	while (atomic_load(word) == value) {
		struct holder holder;
		int64_t now = 0;
		int result = lease_judge(table, word, value, &now, &holder);

		if (result < 0)
			return result;
		if (result == RETRY)
			continue;
		if (holder.ending == DOMLOCK_RELEASED)
			holder.ending = otherwise;
		if (holder.ending == DOMLOCK_RELEASED)
			break;
		if (lease_end(table, word, &holder))
			return true;
	}
	return false;
}
