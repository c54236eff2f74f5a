/* SPDX-License-Identifier: MIT */
#include "permit/permit.h"

#include "permit/lease.h"
#include "permit/line.h"
#include "permit/pacing.h"
#include "permit/tally.h"

static inline bool find_own(const struct table *table, domlock_permit permit, struct slot *out)
{
	uint64_t value = permit_of_word(table, permit);

	return word_tag(value) == TAG_LEASE && word_record(&table->leases, value, out) &&
	       out->state == record_state(word_generation(value), RECORD_SET, table->self);
}

/* An expiry that nobody has noticed yet counts too. */
static bool still_stands(struct table *table, struct slot slot)
{
	if (atomic_load(&lease_of(&slot)->deadline))
		lease_settle(table, &slot, DOMLOCK_RELEASED);
	return lease_is_named(table, &slot);
}

/* Where the rules now file a lease's key. */
struct move {
	struct key spelt; /* room for the key, if its entry spells it out */
	const struct key *key;
	struct policy policy;
};

/* Whether that is another entry than the lease's. Good if the lease is named afterwards. */
static bool key_has_moved(struct limiter *limiter, const struct slot *lease, struct move *out)
{
	const struct table *table = &limiter->table;

	if (!rules_have_had_groups(table) || !lease_predates(lease, rules_generation(table)))
		return false;

	bool is_spelt = key_read(table, record_entry(table, lease), &out->spelt);

	if (out->spelt.kind == DOMLOCK_GROUP)
		out->key = held_keys_find(&limiter->held_keys, lease);
	else
		out->key = is_spelt ? &out->spelt : NULL;
	return out->key && policy_get(limiter, out->key, &out->policy) == 0 &&
	       !name_equals(out->policy.name, &out->spelt.name);
}

static void ring_by_name(const struct table *table, const struct name *name)
{
	struct spot spot;

	if (index_find(&table->keys, name, &spot))
		line_ring(table, spot.entry);
}

/* -ESTALE if the permit was not held. After any other error it is free, but nothing is paused. */
ASIDE static int free_word_in_full(struct limiter *limiter, struct slot slot,
                                   struct parting parting, bool may_have_gap)
{
	struct table *table = &limiter->table;
	uint64_t mine = word_of_record(TAG_LEASE, &slot);
	shm_word *word = record_word(table, &slot);
	struct move move;
	bool has_moved = key_has_moved(limiter, &slot, &move);
	int error = 0;

	if (!still_stands(table, slot))
		return -ESTALE;
	if (parting.pause_ns && has_moved)
		error = pacing_pause(limiter, move.key, parting.pause_ns);
	else if (parting.pause_ns && !pacing_pause_held(table, &slot, parting.pause_ns))
		return -ESTALE;

	if (may_have_gap || parting.ending != DOMLOCK_RELEASED
	            ? !shm_swap(word, mine, word_of_time(table_now(table), parting.ending))
	            : !word_clear(table, word, mine))
		return -ESTALE;
	if (has_moved) {
		ring_by_name(table, move.policy.name);
		ring_by_name(table, &move.key->name);
	}
	return error;
}

/* Commit. The precise clock is read only if some reader may want the time. */
static int free_word(struct limiter *limiter, struct slot slot, struct parting parting)
{
	const struct table *table = &limiter->table;
	const struct shm_lease *lease = lease_of(&slot);
	bool may_have_gap =
		atomic_load(&lease->terms) != terms_make(rules_generation(table), false);

	if (may_have_gap || atomic_load(&lease->deadline) || parting.pause_ns || parting.ending)
		return free_word_in_full(limiter, slot, parting, may_have_gap);
	return word_clear(table, record_word(table, &slot), word_of_record(TAG_LEASE, &slot))
	               ? 0
	               : -ESTALE;
}

HOT int permit_release(struct limiter *limiter, domlock_permit permit, struct parting parting)
{
	struct table *table = &limiter->table;
	struct slot slot;

	/* Of two threads that release one permit, this lets one through. */
	if (!find_own(table, permit, &slot) ||
	    !shm_swap(&slot.record->state, slot.state, record_with_phase(slot.state, RECORD_BUSY)))
		return -ESTALE;

	int error = free_word(limiter, slot, parting);

	if (error == -ESTALE) {
		pool_give_back(&table->leases, &slot);
		return error;
	}
	/* Dying here loses only the wake; waiters look again on a timer (G5). */
	line_ring(table, record_entry(table, &slot));

	int64_t held_ns = table_coarse_now(table) - lease_since(&slot);

	if (held_ns)
		tally_time(table, COUNT_HOLDS, held_ns);
	else
		tally_own(&lease_of(&slot)->instant_releases);
	pool_give_back(&table->leases, &slot);
	return error;
}

void permit_release_all(struct limiter *limiter)
{
	const struct table *table = &limiter->table;

	for (uint32_t index = 0, end = pool_end(&table->leases); index < end; index++) {
		struct slot slot = pool_read(&table->leases, index);

		if (record_owner(slot.state) == table->self)
			permit_release(limiter,
			               permit_of_word(table, word_of_record(TAG_LEASE, &slot)),
			               (struct parting){0});
	}
}

/* The lease's deadline word, read while the permit was held. */
static int read_deadline(struct table *table, domlock_permit permit, struct slot *slot,
                         uint64_t *out)
{
	if (!find_own(table, permit, slot))
		return -ESTALE;
	*out = atomic_load(&lease_of(slot)->deadline);
	return still_stands(table, *slot) ? 0 : -ESTALE;
}

int permit_check(struct table *table, domlock_permit permit, int64_t *out_expiry)
{
	struct slot slot;
	uint64_t deadline;
	int error = read_deadline(table, permit, &slot, &deadline);

	if (!error && out_expiry)
		*out_expiry = deadline_time(deadline);
	return error;
}

int permit_renew(struct table *table, domlock_permit permit, int64_t ttl_ns)
{
	for (;;) {
		struct slot slot;
		uint64_t deadline;
		int error = read_deadline(table, permit, &slot, &deadline);

		if (error)
			return error;
		if (!deadline)
			return error_set(-EINVAL, "the permit has no time to live to renew");

		struct shm_entry *entry = record_entry(table, &slot);
		uint64_t renewed = deadline_make(&slot, table_now(table), ttl_ns);

		/*
		 * Commit. An expirer must swap this word too, and `deadline` is not
		 * its mark: the lease stood after we read it.
		 */
		if (shm_swap(&lease_of(&slot)->deadline, deadline, renewed)) {
			if (renewed < deadline)
				line_ring(table, entry);
			return lease_is_named(table, &slot) ? 0 : -ESTALE;
		}
	}
}
