/* SPDX-License-Identifier: MIT */
/* Stepping in: pauses, learnt delays, revoking and sweeping. */
#include "api/handle.h"
#include "permit/lease.h"
#include "permit/pacing.h"
#include "permit/sweep.h"

int domlock_pause(domlock *dl, const struct domlock_target *target, int64_t pause_ns)
{
	struct scratch scratch;
	const struct key *key;
	int error;

	if ((error = handle_key(dl, NEED_ALL, target, &scratch, &key)) ||
	    (error = pacing_check_pause(pause_ns)))
		return error;
	return pacing_pause(&dl->limiter, key, pause_ns);
}

int domlock_resume(domlock *dl, const struct domlock_target *target)
{
	struct scratch scratch;
	const struct key *key;
	int error = handle_key(dl, NEED_ALL, target, &scratch, &key);

	return error ? error : pacing_resume(&dl->limiter, key);
}

int domlock_learn_delay(domlock *dl, const struct domlock_target *target, int64_t delay_ns,
                        int64_t keep_ns)
{
	struct scratch scratch;
	const struct key *key;
	int error = handle_key(dl, NEED_ALL, target, &scratch, &key);

	if (error)
		return error;
	if (delay_ns < 0 || delay_ns > DELAY_MAX)
		return error_set(-EINVAL, "a learnt delay is from 0 to 24 hours");
	if (keep_ns < 0 || keep_ns > PAUSE_MAX)
		return error_set(-EINVAL, "a learnt delay is kept for 0 to 366 days");
	return pacing_learn(&dl->limiter, key, delay_ns, keep_ns);
}

/* Whose leases to revoke: a member's, or else those of a key and of its entry. */
struct victims {
	uint64_t member;
	const struct key *key;
	const struct name *entry_name;
};

/* What it reads is the lease's own if the lease is named before and after. */
static bool is_victim(const struct table *table, const struct slot *slot,
                      const struct victims *victims)
{
	uint32_t owner = record_owner(slot->state);
	struct name name;

	if (owner >= table->member_count)
		return false;
	if (!victims->key)
		return member_id(table, owner) == victims->member;
	name_read(table, record_entry(table, slot), &name);
	if (name_equals(&name, victims->entry_name) || name_equals(&name, &victims->key->name))
		return true;
	/* Granted under a group that the key has left since. */
	return shape_kind(name.shape) == DOMLOCK_GROUP &&
	       atomic_load(&lease_of(slot)->key_hash) == (uint32_t)victims->key->name.hash;
}

static int revoke_leases(struct table *table, const struct victims *victims, size_t *count)
{
	size_t revoked = 0;
	int ended = 0;

	for (uint32_t index = 0, end = pool_end(&table->leases); index < end && ended >= 0;
	     index++) {
		struct slot slot = pool_read(&table->leases, index);

		if (lease_is_named(table, &slot) && is_victim(table, &slot, victims)) {
			ended = lease_settle(table, &slot, DOMLOCK_REVOKED);
			revoked += ended > 0;
		}
	}
	if (count)
		*count = revoked;
	return ended < 0 ? ended : 0;
}

int domlock_revoke(domlock *dl, const struct domlock_target *target, size_t *count)
{
	struct victims victims = {0};
	struct scratch scratch;
	struct policy policy;
	int error;

	if ((error = handle_key(dl, NEED_ALL, target, &scratch, &victims.key)) ||
	    (error = policy_get(&dl->limiter, victims.key, &policy)))
		return error;
	victims.entry_name = policy.name;
	return revoke_leases(&dl->limiter.table, &victims, count);
}

int domlock_revoke_member(domlock *dl, uint64_t member, size_t *count)
{
	int error = handle_check(dl, NEED_ALL);

	if (error)
		return error;
	if (member_by_id(&dl->limiter.table, member) == MEMBERS_MAX)
		return error_set(-ESRCH, "no member has the id %llu", (unsigned long long)member);
	return revoke_leases(&dl->limiter.table, &(struct victims){.member = member}, count);
}

int domlock_sweep(domlock *dl, struct domlock_swept *out)
{
	struct domlock_swept swept = {0};
	int error;

	if ((error = handle_check(dl, NEED_ALL)) ||
	    (out && (error = sized_check(out, SIZED_LEAST))))
		return error;
	/* Joining sweeps too, if it takes a dead member's slot. The first report includes that. */
	if (!atomic_exchange(&dl->has_reported_sweep, true))
		swept = dl->swept_at_open;
	error = sweep(&dl->limiter.table, &swept);
	if (out)
		sized_write(out, &swept, sizeof(swept));
	return error;
}
