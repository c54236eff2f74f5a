/* SPDX-License-Identifier: MIT */
#include "isolate.h"

#include "probe.h"
#include "process.h"
#include "table.h"

#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void (*current_round)(void);

/* The leader stays until it is killed, or its children would see it die and might fail. */
static void lead(size_t index)
{
	(void)index;
	require(setpgid(0, 0) == 0, "setpgid");
	current_round();
	child_tell(0);
	pause();
}

/* Returns the exit status of the first that failed, which has said why, or else 0. */
static int reap_descendants(void)
{
	int failure = 0;

	for (int status; wait(&status) >= 0;) {
		if (failure)
			continue;
		if (WIFEXITED(status)) {
			failure = WEXITSTATUS(status);
		} else if (WTERMSIG(status) != SIGKILL) {
			warnx("a child died of signal %d", WTERMSIG(status));
			failure = EXIT_FAILURE;
		}
	}
	require(errno == ECHILD, "wait");
	return failure;
}

void isolate(void (*round)(void))
{
	/* The leader's orphans become ours, so we can tell when the last has left the table. */
	require(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0, "prctl");
	report("cut", false);
	current_round = round;
	struct child leader = child_start(lead, 0);

	/* Here too, since the leader may not have run by the time that it is killed. */
	require(setpgid(leader.pid, leader.pid) == 0, "setpgid");
	bool in_time = child_speaks_within(leader, settings.round_ns + settings.patience_ns);

	require(kill(-leader.pid, SIGKILL) == 0, "kill");
	int failure = reap_descendants();

	table_remove();
	if (failure)
		exit(failure);
	if (in_time)
		child_hear(leader); /* fails if something else killed it */
	else
		report("cut", true);
	close(leader.pipe);
}
