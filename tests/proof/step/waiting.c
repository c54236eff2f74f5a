/* SPDX-License-Identifier: MIT */
/* Scenarios: lines. A waiter's keeper takes the permit for it, so that thread is stepped too. */
#include "proof/step/audit.h"
#include "proof/step/meddlings.h"
#include "proof/step/outcomes.h"
#include "proof/step/view.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>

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

LONG_SCENARIO(keeper_is_rung_for_every_line, .rules = MUTEX,
              .before = {{RIVAL, pause_every_site}, {VICTIM, stand_in_line, .time_ns = MS}},
              .wakes_keeper = {RIVAL, resume_every_site}, .stake = 1,
              .meddlings = {&spare_key, &keep_key}, .expect = victim_was_served)

static int stop_a_dozer(struct party *self)
{
	pid_t pid = parties[DOOMED].child.pid;

	(void)self;
	EXPECT(kill(pid, SIGSTOP) == 0 && waitpid(pid, NULL, WUNTRACED) == pid, "cannot stop it");
	view_make_dozers();
	return 0;
}

/* The audit could get no answer from the dozer. */
static void dozer_is_passed_over(const struct trial *trial)
{
	neighbour_was_woken(trial);
	party_end(DOOMED);
}

LONG_SCENARIO(ring_a_stopped_dozer, .rules = MUTEX,
              .before = {{VICTIM, take},
                         {DOOMED, stand_in_line, .time_ns = MS},
                         {NEIGHBOUR, stand_in_line, .time_ns = MS},
                         {RIVAL, stop_a_dozer}},
              .operation = give_back, .stake = 1, .meddlings = {&spare_key},
              .expect = dozer_is_passed_over)
