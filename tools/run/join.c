/* SPDX-License-Identifier: MIT */
/*
 * Nothing interrupts domlock_open() while it waits for a member slot. But the
 * process holds nothing then, so a signal handler can simply end it. At worst
 * it has only just joined, and its going counts as a member's death.
 */
#include "run/join.h"

#include "common/fail.h"
#include "common/table.h"
#include "run/ending.h"

#include <unistd.h>

static void end_process(int number, siginfo_t *info, void *unused)
{
	(void)unused;
	if (number == SIGINT && ending_is_typed(number, info->si_code))
		ending_die_of_interrupt();
	_exit(EXIT_SIGNAL_BASE + number);
}

static void set_actions(const sigset_t *set, const struct sigaction *action)
{
	for (int number = 1; number < NSIG; number++)
		if (sigismember(set, number) == 1)
			sigaction(number, action, NULL);
}

int join_unless_signalled(struct domlock_options options, const sigset_t *endings, domlock **out)
{
	set_actions(endings, &(struct sigaction){.sa_sigaction = end_process,
	                                         .sa_flags = SA_SIGINFO | SA_RESETHAND});
	pthread_sigmask(SIG_UNBLOCK, endings, NULL);

	int code = table_try_open(options, out);

	pthread_sigmask(SIG_BLOCK, endings, NULL);
	set_actions(endings, &(struct sigaction){.sa_handler = SIG_DFL});
	return code;
}
