/* SPDX-License-Identifier: MIT */
/* Scenarios: lines. A waiter's keeper takes the permit for it, so that thread is stepped too. */
#include "proof/step/audit.h"
#include "proof/step/meddlings.h"
#include "proof/step/outcomes.h"

#include <errno.h>

#define MUTEX "* limit=1"

SCENARIO(join_a_line, .rules = MUTEX, .before = {{RIVAL, take}}, .operation = stand_in_line,
         .stake = 1)

SCENARIO(join_a_line_that_grows_a_block, .rules = MUTEX,
         .before = {{RIVAL, take}, {NEIGHBOUR, stand_in_line, .time_ns = MS}},
         .operation = stand_in_line, .stake = 1)

SCENARIO(join_a_line_in_a_dead_members_place, .rules = MUTEX,
         .before = {{RIVAL, take}, {DOOMED, stand_in_line, .dies = true}},
         .operation = stand_in_line, .stake = 1, .meddlings = {&spare_key, &recycle_key})

SCENARIO(leave_a_line, .rules = MUTEX,
         .before = {{RIVAL, take},
                    {NEIGHBOUR, stand_in_line, .time_ns = MS},
                    {VICTIM, stand_in_line}},
         .operation = cancel)

SCENARIO(release_to_a_waiter, .rules = MUTEX,
         .before = {{VICTIM, take}, {NEIGHBOUR, stand_in_line, .time_ns = MS}},
         .operation = give_back, .stake = 1, .expect = neighbour_was_woken)

static void victim_was_served(const struct trial *trial)
{
	EXPECT(trial->is_killed || trial->meddling || act(VICTIM, count_held) == 1,
	       "the keeper did not take the permit");
}

SCENARIO(keeper_takes_over, .rules = MUTEX,
         .before = {{RIVAL, take},
                    {VICTIM, stand_in_line, .time_ns = MS},
                    {NEIGHBOUR, stand_in_line}},
         .wakes_keeper = {RIVAL, give_back}, .stake = 1, .expect = victim_was_served)

/* A further request, which is left to the end of the trial. */
static int ask_again(struct party *self)
{
	const struct domlock_request request = {
		.size = sizeof(request), .targets = &key, .count = 1, .timeout_ns = PATIENCE};

	return domlock_submit(self->dl, &request, &self->second_ticket);
}

static void permits_are_shared(const struct trial *trial)
{
	EXPECT(trial->is_killed || trial->meddling ||
	               (act(NEIGHBOUR, count_held) == 1 && act(VICTIM, count_held) == 1),
	       "the turn did not pass on");
}

/* Resuming rings the victim alone. It takes one permit, goes to the back and rings the next. */
SCENARIO(keeper_passes_the_turn_on,
         .before = {{RIVAL, pause_key},
                    {VICTIM, stand_in_line},
                    {VICTIM, ask_again},
                    {NEIGHBOUR, stand_in_line, .time_ns = MS}},
         .wakes_keeper = {RIVAL, resume_key}, .stake = 1, .expect = permits_are_shared,
         .meddlings = {&spare_key})

/* The time is for kernels without futex_waitv(), where a keeper looks for deaths on a timer. */
SCENARIO(keeper_inherits_from_the_dead, .rules = MUTEX,
         .before = {{DOOMED, take}, {VICTIM, stand_in_line}},
         .wakes_keeper = {DOOMED, .dies = true, .time_ns = MS}, .stake = 1,
         .expect = victim_was_served)

static void victim_timed_out(const struct trial *trial)
{
	EXPECT(trial->is_killed || act(VICTIM, count_held) == 1 ||
	               parties[VICTIM].result.status == -ETIMEDOUT,
	       "the wait did not end");
}

SCENARIO(keeper_times_out, .rules = MUTEX, .before = {{RIVAL, take}, {VICTIM, stand_in_line}},
         .wakes_keeper = {.time_ns = PATIENCE}, .stake = 1, .expect = victim_timed_out)

