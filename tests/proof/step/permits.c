/* SPDX-License-Identifier: MIT */
/* Scenarios: taking permits, giving them back, and losing them. */
#include "proof/step/audit.h"
#include "proof/step/meddlings.h"
#include "proof/step/outcomes.h"

#include <errno.h>

/* ---- Acquiring ---- */

SCENARIO(first_acquire, .operation = take, .stake = 1)

SCENARIO(acquire_that_grows_a_block, .rules = "* limit=5",
         .before = {{NEIGHBOUR, take}, {NEIGHBOUR, take}, {NEIGHBOUR, take}}, .operation = take,
         .stake = 1)

LONG_SCENARIO(refused_try, .rules = "* limit=1", .before = {{NEIGHBOUR, take}}, .operation = take)

static int lower_to_two(struct party *self)
{
	return domlock_rules_set(self->dl, "* limit=2");
}

static int repeat(verb *what, int count, struct party *self)
{
	int status = 0;

	while (count-- && !status)
		status = what(self);
	return status;
}

static int take_four(struct party *self)
{
	return repeat(take, 4, self);
}

static void regrow(const struct trial *trial)
{
	EXPECT_OK(domlock_rules_set(rival()->dl, "* limit=5"));
	take_the_rest(trial);
}

static const struct meddling raise_limit = {"raised the limit and took the key", regrow};

SCENARIO(acquire_that_drops_a_block, .rules = "* limit=5",
         .before = {{RIVAL, take_four}, {RIVAL, give_up_all}, {RIVAL, lower_to_two}},
         .operation = take, .stake = 1, .meddlings = {KEY_MEDDLINGS, &raise_limit})

static size_t holders_at_the_change;

static void rest_in_the_block(const struct trial *trial)
{
	(void)trial;
	EXPECT_OK(domlock_rules_set(rival()->dl, "* gap=1h"));
	EXPECT_OK(act(NEIGHBOUR, give_back));
	holders_at_the_change = key_info().holder_count;
}

/* The expired permit and the released one both rest, and the limit is 2. */
static void block_is_kept(const struct trial *trial)
{
	(void)trial;
	take(rival());
	EXPECT((size_t)(parties[VICTIM].count + rival()->count) <= holders_at_the_change,
	       "a resting permit was forgotten");
	EXPECT_OK(domlock_rules_set(rival()->dl, "* gap=0"));
}

static const struct meddling add_gap = {"added a gap and released", rest_in_the_block,
                                        block_is_kept};

static int leave_one_to_expire(struct party *self)
{
	return take_with_ttl(self) || repeat(take, 2, self);
}

static int give_back_two(struct party *self)
{
	return repeat(give_back, 2, self);
}

/* Ending the expired permit is a write between the victim's looks at the rules and the block. */
SCENARIO(acquire_as_a_block_empties, .rules = "* limit=5",
         .before = {{DOOMED, leave_one_to_expire},
                    {NEIGHBOUR, take},
                    {DOOMED, give_back_two},
                    {RIVAL, lower_to_two, .time_ns = TTL}},
         .operation = take, .stake = 1, .meddlings = {&add_gap})

static void try_once(const struct trial *trial)
{
	(void)trial;
	take(rival());
}

/* No time has passed. */
static void at_most_one_grant(const struct trial *trial)
{
	(void)trial;
	EXPECT(rival()->count + parties[VICTIM].count <= 1, "two grants came within one interval");
}

static const struct meddling try_key = {"tried the key once", try_once, at_most_one_grant};

SCENARIO(paced_acquire_in_a_group, .rules = KEY " group=g limit=2 gap=5ms interval=5ms",
         .before = {{VICTIM, take}, {VICTIM, give_back, .time_ns = 10 * MS}}, .operation = take,
         .stake = 1, .meddlings = {KEY_MEDDLINGS, &try_key})

static bool saw_no_holder;

static void block(const struct trial *trial)
{
	(void)trial;
	EXPECT_OK(domlock_rules_set(rival()->dl, KEY " limit=0"));
	saw_no_holder = key_info().holder_count == 0;
}

static void stays_unheld(const struct trial *trial)
{
	(void)trial;
	EXPECT(!saw_no_holder || !parties[VICTIM].count, "a blocked key with no holder got one");
	EXPECT_OK(domlock_rules_remove(rival()->dl, KEY));
}

static const struct meddling block_key = {"set the limit to 0", block, stays_unheld, 0};

static void lower(const struct trial *trial)
{
	EXPECT_OK(domlock_rules_set(rival()->dl, "* limit=1"));
	take_the_rest(trial);
}

static const struct meddling lower_limit = {"lowered the limit and took the key", lower};

SCENARIO(repeat_acquire, .before = {{VICTIM, take}, {VICTIM, give_back}}, .operation = take,
         .stake = 1, .meddlings = {KEY_MEDDLINGS, &block_key, &lower_limit})

static int prepare(struct party *self)
{
	return domlock_prepare(self->dl, &key, &self->prepared);
}

static int take_prepared(struct party *self)
{
	int status =
		domlock_acquire_target(self->dl, self->prepared, 0, &self->permits[self->count]);

	self->count += status == 0;
	return status;
}

static void regroup(const struct trial *trial)
{
	(void)trial;
	EXPECT_OK(domlock_rules_set(rival()->dl, KEY " group=g limit=1"));
	take_all();
}

static const struct meddling regroup_key = {"put the key in a group and took that", regroup};

