/* SPDX-License-Identifier: MIT */
/* Scenarios: pauses, rests, learnt delays and rules. */
#include "proof/step/audit.h"
#include "proof/step/ledger.h"
#include "proof/step/meddlings.h"
#include "proof/step/outcomes.h"

#include <errno.h>

static void key_is_paused(const struct trial *trial)
{
	EXPECT(!has_succeeded(trial) || key_info().reason == DOMLOCK_PAUSED, "the pause is lost");
}

SCENARIO(pause_a_key, .before = {{VICTIM, take}, {VICTIM, give_back}}, .operation = pause_key,
         .pauses = true, .expect = key_is_paused)

static void key_is_resumed(const struct trial *trial)
{
	EXPECT(trial->is_killed || act(NEIGHBOUR, count_held) == 1, "the waiter was not let go");
}

SCENARIO(resume_a_key, .before = {{RIVAL, pause_key}, {NEIGHBOUR, stand_in_line, .time_ns = MS}},
         .operation = resume_key, .pauses = true, .expect = key_is_resumed)

static void pause_for_longer(const struct trial *trial)
{
	(void)trial;
	EXPECT_OK(domlock_pause(rival()->dl, &every_site, LONG_TIME));
}

static void longer_pause_stands(const struct trial *trial)
{
	(void)trial;
	EXPECT(key_info().pause_left_ns > TTL, "a pause was shortened");
}

static const struct meddling outpause = {"paused every site for longer", pause_for_longer,
                                         longer_pause_stands};

static void only_sites_are_paused(const struct trial *trial)
{
	EXPECT(trial->is_killed ||
	               (ask(rival()) == -EAGAIN && rival()->result.reason == DOMLOCK_PAUSED),
	       "the pause is lost");
	EXPECT_OK(domlock_peek(rival()->dl, &another_key, NULL));
}

SCENARIO(pause_all_sites, .operation = pause_every_site, .pauses = true,
         .meddlings = {&keep_key, &outpause}, .expect = only_sites_are_paused)

LONG_SCENARIO(resume_all_sites,
              .before = {{RIVAL, pause_every_site}, {NEIGHBOUR, stand_in_line, .time_ns = MS}},
              .operation = resume_every_site, .pauses = true, .meddlings = {&keep_key},
              .expect = key_is_resumed)

#define HOLD SECOND

/* A permit that was lost has no hold on record, and so only the rules' gap. */
static void rest_follows_the_hold(const struct trial *trial)
{
	struct party *self = rival();
	int status = ask(self);

	EXPECT(!ledger_least_in_last(LONG_TIME) ||
	               (trial->is_killed && self->result.previous == DOMLOCK_DIED),
	       "the permit was released with no rest");
	EXPECT(!status || (self->result.retry_ns >= 2 * HOLD &&
	                   self->result.retry_ns <= 2 * HOLD + HOLD / 20),
	       "the permit rests for %lld ns", (long long)self->result.retry_ns);
}

SCENARIO(release_under_a_gap_factor, .rules = "* limit=1 gap_factor=2",
         .before = {{VICTIM, take, .time_ns = HOLD}}, .operation = give_back, .stake = 1,
         .meddlings = {&spare_key, &spend_key, &recycle_and_spend}, .expect = rest_follows_the_hold)

SCENARIO(release_and_pause, .rules = "* limit=1", .before = {{VICTIM, take}},
         .operation = give_back_and_pause, .stake = 1, .pauses = true,
         .expect = no_grant_came_between)

static void delay_is_learnt(const struct trial *trial)
{
	EXPECT(!has_succeeded(trial) || key_info().delay_ns == DELAY, "the delay is lost");
}

SCENARIO(learn_a_delay, .before = {{RIVAL, take}}, .operation = learn_delay,
         .expect = delay_is_learnt)

static void take_one(const struct trial *trial)
{
	(void)trial;
	EXPECT_OK(take(rival()));
}

