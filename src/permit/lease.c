/* SPDX-License-Identifier: MIT */
#include "permit/lease.h"

#include "permit/ring.h"
#include "permit/tie.h"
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

/* Whether a tied lease's lead is named, and then its deadline. If not, that is only a guess. */
NOINLINE static bool read_lead(const struct table *table, const struct record_ref *lease,
                               uint64_t *out_deadline)
{
	struct record_ref lead;

	if (!tie_find_lead(table, lease, &lead))
		return false;
	*out_deadline = atomic_load(&lease_of(&lead)->deadline);
	return lease_is_named(table, &lead);
}

int lease_judge(const struct table *table, const shm_word *word, uint64_t value, int64_t *now,
                struct holder *out)
{
	int result = word_follow(table, &table->leases, word, value, &out->lease);

	if (result)
		return result;
	out->since = lease_since(&out->lease);
	out->deadline = atomic_load(&lease_of(&out->lease)->deadline);
	out->is_tied = lease_has_flag(&out->lease, LEASE_IS_TIED);

	bool has_lead = !out->is_tied || read_lead(table, &out->lease, &out->deadline);

	if (!member_is_alive(table, record_owner(out->lease.state)))
		out->ending = DOMLOCK_DIED;
	else if (out->deadline && deadline_time(out->deadline) <= table_now_once(table, now))
		out->ending = DOMLOCK_EXPIRED;
	else
		out->ending = has_lead ? DOMLOCK_RELEASED : DOMLOCK_REVOKED;

	bool is_at_home =
		out->ending == DOMLOCK_RELEASED || record_word(table, &out->lease) == word;

	/* While the word names the lease, neither it nor its member's slot is reused. */
	if (atomic_load(word) != value)
		return RETRY;
	/* lease_end() would look for it in another word, and its caller would try for ever. */
	return is_at_home ? 0 : table_damaged(table, "a lease is in another key's word");
}

void announce(struct table *table, enum domlock_event_type type, const struct name *name,
              const struct domlock_member_info *who, uint64_t number)
{
	events_emit(table, &(struct event){.type = type,
	                                   .who = who,
	                                   .number = number,
	                                   .kind = shape_key_kind(name->shape),
	                                   .name = name->words,
	                                   .name_length = name_known_length(name),
	                                   .full_length = name_length(name)});
}

/* Frees one lease's word. Its permit is counted with the lead, or with a lease that is alone. */
static bool end_one(struct table *table, const struct record_ref *lease, enum domlock_ending ending,
                    bool is_counted)
{
	static const enum domlock_event_type types[] = {
		[DOMLOCK_DIED] = DOMLOCK_EVENT_RECLAIMED,
		[DOMLOCK_EXPIRED] = DOMLOCK_EVENT_EXPIRED,
		[DOMLOCK_REVOKED] = DOMLOCK_EVENT_REVOKED,
	};
	struct shm_entry *entry = record_entry(table, lease);
	struct domlock_member_info who;
	struct name name;

	/* Both are good if the commit succeeds, and may be recycled right after it. */
	member_read(table, record_owner(lease->state) % table->member_count, &who);
	name_read(table, entry, &name);

	/* Commit. Pairs with the swap in permit_release(). */
	if (!shm_swap(record_word(table, lease), word_of_record(TAG_LEASE, lease),
	              word_of_time(table_now(table), ending)))
		return false;

	if (is_counted)
		table_count(table, COUNT_ENDED + ending);
	shortage_relieve(table); /* after the count, which tells a waiter to sweep */
	line_ring(table, entry);
	announce(table, types[ending], &name, &who, 0);
	return true;
}

/* Ends the lease that has the permit's deadline. */
static bool end_lead(struct table *table, const struct record_ref *lead,
                     const struct holder *holder)
{
	/*
	 * Pairs with the swap in permit_renew(): one of the two wins the deadline.
	 * Dying after it leaves a late lease, which the next finder ends.
	 */
	if (holder->ending == DOMLOCK_EXPIRED &&
	    !shm_swap(&lease_of(lead)->deadline, holder->deadline,
	              deadline_make(lead->state, LONG_AGO, 0)))
		return false;
	return end_one(table, lead, holder->ending, true);
}

/* Dying after the lead leaves leases that no longer stand, for whoever finds them. */
static bool end_tied(struct table *table, const struct holder *holder)
{
	struct record_ref lead;
	struct tied tied;

	/* The tie was this lease's only if that is still named: its record may have been reused. */
	if (!tie_find_lead(table, &holder->lease, &lead) ||
	    !lease_is_named(table, &holder->lease) || !lease_is_named(table, &lead))
		return end_one(table, &holder->lease, holder->ending, false);
	/* Now, since a sweep may free the lead once it has ended. */
	ties_gather(table, &lead, &tied);
	if (!end_lead(table, &lead, holder))
		return false;
	for (size_t i = 1; i < tied.count; i++)
		end_one(table, &tied.leases[i], holder->ending, false);
	return true;
}

bool lease_end(struct table *table, const struct holder *holder)
{
	if (holder->ending == DOMLOCK_DIED)
		member_mark_if_dead(table, record_owner(holder->lease.state));
	return holder->is_tied ? end_tied(table, holder) : end_lead(table, &holder->lease, holder);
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
		if (lease_end(table, &holder))
			return true;
	}
	return false;
}