SCENARIO(prepared_acquire, .rules = "* limit=1",
         .before = {{VICTIM, prepare}, {VICTIM, take_prepared}, {VICTIM, give_back}},
         .operation = take_prepared, .stake = 1, .meddlings = {&block_key, &regroup_key})

static int change_rules(struct party *self)
{
	return domlock_rules_set(self->dl, "raw:other limit=5");
}

/* The second change writes over the buffer that the victim may be copying. */
static void change_twice(const struct trial *trial)
{
	EXPECT_OK(change_rules(rival()));
	lower(trial);
}

static const struct meddling rewrite_rules = {"changed the rules twice", change_twice};

SCENARIO(acquire_after_a_rule_change,
         .before = {{RIVAL, take}, {RIVAL, give_back}, {RIVAL, change_rules}}, .operation = take,
         .stake = 1, .meddlings = {&rewrite_rules})

static const struct domlock_target former_key = {"former", 6, DOMLOCK_RAW};

static int use_former_key(struct party *self)
{
	domlock_permit permit;
	int status = domlock_acquire_target(self->dl, &former_key, 0, &permit);

	return status ? status : domlock_release(self->dl, permit);
}

static int group_former_key(struct party *self)
{
	return domlock_rules_set(self->dl, "raw:former group=g");
}

static void read_rules(const struct trial *trial)
{
	(void)trial;
	key_info();
}

static void former_key_is_free(const struct trial *trial)
{
	(void)trial;
	EXPECT(domlock_peek(rival()->dl, &former_key, NULL) == 0,
	       "a lease counts against the key of its record's last use");
}

static const struct meddling learn_of_regrouping = {"read the new rules", read_rules,
                                                    former_key_is_free};

SCENARIO(acquire_with_a_regrouped_keys_record,
         .before = {{VICTIM, use_former_key}, {VICTIM, group_former_key}}, .operation = take,
         .stake = 1, .meddlings = {&learn_of_regrouping})

SCENARIO(acquire_with_token, .rules = "* limit=1", .before = {{VICTIM, take}, {VICTIM, give_back}},
         .operation = take_with_token, .stake = 1, .meddlings = {&keep_key, &use_key},
         .expect = token_is_the_latest)

/* ---- Recycling: the victim takes over an entry whose key the others come back to ---- */

static int leave_idle_keys(struct party *self)
{
	(void)self;
	fill_table(BY_HOLDING);
	empty_table();
	return 0;
}

SCENARIO(acquire_that_recycles, .before = {{RIVAL, leave_idle_keys}}, .operation = take, .stake = 1,
         .meddlings = {&keep_key, &recycle_key, &hold_idle_keys, &pause_idle_keys})

static int fill_key(struct party *self)
{
	(void)self;
	return take_all() == DOMLOCK_BUSY ? 0 : -EAGAIN;
}

/* Only KEY and its block are idle, so the victim has to evict one of them. */
static int hold_the_rest(struct party *self)
{
	fill_table(BY_HOLDING);
	return give_up_all(self);
}

static void come_back(const struct trial *trial)
{
	(void)trial;
	while (take(rival()) == 0)
		;
}

static const struct meddling retake_key = {"took the idle key", come_back, NULL, -ENOSPC};

SCENARIO(recycle_a_key_with_a_block, .rules = "* limit=5",
         .before = {{RIVAL, fill_key}, {RIVAL, hold_the_rest}}, .operation = pause_another_key,
         .meddlings = {&retake_key})

/* ---- Releasing ---- */

SCENARIO(release, .before = {{VICTIM, take}}, .operation = give_back, .stake = 1)

static void key_rests(const struct trial *trial)
{
	/* A try is what notices a death. */
	EXPECT(trial->meddling || (take_with_token(rival()) == -EAGAIN &&
	                           rival()->result.reason == DOMLOCK_RESTING),
	       "the permit came back with no gap");
}

SCENARIO(release_with_gap, .rules = "* limit=1 gap=5ms", .before = {{VICTIM, take}},
         .operation = give_back, .stake = 1, .expect = key_rests)

LONG_SCENARIO(release_after_expiry, .rules = "* limit=1",
              .before = {{VICTIM, take_with_ttl, .time_ns = TTL}}, .operation = give_back_too_late,
              .stake = 1)

/* ---- Taking permits from others ---- */

SCENARIO(reclaim_from_the_dead, .rules = "* limit=1", .before = {{DOOMED, take, .dies = true}},
         .operation = take, .stake = 1, .expect = death_is_counted_once)

/* The rival joins first, or it would take the dead member's slot and sweep for the victim. */
SCENARIO(reclaim_when_leases_run_out, .rules = "* limit=1\nraw:many limit=16",
         .before = {{RIVAL, take}, {RIVAL, give_back}, {DOOMED, take_every_lease, .dies = true}},
         .operation = take, .stake = 1, .meddlings = {&keep_key})

SCENARIO(expire, .rules = "* limit=1", .before = {{NEIGHBOUR, take_with_ttl, .time_ns = TTL}},
         .operation = take, .stake = 1)

SCENARIO(sweep_up_after_a_death, .rules = "* limit=1",
         .before = {{DOOMED, take},
                    {DOOMED, stand_in_line},
                    {DOOMED, write_ephemeral, .dies = true}},
         .operation = sweep)

/* ---- Renewing ---- */

SCENARIO(renew_a_permit, .rules = "* limit=1", .before = {{VICTIM, take_with_ttl}},
         .operation = renew, .stake = 1, .meddlings = {&recycle_key, &outwait_ttl},
         .expect = renewal_is_honest)
