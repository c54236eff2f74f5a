/* SPDX-License-Identifier: MIT */
#include "proof/chaos/storm.h"

#include "core/fixture.h"
#include "proof/chaos/mixed.h"
#include "proof/chaos/pace.h"
#include "proof/chaos/roles.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define TICK (MS / 5)
#define PATIENCE (30 * SECOND) /* a thread that takes no step for this long hangs */

enum { KILLS_PER_ROLL_CALL = 200, STEPS_PER_BLOW = 200, RULER_STEPS_PER_BLOW = 8 };

static struct process {
	struct child child;
	enum { RUNNING, STOPPED, DYING } state;
	uint64_t due_steps; /* running: when the next blow falls */
	int64_t due_time;   /* running: when it counts as hung; stopped: when that ends */
} processes[PROCESSES];

static struct dice dice;
static struct toll toll;

static uint64_t steps_of(int index)
{
	uint64_t steps = 0;

	for (int thread = 0; thread < THREADS; thread++)
		steps += witness->posts[index].steps[thread];
	return steps;
}

/* Blows are paced by work done and not by time, so a slow machine tests just as much. */
static void let_run(int index)
{
	uint32_t most = index == RULER ? RULER_STEPS_PER_BLOW : STEPS_PER_BLOW;

	processes[index].state = RUNNING;
	processes[index].due_steps = steps_of(index) + (roll(&dice, 8) ? roll(&dice, most) : 0);
	processes[index].due_time = time_now() + PATIENCE;
}

static void live(int line, void *argument)
{
	int index = *(int *)argument;
	uint32_t stream = roll(&dice, UINT32_MAX);

	(void)line;
	if (mixed_is_on() && roll(&dice, 2))
		mixed_run_role(index, stream);
	run_role(index, stream);
}

static void start(int index)
{
	struct post *post = &witness->posts[index];

	for (int thread = 0; thread < THREADS; thread++)
		for (int seat = 0; seat < SEATS_PER_THREAD; seat++)
			post->seats[thread][seat].tag = 0;
	pace_note_death(post);
	post->is_doomed = false;
	post->has_other_library = false;
	let_run(index);
	processes[index].child = child_start(live, &index);
}

static void doom(int index)
{
	witness_doom(&witness->posts[index]);
	REQUIRE(kill(processes[index].child.pid, SIGKILL) == 0);
	processes[index].state = DYING;
}

static bool reap(int index, int options)
{
	struct process *process = &processes[index];
	int status = 0;
	pid_t pid = waitpid(process->child.pid, &status, options);

	if (witness->has_complaint)
		ck_abort_msg("the witness complained after %llu kills",
		             (unsigned long long)toll.kills);
	if (pid == 0)
		return false;
	ck_assert_msg(process->state == DYING && WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL,
	              "process %d ended by itself, with status %#x", index, status);
	close(process->child.line);
	toll.kills++;
	return true;
}

static void stop(int index)
{
	/* Now and then for long enough that its waiters are passed over. */
	uint32_t most = roll(&dice, 32) ? 5 * MS : 200 * MS;

	REQUIRE(kill(processes[index].child.pid, SIGSTOP) == 0);
	processes[index].state = STOPPED;
	processes[index].due_time = time_now() + roll(&dice, most);
	toll.stops++;
}

static void resume(int index)
{
	REQUIRE(kill(processes[index].child.pid, SIGCONT) == 0);
	let_run(index);
}

static void tend(int index)
{
	const struct process *process = &processes[index];

	if (reap(index, WNOHANG)) {
		start(index);
	} else if (process->state == STOPPED && time_now() >= process->due_time) {
		(roll(&dice, 4) ? resume : doom)(index);
	} else if (process->state == RUNNING && steps_of(index) >= process->due_steps) {
		(roll(&dice, 4) ? doom : stop)(index);
	} else if (process->state == RUNNING && time_now() >= process->due_time) {
		ck_abort_msg("process %d hangs", index);
	}
}

/* Two steps, so that one of them began after the roll call did. */
static void await_steps(int index, int thread, const char *circumstance)
{
	const _Atomic uint64_t *steps = &witness->posts[index].steps[thread];
	int64_t deadline = time_now() + PATIENCE;

	for (uint64_t goal = *steps + 2; *steps < goal; nap(TICK)) {
		for (int other = 0; other < PROCESSES; other++)
			reap(other, WNOHANG);
		if (time_now() >= deadline)
			ck_abort_msg("thread %d of process %d hangs %s", thread, index,
			             circumstance);
	}
}

/* Kills would put an end to any hang, so they cease until every thread has shown that it moves. */
static void call_the_roll(void)
{
	witness->is_roll_call = true;
	for (int index = 0; index < PROCESSES; index++)
		if (processes[index].state == DYING && reap(index, 0))
			start(index);
	for (int index = 0; index < PROCESSES; index++)
		if (processes[index].state == RUNNING)
			await_steps(index, 0, "while others are stopped");

	for (int index = 0; index < PROCESSES; index++)
		resume(index);
	for (int index = 0; index < PROCESSES; index++)
		for (int thread = 0; thread < (index < WORKERS ? THREADS : 1); thread++)
			await_steps(index, thread, "with nobody stopped");

	for (int index = 0; index < PROCESSES; index++)
		let_run(index);
	witness->is_roll_call = false;
	toll.roll_calls++;
}

struct toll storm_run(uint64_t kills)
{
	dice = dice_make(0);
	for (int index = 0; index < PROCESSES; index++)
		start(index);
	while (toll.kills < kills) {
		nap(TICK);
		for (int index = 0; index < PROCESSES; index++)
			tend(index);
		if (toll.kills / KILLS_PER_ROLL_CALL > toll.roll_calls)
			call_the_roll();
	}
	for (int index = 0; index < PROCESSES; index++)
		doom(index);
	for (int index = 0; index < PROCESSES; index++)
		reap(index, 0);
	return toll;
}
