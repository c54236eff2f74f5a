/* SPDX-License-Identifier: MIT */
/*
 * Ending each lease as a scan finds it would also end its successor's: the
 * first ending wakes a waiter, whose lease may lie further on. So all leases
 * are chosen before any is ended.
 */
#include "permit/revoke.h"

#include "permit/lease.h"
#include "permit/policy.h"
#include "table/member.h"

/* Each lease as it was when chosen. One that has come back since is never named again. */
struct chosen {
	struct record_ref *leases;
	size_t count, room;
};

static int choose(struct chosen *chosen, const struct record_ref *lease)
{
	if (chosen->count == chosen->room) {
		size_t room = 2 * chosen->room + 16;
		struct record_ref *leases = reallocarray(chosen->leases, room, sizeof(*leases));

		if (!leases)
			return error_plain(-ENOMEM);
		chosen->leases = leases;
		chosen->room = room;
	}
	chosen->leases[chosen->count++] = *lease;
	return 0;
}

static int add_straggler(const struct record_ref *lease, bool is_shared, void *chosen)
{
	(void)is_shared;
	return choose(chosen, lease);
}

/* Revokes the chosen leases, unless choosing them gave `error`, and frees them. */
static int revoke_chosen(struct table *table, struct chosen *chosen, int error, size_t *out_count)
{
	size_t revoked = 0;

	for (size_t i = 0; i < chosen->count && !error; i++) {
		int ended = lease_end_if_lost(table, &chosen->leases[i], DOMLOCK_REVOKED);

		revoked += ended > 0;
		error = ended < 0 ? ended : 0;
	}
	free(chosen->leases);
	/* A straggler's waiters stand in another line than the one that its ending rings. */
	if (revoked && rules_have_had_groups(table))
		member_ring_all(table);
	if (out_count)
		*out_count = revoked;
	return error;
}

/* 0, RETRY or an error. */
static int choose_by_key(struct limiter *limiter, const struct key *key, struct chosen *chosen)
{
	struct table *table = &limiter->table;
	struct policy policy;
	int error = policy_get(limiter, key, &policy);

	chosen->count = 0;
	for (uint32_t index = 0, end = pool_end(&table->leases); index < end && !error; index++) {
		struct record_ref lease = pool_read(&table->leases, index);
		struct name name;

		if (!lease_is_named(table, &lease))
			continue;
		name_read(table, record_entry(table, &lease), &name);
		if (name_equals(&name, policy_name(&policy, key)))
			error = choose(chosen, &lease);
	}
	return error ? error
	             : policy_visit_stragglers(limiter, key, &policy, add_straggler, chosen);
}

int revoke_key(struct limiter *limiter, const struct key *key, size_t *out_count)
{
	struct chosen chosen = {0};
	int result;

	do
		result = choose_by_key(limiter, key, &chosen);
	while (result == RETRY);
	return revoke_chosen(&limiter->table, &chosen, result, out_count);
}

int revoke_member(struct table *table, uint64_t member, size_t *out_count)
{
	struct chosen chosen = {0};
	int error = 0;

	for (uint32_t index = 0, end = pool_end(&table->leases); index < end && !error; index++) {
		struct record_ref lease = pool_read(&table->leases, index);
		uint32_t owner = record_owner(lease.state);

		if (lease_is_named(table, &lease) && owner < table->member_count &&
		    member_id(table, owner) == member)
			error = choose(&chosen, &lease);
	}
	return revoke_chosen(table, &chosen, error, out_count);
}
