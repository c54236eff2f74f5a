/* SPDX-License-Identifier: MIT */
#include "run/ending.h"

#include "common/fail.h"
#include "common/signals.h"

#include <sys/wait.h>

static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};

void ending_add_signals(sigset_t *set)
{
	signals_add(set, numbers, COUNT_OF(numbers));
}

/* A hang-up comes from the kernel too, but goes to the session's leader. */
bool ending_is_typed(int number, int code)
{
	return code == SI_KERNEL && (number == SIGINT || number == SIGQUIT);
}

void ending_die_of_interrupt(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	pthread_sigmask(SIG_UNBLOCK, &set, NULL);
	raise(SIGINT);
}

/* The others often mean "reload" or "report". */
static bool asks_to_stop(int number)
{
	return number == SIGINT || number == SIGQUIT || number == SIGTERM;
}

/*
 * Nothing shows whether a command that trapped a signal exited because of it, and
 * time is no guide: a shell puts a trap off until its foreground child is done.
 * So we go by what the signal asks, and by whether the command succeeded.
 */
bool ending_was_by_signal(int wait_status, const sigset_t *passed_on)
{
	bool has_succeeded = WIFEXITED(wait_status) && WEXITSTATUS(wait_status) == 0;

	for (size_t i = 0; i < COUNT_OF(numbers); i++) {
		int number = numbers[i];

		if (WIFSIGNALED(wait_status) && WTERMSIG(wait_status) == number)
			return true;
		if (sigismember(passed_on, number) && (asks_to_stop(number) || !has_succeeded))
			return true;
	}
	return false;
}