/* ---- With no lease free ---- */

#define MUTEX_AND_MANY MUTEX "\nraw:" MANY " limit=16"

static int free_one_lease(struct party *self)
{
	return domlock_release(self->dl, self->permits[LEASES - 1]);
}

static int free_the_other_leases(struct party *self)
{
	for (int i = 0; i < LEASES - 1; i++)
		domlock_release(self->dl, self->permits[i]);
	return 0;
}

static void let_time_pass(const struct trial *trial)
{
	(void)trial;
	time_pass(LINE_DELAY_MOST);
}

static const struct meddling idle = {"let 100 ms pass", let_time_pass};

static void neighbour_got_the_lease(const struct trial *trial)
{
	if (trial->is_killed)
		time_pass(LINE_DELAY_MOST);
	EXPECT(act(NEIGHBOUR, count_held) == 1, "the waiter did not get the lease");
	if (!trial->is_killed)
		EXPECT_OK(act(VICTIM, free_the_other_leases));
}

SCENARIO(release_to_a_waiter_for_a_lease, .rules = MUTEX_AND_MANY,
         .before = {{RIVAL, sweep}, {VICTIM, take_every_lease}, {NEIGHBOUR, wait_for_room}},
         .operation = free_one_lease, .meddlings = {&idle}, .expect = neighbour_got_the_lease)

/* The neighbour remembers that every lease was held, and must not believe it for too long. */
static void ask_for_the_key(const struct trial *trial)
{
	(void)trial;
	EXPECT(act(NEIGHBOUR, take) != -ENOSPC, "a free permit was refused for want of a lease");
}

static const struct meddling try_with_a_memo = {"tried the key", ask_for_the_key};

static int hold_the_key_and_the_rest(struct party *self)
{
	return take_every_lease(self) || free_one_lease(self) ||
	       domlock_acquire(self->dl, KEY, 0, &self->permits[LEASES - 1]);
}

static int find_no_lease(struct party *self)
{
	return domlock_acquire(self->dl, "other.example", 0, &(domlock_permit){0}) != -ENOSPC;
}

static void free_the_rest(const struct trial *trial)
{
	if (!trial->is_killed)
		EXPECT_OK(act(VICTIM, free_the_other_leases));
}

SCENARIO(release_the_last_lease, .rules = MUTEX_AND_MANY,
         .before = {{RIVAL, sweep},
                    {VICTIM, hold_the_key_and_the_rest},
                    {NEIGHBOUR, find_no_lease}},
         .operation = free_one_lease, .meddlings = {&try_with_a_memo}, .expect = free_the_rest)

static void free_a_lease(const struct trial *trial)
{
	(void)trial;
	EXPECT_OK(act(NEIGHBOUR, free_one_lease));
}

static const struct meddling give_lease = {"freed a lease", free_a_lease};

/* No time has passed, so the news of the lease cannot have come by a heartbeat. */
static void victim_got_the_lease(const struct trial *trial)
{
	if (!trial->meddling)
		free_a_lease(trial);
	parties_settle();
	EXPECT(trial->is_killed || act(VICTIM, count_held) == 1, "the lease went unnoticed");
	EXPECT_OK(act(NEIGHBOUR, free_the_other_leases));
}

SCENARIO(begin_to_wait_for_a_lease, .rules = MUTEX_AND_MANY,
         .before = {{NEIGHBOUR, take_every_lease}}, .operation = wait_for_room,
         .meddlings = {&give_lease}, .expect = victim_got_the_lease)

SCENARIO(keeper_finds_no_lease, .rules = MUTEX_AND_MANY,
         .before = {{RIVAL, pause_key}, {VICTIM, stand_in_line}, {NEIGHBOUR, take_every_lease}},
         .wakes_keeper = {RIVAL, resume_key}, .meddlings = {&give_lease},
         .expect = victim_got_the_lease)
