/* SPDX-License-Identifier: MIT */
#include "run/guard.h"

#include "common/fail.h"
#include "common/signals.h"
#include "common/text.h"
#include "run/descendants.h"
#include "run/ending.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* How long to let killed processes go before looking for any that they forked meanwhile. */
#define KILL_AGAIN_NS (10 * NS_PER_MS)

struct order {
	enum { SIGNAL, SIGNAL_IF_APART, END, KILL_AT, CAUGHT_UP } action;
	int signal;
	int64_t time_ns;
};

/* What the guard process knows. */
struct watch {
	pid_t command; /* 0 once it has been reaped */
	pid_t job;     /* the process group of `run` */
	int status;    /* the command's, from waitpid() */
	int orders;
	sigset_t heard; /* the signals that `run` has passed on */
	int64_t grace_ns;
	int64_t kill_at_ns;
	bool is_ending;
	int64_t ending_since_ns;
};

static int shell_status(int wait_status)
{
	return WIFSIGNALED(wait_status) ? EXIT_SIGNAL_BASE + WTERMSIG(wait_status)
	                                : WEXITSTATUS(wait_status);
}

static const char *cure_for_tasks(int error)
{
	return error == EAGAIN ? "raise 'ulimit -u', or the cgroup's pids.max" : NULL;
}

/* The guard must not run the exit handlers of `run`, so it cannot use fail(). */
static noreturn void give_up(const char *action)
{
	complain_of_errno(action, errno, cure_for_tasks(errno));
	_exit(EXIT_RUN_FAILED);
}

/* Runs in the child of vfork(). Returns an errno. */
static int become_command(const struct launch *launch, pid_t guard)
{
	/* In case the guard is killed too. If that has happened already, nothing will tell us. */
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != guard)
		return ESRCH;
	if (launch->ignores_children)
		signal(SIGCHLD, SIG_IGN);
	sigprocmask(SIG_SETMASK, &launch->mask, NULL);
	execvp(launch->command[0], launch->command);
	return errno;
}

static bool is_on_path(const char *name)
{
	const char *rest = getenv("PATH");

	for (size_t length; rest; rest = rest[length] ? rest + length + 1 : NULL) {
		char path[PATH_MAX];

		length = strcspn(rest, ":");
		snprintf(path, sizeof(path), "%.*s%s%s", (int)length, rest, length ? "/" : "",
		         name);
		if (access(path, F_OK) == 0)
			return true;
	}
	return false;
}

static const char *cure_for_command(int error)
{
	switch (error) {
	case ENOENT:
	case ENOTDIR:
	case ENAMETOOLONG:
	case ELOOP:
		return "check its name and $PATH";
	case EACCES:
	case ENOEXEC:
		return "check its type and permissions";
	default:
		return cure_for_tasks(error);
	}
}

static noreturn void fail_to_run(const char *name, int error)
{
	char action[PATH_MAX];

	/* execvp() blames permissions if any directory of $PATH is closed to us. Shells do not. */
	if (error == EACCES && !strchr(name, '/') && !is_on_path(name))
		error = ENOENT;
	snprintf(action, sizeof(action), "run %s", name);
	complain_of_errno(action, error, cure_for_command(error));
	_exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE);
}

static pid_t spawn(const struct launch *launch)
{
	static volatile int error;
	pid_t guard = getpid();

	/* NOLINTBEGIN(*vfork,*Vfork): posix_spawn() cannot set a parent-death signal. */
	pid_t pid = vfork();

	if (pid == 0) {
		error = become_command(launch, guard);
		_exit(EXIT_CANNOT_EXECUTE);
	}
	/* NOLINTEND(*vfork,*Vfork) */
	if (pid < 0)
		give_up("start the command");
	if (error) {
		waitpid(pid, NULL, 0);
		fail_to_run(launch->command[0], error);
	}
	return pid;
}

static void end_without_grace(struct watch *watch)
{
	watch->is_ending = true;
	watch->grace_ns = 0;
}

/* Reaps the command and adopted orphans. Returns whether any child is left. */
static bool reap(struct watch *watch)
{
	int status = 0;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
		if (pid == watch->command) {
			watch->command = 0;
			watch->status = status;
			/* When the whole job is killed, the command may be gone before `run` is. */
			if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
				end_without_grace(watch);
		}
	}
	return pid == 0;
}

static bool signal_command(const struct watch *watch, int number)
{
	return watch->command && kill(watch->command, number) == 0;
}

/* Returns whether it reached anyone. */
static bool signal_all(const struct watch *watch, int number)
{
	return descendants_signal(number) > 0 || signal_command(watch, number);
}

static void end_with_grace(struct watch *watch)
{
	if (watch->is_ending)
		return;
	watch->is_ending = true;
	watch->ending_since_ns = monotonic_ns();
	signal_all(watch, SIGTERM);
	signal_all(watch, SIGCONT); /* a stopped process cannot act on SIGTERM */
}

static void obey(struct watch *watch, struct order order)
{
	if (order.action == END) {
		end_with_grace(watch);
	} else if (order.action == KILL_AT) {
		watch->kill_at_ns = order.time_ns;
	} else {
		sigaddset(&watch->heard, order.signal);
		if (order.action == SIGNAL || getpgid(watch->command) != watch->job)
			signal_command(watch, order.signal);
	}
}

