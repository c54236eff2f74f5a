/* SPDX-License-Identifier: MIT */
/* Scenarios: a batch, which asks for KEY or SECOND_KEY and must get just one. */
#include "proof/step/audit.h"
#include "proof/step/meddlings.h"

#include <errno.h>

#define MUTEXES .rules = "* limit=1\nraw:" SECOND_KEY " limit=1"

enum { CHOICES = 2 };

static const struct domlock_target *const choices[CHOICES] = {&key, &second_key};

/* With no timeout the result is there at once. Either way, count_held() collects it. */
static int submit_batch(struct party *self, int64_t timeout_ns)
{
	const struct domlock_target targets[CHOICES] = {key, second_key};
	const struct domlock_request request = {.size = sizeof(request),
	                                        .targets = targets,
	                                        .count = CHOICES,
	                                        .timeout_ns = timeout_ns,
	                                        .flags = DOMLOCK_BY_TICKET};

	return domlock_submit(self->dl, &request, &self->ticket);
}

static int try_either(struct party *self)
{
	return submit_batch(self, 0);
}

static int wait_for_either(struct party *self)
{
	return submit_batch(self, PATIENCE);
}

/* Whether the victim has been granted that choice. */
static bool victim_has(size_t choice)
{
	return parties[VICTIM].dl && act(VICTIM, count_held) &&
	       parties[VICTIM].result.index == choice;
}

static void expect_no_other_holders(void)
{
	for (size_t i = 0; i < CHOICES; i++) {
		size_t held = victim_has(i) + (i ? 0 : (size_t)held_from(DOOMED));
		size_t listed = info_of(choices[i]).holder_count;

		for (enum role role = 0; role < ROLES; role++)
			held += parties[role].alone[i] != 0;
		EXPECT(held <= 1 && listed == held,
		       "choice %zu has %zu holders, and %zu were told so", i, listed, held);
	}
}

static void free_the_keys(void)
{
	for (enum role role = RIVAL; role < ROLES; role++)
		if (parties[role].dl)
			EXPECT_OK(act(role, free_those_held_alone));
	parties_settle();
}

/* The audit that follows knows only of KEY. */
static void end_the_batch(const struct trial *trial)
{
	if (trial->is_killed)
		return;
	EXPECT(!info_of(&second_key).waiting, "a batch that has ended is still in line");
	EXPECT_OK(act(VICTIM, give_up_all));
	parties_settle();
}

/* ---- Trying ---- */

static void free_key_was_granted(const struct trial *trial)
{
	expect_no_other_holders();
	for (size_t i = 0; i < CHOICES && !trial->is_killed && !parties[VICTIM].count; i++)
		EXPECT(info_of(choices[i]).holder_count, "a batch was refused a free key");
	free_the_keys();
	end_the_batch(trial);
}

/* The time fixes the order in which the keys are tried. */
#define BOTH_USED \
	{RIVAL, hold_key}, {RIVAL, hold_second_key}, \
	{ \
		RIVAL, free_those_held_alone, .time_ns = MS \
	}

static void hold_the_first(const struct trial *trial)
{
	(void)trial;
	try_alone(hold_key);
}

static void hold_the_second(const struct trial *trial)
{
	(void)trial;
	try_alone(hold_second_key);
}

static const struct meddling keep_first = {"took the first key", hold_the_first};
static const struct meddling keep_second = {"took the second key", hold_the_second};

SCENARIO(try_a_batch, MUTEXES, .before = {BOTH_USED}, .operation = try_either,
         .meddlings = {&keep_first, &keep_second}, .expect = free_key_was_granted)

LONG_SCENARIO(try_a_batch_of_new_keys, MUTEXES, .before = {{RIVAL, sweep, .time_ns = MS}},
              .operation = try_either, .meddlings = {&keep_first, &keep_second, &keep_each},
              .expect = free_key_was_granted)

/* ---- Waiting: the neighbour holds both keys ---- */

#define BOTH_HELD \
	{NEIGHBOUR, hold_key}, \
	{ \
		NEIGHBOUR, hold_second_key, .time_ns = MS \
	}

static void release_the_first(const struct trial *trial)
{
	(void)trial;
	EXPECT_OK(act(NEIGHBOUR, free_key));
}

static void release_the_second(const struct trial *trial)
{
	(void)trial;
	EXPECT_OK(act(NEIGHBOUR, free_second_key));
}

static const struct meddling free_first = {"released the first key", release_the_first};
static const struct meddling free_second = {"released the second key", release_the_second};

/* No time has passed, so the batch must have seen the release or been rung. */
static void any_release_serves_it(const struct trial *trial)
{
	expect_no_other_holders();
	if (!trial->meddling)
		release_the_second(trial);
	parties_settle();
	EXPECT(trial->is_killed || act(VICTIM, count_held) == 1, "the batch missed a release");
	free_the_keys();
	expect_no_other_holders();
	end_the_batch(trial);
}

LONG_SCENARIO(batch_joins_two_lines, MUTEXES, .before = {BOTH_HELD}, .operation = wait_for_either,
              .meddlings = {&free_first, &free_second}, .expect = any_release_serves_it)

/* A release of KEY may have rung the batch, which then owes the ring to the rival. */
static void next_in_line_is_served(const struct trial *trial)
{
	expect_no_other_holders();
	free_the_keys();
	expect_no_other_holders();
	end_the_batch(trial);
	EXPECT(trial->is_killed || count_held(rival()) == 1, "the next in line was not woken");
}

static void batch_and_next_are_served(const struct trial *trial)
{
	EXPECT(trial->is_killed || act(VICTIM, count_held) == 1, "the batch missed a release");
	next_in_line_is_served(trial);
}

#define RIVAL_BEHIND_THE_BATCH \
	MUTEXES, .meddlings = {&free_first}, \
		 .before = {BOTH_HELD, \
	                    {VICTIM, wait_for_either, .time_ns = MS}, \
	                    {RIVAL, stand_in_line}}

SCENARIO(keeper_serves_a_batch, RIVAL_BEHIND_THE_BATCH,
         .wakes_keeper = {NEIGHBOUR, free_second_key}, .expect = batch_and_next_are_served)

LONG_SCENARIO(cancel_a_batch, RIVAL_BEHIND_THE_BATCH, .operation = cancel,
              .expect = next_in_line_is_served)
