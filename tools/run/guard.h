/* SPDX-License-Identifier: MIT */
/*
 * The guard is a process between `run`, which holds the permit, and the command.
 *
 * The kernel can kill the command when `run` dies, but not the command's own
 * children, and `sh -c 'curl ...'` would go on fetching without a permit. A
 * process group could be killed whole, but a group of its own takes the command
 * out of the shell's job, and a child can leave it. So the command stays in the
 * job, and the guard adopts its orphans and outlives `run` to kill them all.
 *
 * It also ends them when a signal has ended the command. `run` keeps the permit
 * until the guard has exited, and so until they are gone.
 */
#ifndef TOOLS_GUARD_H
#define TOOLS_GUARD_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct launch {
	char **command;
	sigset_t mask;         /* the signals that were blocked when `run` started */
	bool ignores_children; /* and whether SIGCHLD was ignored */
	int64_t grace_ns;      /* from SIGTERM to SIGKILL */
	int64_t kill_at_ns;    /* if not 0, as for guard_kill_at() */
};

struct guard {
	pid_t pid;
	int orders; /* a socket, whose closing tells the guard that `run` died */
};

struct guard guard_start(const struct launch *launch);

/* Sends a signal to the command, unless it went to a process group that the command is in. */
void guard_forward(const struct guard *guard, int number, bool went_to_group);

/* Ends the command and all its descendants: SIGTERM now, and SIGKILL after the grace. */
void guard_end_command(const struct guard *guard);

/* Sets or moves the time of a SIGKILL for them all. It comes even if `run` is stopped by then. */
void guard_kill_at(const struct guard *guard, int64_t time_ns);

/*
 * Look after each SIGCHLD. If the guard asks, forward every signal that is
 * pending after the question, and then tell it so: it waits for that.
 */
bool guard_asks_for_signals(const struct guard *guard);
void guard_tell_caught_up(const struct guard *guard);

/* Whether the permit can go back; if so, gives the command's exit status as a shell would. */
bool guard_is_done(const struct guard *guard, int *status);

#endif
