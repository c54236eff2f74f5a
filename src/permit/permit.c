/* SPDX-License-Identifier: MIT */
#include "permit/permit.h"

#include "permit/counters.h"
#include "permit/lease.h"
#include "permit/pacing.h"
#include "permit/ring.h"

static inline bool find_own(const struct table *table, domlock_permit permit,
                            struct record_ref *out)
{
	uint64_t value = permit_of_word(table, permit);

	if (word_tag(value) != TAG_LEASE || word_record_index(value) >= table->leases.count)
		return false;
	*out = pool_read(&table->leases, word_record_index(value));
	return out->state == record_state(word_generation(value), RECORD_SET, table->self);
}

/* An expiry that nobody has noticed yet counts too. */
static bool still_stands(struct table *table, struct record_ref lease)
{
	if (atomic_load(&lease_of(&lease)->deadline))
		lease_end_if_lost(table, &lease, DOMLOCK_RELEASED);
	return lease_is_named(table, &lease);
}

/* A lease's key, and where the rules now put it. */
struct move {
	bool has_moved; /* to another entry than the lease's; the rest is good only then */
	const struct key *key;
	struct policy policy;
	struct key entry_key; /* what the lease's entry is named after */
};

/* What it finds is good if the lease is still named afterwards. */
static int find_move(struct limiter *limiter, const struct record_ref *lease, struct move *out)
{
	const struct table *table = &limiter->table;

	out->has_moved = false;
	if (!rules_have_had_groups(table) || !lease_predates(lease, rules_generation(table)))
		return 0;
	if (key_read(table, record_entry(table, lease), &out->entry_key) &&
	    out->entry_key.kind != DOMLOCK_GROUP)
		out->key = &out->entry_key;
	else if (!(out->key = held_keys_find(&limiter->held_keys, lease->index)))
		return 0;

	int error = policy_get(limiter, out->key, &out->policy);

	out->has_moved =
		!error && !name_equals(policy_name(&out->policy, out->key), &out->entry_key.name);
	return error;
}

static void ring_by_name(const struct table *table, const struct name *name)
{
	struct entry_ref ref;

	if (index_find(&table->keys, name, &ref))
		line_ring(table, ref.entry);
}

/* -ESTALE if the permit was not held. After any other error it is free, but nothing is paused. */
NOINLINE static int free_word_in_full(struct limiter *limiter, struct record_ref lease,
                                      struct release_terms terms, bool is_timed)
{
	struct table *table = &limiter->table;
	uint64_t mine = word_of_record(TAG_LEASE, &lease);
	shm_word *word = record_word(table, &lease);
	struct move move;
	int error = find_move(limiter, &lease, &move);

	if (!still_stands(table, lease))
		return -ESTALE;
	if (!terms.pause_ns)
		error = 0; /* it costs only a ring, which the waiters' patrol makes up */
	else if (move.has_moved)
		error = pacing_pause(limiter, move.key, terms.pause_ns);
	else if (!error && !pacing_pause_held(table, &lease, terms.pause_ns))
		return -ESTALE;

	if (is_timed || terms.ending != DOMLOCK_RELEASED
	            ? !shm_swap(word, mine, word_of_time(table_now(table), terms.ending))
	            : !word_clear(table, word, mine))
		return -ESTALE;
	if (move.has_moved) {
		ring_by_name(table, policy_name(&move.policy, move.key));
		ring_by_name(table, &move.key->name);
	}
	return error;
}

/*
 * Commit. The precise clock is read only if a reader may want the time: under
 * the rules of the grant, or under any that have come since.
 */
static int free_word(struct limiter *limiter, struct record_ref lease, struct release_terms terms)
{
	const struct table *table = &limiter->table;
	const struct shm_lease *shm = lease_of(&lease);
	bool is_timed = atomic_load(&shm->terms) != terms_make(rules_generation(table), false);

	if (is_timed || atomic_load(&shm->deadline) || terms.pause_ns || terms.ending)
		return free_word_in_full(limiter, lease, terms, is_timed);
	return word_clear(table, record_word(table, &lease), word_of_record(TAG_LEASE, &lease))
	               ? 0
	               : -ESTALE;
}

HOT int permit_release(struct limiter *limiter, domlock_permit permit, struct release_terms terms)
{
	struct table *table = &limiter->table;
	struct record_ref lease;

	/* Of two threads that release one permit, this lets one through. */
	if (!find_own(table, permit, &lease) ||
	    !shm_swap(&lease.shm->state, lease.state, record_with_phase(lease.state, RECORD_BUSY)))
		return -ESTALE;
	/* So that nobody who finds the permit free still believes that every lease is held. */
	shortage_relieve(table);

	int error = free_word(limiter, lease, terms);

	if (error == -ESTALE) {
		lease_give_back(table, &lease);
		return error;
	}

	struct shm_entry *entry = record_entry(table, &lease);
	int64_t held_ns = table_coarse_now(table) - lease_since(&lease);

	if (held_ns)
		counters_add_time(table, COUNT_HOLDS, held_ns);
	else
		counters_add_own(&lease_of(&lease)->instant_releases);
	/* Before the ring, since the waiter may need this very lease. */
	lease_give_back(table, &lease);
	/* Dying here loses only the wake; waiters look again on a timer (G5). */
	line_ring(table, entry);
	return error;
}

void permit_release_all(struct limiter *limiter)
{
	const struct table *table = &limiter->table;

	for (uint32_t index = 0, end = pool_end(&table->leases); index < end; index++) {
		struct record_ref lease = pool_read(&table->leases, index);

		if (record_owner(lease.state) == table->self)
			permit_release(limiter,
			               permit_of_word(table, word_of_record(TAG_LEASE, &lease)),
			               (struct release_terms){0});
	}
}

/* The lease's deadline word, read while the permit was held. */
static int read_deadline(struct table *table, domlock_permit permit, struct record_ref *lease,
                         uint64_t *out)
{
	if (!find_own(table, permit, lease))
		return -ESTALE;
	*out = atomic_load(&lease_of(lease)->deadline);
	return still_stands(table, *lease) ? 0 : -ESTALE;
}

int permit_check(struct table *table, domlock_permit permit, int64_t *out_expiry)
{
	struct record_ref lease;
	uint64_t deadline;
	int error = read_deadline(table, permit, &lease, &deadline);

	if (!error && out_expiry)
		*out_expiry = deadline_time(deadline);
	return error;
}

int permit_renew(struct table *table, domlock_permit permit, int64_t ttl_ns)
{
	for (;;) {
		struct record_ref lease;
		uint64_t deadline;
		int error = read_deadline(table, permit, &lease, &deadline);

		if (error)
			return error;
		if (!deadline)
			return error_set(-EINVAL, "the permit has no time to live to renew");

		struct shm_entry *entry = record_entry(table, &lease);
		uint64_t renewed = deadline_make(lease.state, table_now(table), ttl_ns);

		/*
		 * Commit. An expirer must swap this word too, and `deadline` is not
		 * its mark: the lease stood after we read it.
		 */
		if (shm_swap(&lease_of(&lease)->deadline, deadline, renewed)) {
			if (renewed < deadline) {
				line_ring(table, entry);
				shortage_relieve(table);
			}
			return lease_is_named(table, &lease) ? 0 : -ESTALE;
		}
	}
}
