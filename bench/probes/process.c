/* SPDX-License-Identifier: MIT */
#include "process.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STACK_SIZE = 256 << 10 };

static int pipe_to_parent = -1;

noreturn void fail_with_errno(const char *call)
{
	err(EXIT_FAILURE, "%s", call);
}

void require_zero(int error, const char *call)
{
	if (error) {
		errno = error;
		fail_with_errno(call);
	}
}

int64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	require(clock_gettime(clock, &now) == 0, "clock_gettime");
	return now.tv_sec * SECOND + now.tv_nsec;
}

int64_t now_ns(void)
{
	return clock_ns(CLOCK_MONOTONIC);
}

void sleep_ns(int64_t span_ns)
{
	struct timespec span = {span_ns / SECOND, span_ns % SECOND};

	while (nanosleep(&span, &span) < 0)
		require(errno == EINTR, "nanosleep");
}

void *shared_memory(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	require(memory != MAP_FAILED, "mmap");
	return memory;
}

void shared_free(void *memory, size_t size)
{
	require(munmap(memory, size) == 0, "munmap");
}

static cpu_set_t allowed_cpus(void)
{
	cpu_set_t allowed;

	require(sched_getaffinity(0, sizeof(allowed), &allowed) == 0, "sched_getaffinity");
	return allowed;
}

size_t cpu_count(void)
{
	cpu_set_t allowed = allowed_cpus();

	return (size_t)CPU_COUNT(&allowed);
}

void pin_to_cpu(size_t index)
{
	cpu_set_t allowed = allowed_cpus(), chosen;

	CPU_ZERO(&chosen);
	for (size_t cpu = 0, seen = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &allowed) && seen++ == index)
			CPU_SET(cpu, &chosen);
	require(sched_setaffinity(0, sizeof(chosen), &chosen) == 0, "sched_setaffinity");
}

void thread_start(void *(*body)(void *), void *argument)
{
	pthread_attr_t attributes;
	pthread_t thread;

	require_zero(pthread_attr_init(&attributes), "pthread_attr_init");
	require_zero(pthread_attr_setstacksize(&attributes, STACK_SIZE), "set a stack's size");
	require_zero(pthread_create(&thread, &attributes, body, argument), "pthread_create");
	require_zero(pthread_detach(thread), "pthread_detach");
	pthread_attr_destroy(&attributes);
}

struct child child_start(void (*body)(size_t index), size_t index)
{
	pid_t parent = getpid();
	int ends[2];

	require(pipe2(ends, O_CLOEXEC) == 0, "pipe");
	pid_t pid = fork();

	require(pid >= 0, "fork");
	if (pid == 0) {
		require(prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent, "prctl");
		close(ends[0]);
		pipe_to_parent = ends[1];
		body(index);
		_exit(EXIT_SUCCESS);
	}
	close(ends[1]);
	return (struct child){pid, ends[0]};
}

void child_tell(int64_t number)
{
	require(write(pipe_to_parent, &number, sizeof(number)) == sizeof(number), "write");
}

int64_t child_hear(struct child child)
{
	int64_t number;

	if (read(child.pipe, &number, sizeof(number)) != sizeof(number))
		errx(EXIT_FAILURE, "a child ended early");
	return number;
}

bool child_speaks_within(struct child child, int64_t span_ns)
{
	struct pollfd watched = {.fd = child.pipe, .events = POLLIN};
	int ready = poll(&watched, 1, (int)(span_ns / MILLISECOND));

	require(ready >= 0, "poll");
	return ready > 0;
}

int64_t child_cpu_ns(struct child child)
{
	clockid_t clock;

	require_zero(clock_getcpuclockid(child.pid, &clock), "clock_getcpuclockid");
	return clock_ns(clock);
}

static int reap(struct child child)
{
	int status;

	require(waitpid(child.pid, &status, 0) == child.pid, "waitpid");
	close(child.pipe);
	return status;
}

void child_finish(struct child child)
{
	if (reap(child) != 0)
		errx(EXIT_FAILURE, "a child failed");
}

void child_stop(struct child child)
{
	int status;

	require(kill(child.pid, SIGSTOP) == 0, "kill");
	require(waitpid(child.pid, &status, WUNTRACED) == child.pid, "waitpid");
	if (!WIFSTOPPED(status))
		errx(EXIT_FAILURE, "a child ended early");
}

void child_kill(struct child child)
{
	require(kill(child.pid, SIGKILL) == 0, "kill");
	int status = reap(child);

	if (!WIFSIGNALED(status) || WTERMSIG(status) != SIGKILL)
		errx(EXIT_FAILURE, "a child ended early");
}
