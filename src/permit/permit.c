/* SPDX-License-Identifier: MIT */
#include "permit/permit.h"

#include "permit/counters.h"
#include "permit/lease.h"
#include "permit/pacing.h"
#include "permit/ring.h"
#include "permit/tie.h"

static inline bool find_own(const struct table *table, domlock_permit permit,
                            struct record_ref *out)
{
	uint64_t value = permit_of_word(table, permit);

	if (word_tag(value) != TAG_LEASE || word_record_index(value) >= table->leases.count)
		return false;
	*out = pool_read(&table->leases, word_record_index(value));
	return out->state == record_state(word_generation(value), RECORD_SET, table->self);
}

/* Of two threads that release one lease, this lets one through. */
static bool make_busy(const struct table *table, const struct record_ref *lease)
{
	return shm_swap(&lease->shm->state,
	                record_state(record_generation(lease->state), RECORD_SET, table->self),
	                record_with_phase(lease->state, RECORD_BUSY));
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

static uint64_t word_of_return(const struct record_ref *lease, int64_t now,
                               enum domlock_ending ending)
{
	return ending == DOMLOCK_RELEASED && lease_has_flag(lease, LEASE_TIMES_HOLD)
	               ? word_of_hold(now, now - lease_since(lease))
	               : word_of_time(now, ending);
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
	            ? !shm_swap(word, mine, word_of_return(&lease, table_now(table), terms.ending))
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

static void count_hold(const struct table *table, const struct record_ref *lease)
{
	int64_t held_ns = table_coarse_now(table) - lease_since(lease);

	if (held_ns)
		counters_add_time(table, COUNT_HOLDS, held_ns);
	else
		counters_add_own(&lease_of(lease)->instant_releases);
}

/* The lead goes last. Dying on the way leaves it standing, with fewer keys, for a dead member. */
static int free_tied_words(struct limiter *limiter, const struct tied *tied,
                           struct release_terms terms)
{
	int error = 0;

	for (size_t i = tied->count; i--;) {
		struct release_terms own = terms;

		if (!lease_has_flag(&tied->leases[i], LEASE_OF_FIRST_KEY))
			own.pause_ns = 0;
		if (!lease_has_flag(&tied->leases[i], LEASE_AFTER_LOSS))
			own.ending = DOMLOCK_RELEASED;

		int result = free_word(limiter, tied->leases[i], own);

		if (result && error != -ESTALE)
			error = result;
	}
	return error;
}

HOT NOINLINE static int release_tied(struct limiter *limiter, struct record_ref lead,
                                     struct release_terms terms)
{
	struct table *table = &limiter->table;
	struct shm_entry *entries[TIED_MAX];
	struct tied tied;
	size_t busy = 1;

	/* Any that is missing was swept, after the permit was lost. */
	ties_gather(table, &lead, &tied);
	for (size_t i = 1; i < tied.count; i++)
		if (make_busy(table, &tied.leases[i]))
			tied.leases[busy++] = tied.leases[i];
	tied.count = busy;

	int error = still_stands(table, lead) ? free_tied_words(limiter, &tied, terms) : -ESTALE;

	if (error != -ESTALE)
		count_hold(table, &lead);
	for (size_t i = 0; i < tied.count; i++) {
		/* Whoever ended the lead may not have got this far. */
		if (error == -ESTALE)
			lease_end_if_lost(table, &tied.leases[i], DOMLOCK_REVOKED);
		entries[i] = record_entry(table, &tied.leases[i]);
		lease_give_back(table, &tied.leases[i]);
	}
	/* Only now, so that a waiter for several of the keys finds them all free. */
	for (size_t i = 0; i < tied.count; i++)
		line_ring(table, entries[i]);
	return error;
}

HOT int permit_release(struct limiter *limiter, domlock_permit permit, struct release_terms terms)
{
	struct table *table = &limiter->table;
	struct record_ref lease;

	if (!find_own(table, permit, &lease) || !make_busy(table, &lease))
		return -ESTALE;
	/* So that nobody who finds the permit free still believes that every lease is held. */
	shortage_relieve(table);
	if (lease_has_flag(&lease, LEASE_IS_TIED))
		return release_tied(limiter, lease, terms);

	int error = free_word(limiter, lease, terms);

	if (error == -ESTALE) {
		lease_give_back(table, &lease);
		return error;
	}

	struct shm_entry *entry = record_entry(table, &lease);

	count_hold(table, &lease);
	/* Before the ring, since the waiter may need this very lease. */
	lease_give_back(table, &lease);
	/* Dying here loses only the wake; waiters look again on a timer (G5). */
	line_ring(table, entry);
	return error;
}

static bool is_led(const struct table *table, const struct record_ref *lease)
{
	struct record_ref lead;

	return lease_has_flag(lease, LEASE_IS_TIED) &&
	       !(tie_find_lead(table, lease, &lead) && lead.index == lease->index);
}

void permit_release_all(struct limiter *limiter)
{
	struct table *table = &limiter->table;
	uint32_t end = pool_end(&table->leases);

	for (uint32_t index = 0; index < end; index++) {
		struct record_ref lease = pool_read(&table->leases, index);

		if (record_owner(lease.state) == table->self && !is_led(table, &lease))
			permit_release(limiter,
			               permit_of_word(table, word_of_record(TAG_LEASE, &lease)),
			               (struct release_terms){0});
	}
	/* What is left belongs to lost permits, of which a sweep has freed only a part. */
	for (uint32_t index = 0; index < end; index++) {
		struct record_ref lease = pool_read(&table->leases, index);

		if (record_owner(lease.state) == table->self &&
		    record_phase(lease.state) == RECORD_SET && make_busy(table, &lease)) {
			lease_end_if_lost(table, &lease, DOMLOCK_REVOKED);
			lease_give_back(table, &lease);
		}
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

bool permit_find(struct table *table, domlock_permit permit, struct record_ref *out_lead,
                 struct record_ref *out_hearer)
{
	struct tied tied;

	if (!find_own(table, permit, out_lead))
		return false;
	*out_hearer = *out_lead;
	if (lease_has_flag(out_lead, LEASE_IS_TIED)) {
		ties_gather(table, out_lead, &tied);
		for (size_t i = 0; i < tied.count; i++)
			if (tie_hears(table, &tied.leases[i]))
				*out_hearer = tied.leases[i];
	}
	return still_stands(table, *out_lead);
}

int lease_copy_key(struct limiter *limiter, const struct record_ref *lease, struct key *out)
{
	const struct table *table = &limiter->table;
	struct key spelt;
	int error =
		key_read(table, record_entry(table, lease), &spelt) && spelt.kind != DOMLOCK_GROUP
			? key_copy(out, &spelt)
			: held_keys_copy(&limiter->held_keys, lease->index, out);

	if (error || lease_is_named(table, lease))
		return error == -ENOENT ? -ESTALE : error;
	key_drop(out);
	return -ESTALE;
}

/* Tells the waiters that the permit will expire sooner than they saw. */
static void ring_for_expiry(const struct table *table, const struct record_ref *lease)
{
	struct tied tied = {{*lease}, 1};

	if (lease_has_flag(lease, LEASE_IS_TIED))
		ties_gather(table, lease, &tied);
	for (size_t i = 0; i < tied.count; i++)
		line_ring(table, record_entry(table, &tied.leases[i]));
	shortage_relieve(table);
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

		uint64_t renewed = deadline_make(lease.state, table_now(table), ttl_ns);

		/*
		 * Commit. An expirer must swap this word too, and `deadline` is not
		 * its mark: the lease stood after we read it.
		 */
		if (shm_swap(&lease_of(&lease)->deadline, deadline, renewed)) {
			if (renewed < deadline)
				ring_for_expiry(table, &lease);
			return lease_is_named(table, &lease) ? 0 : -ESTALE;
		}
	}
}
