/* SPDX-License-Identifier: MIT */
#include "common/signals.h"

#include "common/fail.h"
#include "common/text.h"

#include <errno.h>
#include <poll.h>
#include <time.h>
#include <unistd.h>

void signals_add(sigset_t *set, const int *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct sigaction action;

		if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			sigaddset(set, numbers[i]);
	}
}

int signals_open(const sigset_t *set)
{
	int fd = signalfd(-1, set, SFD_CLOEXEC | SFD_NONBLOCK);

	if (fd < 0)
		fail_errno("receive signals", errno, NULL);
	pthread_sigmask(SIG_BLOCK, set, NULL);
	return fd;
}

bool signals_next(int fd, struct signalfd_siginfo *out)
{
	return read(fd, out, sizeof(*out)) == sizeof(*out);
}

void await_either(int first, int second, int64_t timeout_ns)
{
	struct pollfd fds[] = {{.fd = first, .events = POLLIN}, {.fd = second, .events = POLLIN}};
	struct timespec timeout = {timeout_ns / NS_PER_SECOND, timeout_ns % NS_PER_SECOND};

	/* Callers look at their state again, so an early return does no harm. */
	ppoll(fds, COUNT_OF(fds), timeout_ns < 0 ? NULL : &timeout, NULL);
}

int64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

int64_t timeout_left(int64_t timeout_ns, int64_t since_ns)
{
	if (timeout_ns <= 0)
		return timeout_ns;

	int64_t left_ns = timeout_ns - (monotonic_ns() - since_ns);

	return left_ns > 0 ? left_ns : 1;
}
