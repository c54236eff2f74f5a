/* SPDX-License-Identifier: MIT */
/*
 * What a hand-over costs with many processes in one line. Each sleeps through its hold and then
 * asks again. With a dozen or more, the first in line has waited for over 1 ms, so none may
 * overtake it (G6) and the permit really changes hands.
 */
#include "probe.h"
#include "process.h"
#include "table.h"
#include "team.h"

#include <errno.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FIRST_LAP_MAX_NS (2 * SECOND)

enum { HOLD_NS = 100 * MICROSECOND, LOOK_NS = 10 * MILLISECOND };

static _Atomic size_t *last_holder;

/* A process that gets the permit straight back counts for nothing. */
static void hold(size_t index)
{
	if (atomic_exchange(last_holder, index) != index)
		team_count_grant(index);
	sleep_ns(HOLD_NS);
}

static void measure_line(void (*body)(size_t index))
{
	last_holder = shared_memory(sizeof(*last_holder));
	team_start(body, settings.processes);
	/* The first lap pays for forming the line. One that has collapsed never finishes it. */
	int64_t end = now_ns() + FIRST_LAP_MAX_NS;

	while (team_grants() < (int64_t)settings.processes && now_ns() < end)
		sleep_ns(LOOK_NS);
	struct team_work work = team_measure();

	team_report_cost(work);
	if (work.grants)
		report("least_share", (double)work.least_grants * (double)settings.processes /
		                              (double)work.grants);
}

/* ---- line ---- */

static void line_member(size_t index)
{
	peer_enter(0);
	team_ready();
	for (;;) {
		settings.peer->acquire();
		hold(index);
		settings.peer->release();
	}
}

static void line_round(void)
{
	table_create_roomy();
	measure_line(line_member);
}

const struct scenario scenario_line = {.name = "line", .isolated = true, .round = line_round};

/* ---- baton: the floor, with no table. Each process wakes the next on a bare futex. ---- */

static _Atomic uint32_t *has_baton; /* a word for each process */

static void runner(size_t index)
{
	_Atomic uint32_t *mine = &has_baton[index];
	_Atomic uint32_t *next = &has_baton[(index + 1) % settings.processes];

	team_ready();
	for (;;) {
		while (!atomic_exchange(mine, false))
			require(syscall(SYS_futex, mine, FUTEX_WAIT, false, NULL) == 0 ||
			                errno == EAGAIN,
			        "futex");
		hold(index);
		*next = true;
		require(syscall(SYS_futex, next, FUTEX_WAKE, 1) >= 0, "futex");
	}
}

static void baton_round(void)
{
	has_baton = shared_memory(settings.processes * sizeof(*has_baton));
	has_baton[0] = true;
	measure_line(runner);
}

const struct scenario scenario_baton = {.name = "baton", .isolated = true, .round = baton_round};