/* No time has passed. */
static void next_grant_is_spaced(const struct trial *trial)
{
	EXPECT(!has_succeeded(trial) || key_info().reason == DOMLOCK_RESTING,
	       "a grant during the learning went untimed");
}

static const struct meddling take_key_once = {"took the key once", take_one, next_grant_is_spaced};

static void take_and_learn(const struct trial *trial)
{
	take_one(trial);
	EXPECT_OK(learn_delay(rival()));
	EXPECT(key_info().reason == DOMLOCK_RESTING, "a second learner left a grant untimed");
}

static const struct meddling learn_it_too = {"took the key and learnt the delay", take_and_learn};

SCENARIO(learn_a_delay_on_an_idle_key, .before = {{RIVAL, take}, {RIVAL, give_back}},
         .operation = learn_delay, .meddlings = {&take_key_once, &learn_it_too},
         .expect = delay_is_learnt)

static void learn_again(const struct trial *trial)
{
	(void)trial;
	EXPECT_OK(learn_delay(rival()));
}

static const struct meddling race_the_learner = {"learnt the delay too", learn_again};

static void key_is_ready(const struct trial *trial)
{
	(void)trial;
	EXPECT(key_info().reason == DOMLOCK_READY, "learning a delay put off the next grant");
}

SCENARIO(two_learn_a_first_delay, .operation = learn_delay, .meddlings = {&race_the_learner},
         .expect = key_is_ready)

SCENARIO(two_learn_a_delay_again, .before = {{RIVAL, learn_delay}, {RIVAL, take, .time_ns = DELAY}},
         .operation = learn_delay, .meddlings = {&race_the_learner}, .expect = key_is_ready)

static void pass_the_record_on(const struct trial *trial)
{
	(void)trial;
	EXPECT_OK(give_back(rival()));
	hold_another_key();
}

static const struct meddling reuse_the_lease = {"released, and took another key with that record",
                                                pass_the_record_on};

/* The race is between two reads, so only `make step` stops the victim in it. */
SCENARIO(learn_a_delay_again_as_its_holder_leaves,
         .before = {{RIVAL, learn_delay}, {RIVAL, take, .time_ns = DELAY}},
         .operation = learn_delay, .meddlings = {&reuse_the_lease}, .expect = key_is_ready)

static void try_once(const struct trial *trial)
{
	(void)trial;
	take_with_token(rival());
}

static const struct meddling try_key = {"tried the key once", try_once};

static void paused_before_any_grant(const struct trial *trial)
{
	EXPECT(!rival()->token, "the key was granted between the release and the pause");
	key_is_paused(trial);
}

SCENARIO(release_and_pause_a_key_that_left_its_group, .rules = "* limit=1\n" KEY " group=g",
         .before = {{VICTIM, take}, {VICTIM, leave_group}}, .operation = give_back_and_pause,
         .stake = 1, .pauses = true, .meddlings = {&try_key}, .expect = paused_before_any_grant)

static int raise_limit(struct party *self)
{
	return domlock_rules_set(self->dl, "* limit=3");
}

/* The victim may have died with the writers' lock. */
static void rules_are_old_or_new(const struct trial *trial)
{
	uint32_t limit = key_info().limit;

	EXPECT(limit == 3 || (limit == 2 && trial->is_killed), "the limit is %u", limit);
	EXPECT_OK(domlock_rules_set(rival()->dl, "raw:other limit=1"));
	EXPECT(key_info().limit == limit, "the next writer changed the limit");
}

SCENARIO(change_a_rule,
         .before = {{RIVAL, take}, {RIVAL, take}, {NEIGHBOUR, stand_in_line, .time_ns = MS}},
         .operation = raise_limit, .meddlings = {&keep_key, &recycle_key},
         .expect = rules_are_old_or_new)

static int make_a_group(struct party *self)
{
	return domlock_rules_set(self->dl, KEY " group=g");
}

LONG_SCENARIO(make_a_first_group, .before = {{NEIGHBOUR, take}}, .operation = make_a_group,
              .meddlings = {&keep_key, &use_key})