static void read_orders(struct watch *watch)
{
	struct order order;
	ssize_t got = -1;

	while (watch->orders >= 0 &&
	       (got = recv(watch->orders, &order, sizeof(order), MSG_DONTWAIT)) > 0)
		obey(watch, order);
	if (got == 0) {
		/* The permit is already someone else's, so there is no time for grace. */
		signal_command(watch, SIGKILL);
		watch->orders = -1;
		end_without_grace(watch);
	}
}

/*
 * A signal to the whole job, such as Ctrl-C, can end the command before `run` has
 * told us of it. But the kernel signals all of a group before any of it can exit,
 * so `run` has that signal by now, and need only be asked.
 */
static void catch_up_with_run(struct watch *watch)
{
	struct order order;

	if (send(watch->orders, "?", 1, MSG_NOSIGNAL) < 0)
		return;
	kill(getppid(), SIGCHLD); /* wakes it */
	/* A permit that is lost from here on was not lost under the command. */
	while (recv(watch->orders, &order, sizeof(order), 0) > 0 && order.action != CAUGHT_UP)
		if (order.action != END)
			obey(watch, order);
}

/* For a command that has been reaped. Blocks while `run` is stopped, unless the answer is plain. */
static bool ended_by_itself(struct watch *watch)
{
	if (ending_was_by_signal(watch->status, &watch->heard))
		return false;
	catch_up_with_run(watch);
	return !ending_was_by_signal(watch->status, &watch->heard);
}

/* Starts the killing if its time has come. Returns how long the guard may sleep. */
static int64_t heed_kill_time(struct watch *watch, int64_t sleep_ns)
{
	int64_t left_ns = watch->kill_at_ns - monotonic_ns();

	if (left_ns <= 0) {
		watch->is_ending = true;
		return 0;
	}
	return watch->is_ending && sleep_ns < left_ns ? sleep_ns : left_ns;
}

static void keep_watch(struct watch *watch, int children)
{
	for (;;) {
		struct signalfd_siginfo unused;
		int64_t sleep_ns = -1;

		signals_next(children, &unused);
		read_orders(watch);
		if (!reap(watch))
			return;
		if (!watch->command && !watch->is_ending) {
			if (ended_by_itself(watch))
				return;
			end_with_grace(watch);
		}
		if (watch->is_ending)
			sleep_ns = watch->grace_ns - (monotonic_ns() - watch->ending_since_ns);
		if (watch->kill_at_ns)
			sleep_ns = heed_kill_time(watch, sleep_ns);
		if (watch->is_ending && sleep_ns <= 0) {
			bool reached = signal_all(watch, SIGKILL);

			if (!reached && !watch->command)
				return;
			/* A command that became another user is out of reach, but `run` waits for
			 * it. */
			sleep_ns = reached ? KILL_AGAIN_NS : -1;
		}
		await_either(children, watch->orders, sleep_ns);
	}
}

static noreturn void guard_main(const struct launch *launch, int orders)
{
	struct watch watch = {.job = getpgrp(),
	                      .orders = orders,
	                      .grace_ns = launch->grace_ns,
	                      .kill_at_ns = launch->kill_at_ns};
	sigset_t set;

	sigemptyset(&watch.heard);
	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	int children = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);

	if (children < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) < 0)
		give_up("watch over the command");
	watch.command = spawn(launch);
	/* Out of the way of whoever kills `run` by its process group or by its name. */
	setsid();
	prctl(PR_SET_NAME, "domlock-guard");
	keep_watch(&watch, children);
	_exit(shell_status(watch.status));
}

struct guard guard_start(const struct launch *launch)
{
	int ends[2];
	sigset_t all, before;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		fail_errno("make a socket", errno, NULL);

	/* The guard is born deaf to every signal that can be blocked. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	pid_t pid = fork();

	if (pid == 0) {
		close(ends[0]);
		guard_main(launch, ends[1]);
	}
	if (pid < 0)
		fail_errno("fork", errno, cure_for_tasks(errno));
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	close(ends[1]);
	return (struct guard){pid, ends[0]};
}

static void send_order(const struct guard *guard, struct order order)
{
	/* If the guard is gone, so is the command, and guard_is_done() will tell. */
	send(guard->orders, &order, sizeof(order), MSG_NOSIGNAL);
}

void guard_forward(const struct guard *guard, int number, bool went_to_group)
{
	send_order(guard, (struct order){.action = went_to_group ? SIGNAL_IF_APART : SIGNAL,
	                                 .signal = number});
}

void guard_end_command(const struct guard *guard)
{
	send_order(guard, (struct order){.action = END});
}

void guard_kill_at(const struct guard *guard, int64_t time_ns)
{
	send_order(guard, (struct order){.action = KILL_AT, .time_ns = time_ns});
}

bool guard_asks_for_signals(const struct guard *guard)
{
	char question;

	return recv(guard->orders, &question, 1, MSG_DONTWAIT) > 0;
}

void guard_tell_caught_up(const struct guard *guard)
{
	send_order(guard, (struct order){.action = CAUGHT_UP});
}

bool guard_is_done(const struct guard *guard, int *status)
{
	int wait_status = 0;

	if (waitpid(guard->pid, &wait_status, WNOHANG | WUNTRACED) != guard->pid)
		return false;
	if (WIFSTOPPED(wait_status)) {
		/* A SIGSTOP for the job can catch it as it leaves, and miss the SIGCONT. */
		kill(guard->pid, SIGCONT);
		return false;
	}
	*status = shell_status(wait_status);
	return true;
}
