/* SPDX-License-Identifier: MIT */
#include "run/run.h"

#include "common/fail.h"
#include "common/signals.h"
#include "common/table.h"
#include "common/text.h"
#include "run/ending.h"
#include "run/guard.h"
#include "run/join.h"
#include "run/origin.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The news of a lost permit can itself be lost. */
#define LOOK_AGAIN_NS NS_PER_SECOND

static int typed_signal; /* the last that the terminal sent, if any */
static int exit_status;

static bool is_typed(const struct signalfd_siginfo *info)
{
	return ending_is_typed((int)info->ssi_signo, info->ssi_code);
}

static bool next_signal(int signals, struct signalfd_siginfo *info)
{
	if (!signals_next(signals, info))
		return false;
	if (is_typed(info))
		typed_signal = (int)info->ssi_signo;
	return true;
}

/* Exit handlers run in reverse, so this one runs after the table has been closed. */
static void pass_interrupt_on(void)
{
	if (typed_signal == SIGINT && exit_status == EXIT_SIGNAL_BASE + SIGINT)
		ending_die_of_interrupt();
}

static void name_keys(const struct demand *demand, struct permit *permit)
{
	char *names = NULL;

	for (size_t i = 0; i < demand->count; i++) {
		char *name = target_key_text(&demand->targets[i], demand->needs[i].keys);

		text_append(&names, "%s%s", i ? " and " : "", name);
		free(name);
	}
	snprintf(permit->subject, sizeof(permit->subject), "%s", names);
	free(names);
}

/* The key is the first target's, in a form that a command with the same --raw takes back. */
static void export_permit(domlock *member, const struct demand *demand, const struct permit *permit)
{
	char *key = wants_raw ? text_format("%s", demand->words[0].word.at)
	                      : target_key_text(demand->targets, demand->needs[0].keys);
	char token[24];

	snprintf(token, sizeof(token), "%" PRIu64, permit->token);
	if (setenv("DOMLOCK_KEY", key, 1) < 0 || origin_export(member) < 0 ||
	    (permit->token ? setenv("DOMLOCK_TOKEN", token, 1) : unsetenv("DOMLOCK_TOKEN")) < 0)
		fail(EXIT_FAILURE, "cannot set the environment: %s", strerror(errno));
	free(key);
}

static void forward_signals(const struct guard *guard, int signals)
{
	for (struct signalfd_siginfo info; next_signal(signals, &info);)
		if (info.ssi_signo != SIGCHLD && info.ssi_signo != SIGPIPE)
			guard_forward(guard, (int)info.ssi_signo, is_typed(&info));
}

static int supervise(const struct permit_source *source, struct permit *permit,
                     const struct launch *launch, int signals)
{
	struct guard guard = guard_start(launch);
	bool is_held = true;
	int status = 0;

	do {
		int64_t sleep_ns = LOOK_AGAIN_NS;

		if (is_held && !source->holds(permit, &sleep_ns)) {
			is_held = false;
			guard_end_command(&guard);
			complain("the permit for %s %s; ending %s", permit->subject, permit->why,
			         launch->command[0]);
		}
		if (permit->kill_at_ns)
			guard_kill_at(&guard, permit->kill_at_ns);
		await_either(signals, is_held ? permit->fd : -1, sleep_ns);
		forward_signals(&guard, signals);
		if (guard_asks_for_signals(&guard)) {
			forward_signals(&guard, signals);
			guard_tell_caught_up(&guard);
		}
	} while (!guard_is_done(&guard, &status));

	/* If `run` was stopped, the guard may have acted alone. */
	if (is_held && permit->kill_at_ns && monotonic_ns() >= permit->kill_at_ns)
		complain("the permit for %s lapsed while this process was stopped; ended %s",
		         permit->subject, launch->command[0]);
	return status;
}

/* The last part of the command's path, cut to fit. */
static const char *label_for(const char *path)
{
	static char label[DOMLOCK_LABEL_MAX + 1];
	const char *slash = strrchr(path, '/');

	snprintf(label, sizeof(label), "%s", slash ? slash + 1 : path);
	return *label ? label : NULL;
}

/* Returns NULL if no member slot came free in time. */
static domlock *join(const struct run_settings *settings, const char *program,
                     const sigset_t *endings)
{
	struct domlock_options options = {
		.label = settings->label ? settings->label : label_for(program),
		.priority = settings->priority,
		.slot_timeout_ns = settings->timeout_ns,
	};
	domlock *member = NULL;
	int code = join_unless_signalled(options, endings, &member);

	if (code < 0 && code != -ETIMEDOUT)
		table_fail(code);
	if (code < 0 && !settings->is_quiet)
		complain("no permit: the wait ran out, as %s", domlock_explain(code));
	return member;
}

int run_with_permit(const struct permit_source *source, const struct run_settings *settings,
                    const char *target, char **command)
{
	static struct permit permit;
	struct launch launch = {.command = command, .grace_ns = settings->grace_ns};
	struct signalfd_siginfo info;
	sigset_t set;

	/* The command's own statuses are mostly small, and must not be mistaken for ours. */
	fail_only_with(EXIT_RUN_FAILED);
	atexit(pass_interrupt_on);
	pthread_sigmask(SIG_SETMASK, NULL, &launch.mask);
	sigemptyset(&set);
	ending_add_signals(&set);

	int64_t since_ns = monotonic_ns();
	domlock *member = join(settings, command[0], &set);

	if (!member)
		return settings->refused_status;
	demand_resolve(settings->demand, member, target);
	name_keys(settings->demand, &permit);

	int signals = signals_open(&set);
	struct permit_request request = {
		.member = member,
		.demand = settings->demand,
		.cost = settings->cost,
		.since_ns = since_ns,
		.timeout_ns = settings->timeout_ns,
		.ttl_ns = settings->ttl_ns,
		.grace_ns = settings->grace_ns,
		.waits_for_room = settings->waits_for_room,
		.interrupt_fd = signals,
	};
	enum permit_outcome outcome = source->take(&request, &permit);

	/* Also a signal that came with the grant keeps the command from starting. */
	if (next_signal(signals, &info)) {
		exit_status = EXIT_SIGNAL_BASE + (int)info.ssi_signo;
	} else if (outcome == PERMIT_GRANTED) {
		/* With SIGCHLD ignored there would be no status to wait for. */
		launch.ignores_children = signal(SIGCHLD, SIG_DFL) == SIG_IGN;
		sigaddset(&set, SIGCHLD);
		/* Complaining into a broken pipe must not cost the command its grace. */
		sigaddset(&set, SIGPIPE);
		close(signals);
		signals = signals_open(&set);
		export_permit(member, settings->demand, &permit);
		launch.kill_at_ns = permit.kill_at_ns;
		exit_status = supervise(source, &permit, &launch, signals);
	} else {
		if (!settings->is_quiet)
			complain("no permit: %s %s", permit.subject, permit.why);
		exit_status = settings->refused_status;
	}
	if (outcome == PERMIT_GRANTED)
		source->give_back();
	return exit_status;
}
