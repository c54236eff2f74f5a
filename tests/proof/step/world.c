/* SPDX-License-Identifier: MIT */
#include "proof/step/world.h"

#include "support/child.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#ifndef SYS_futex_waitv
#define SYS_futex_waitv 449
#endif

#define DAWN (1000 * SECOND)

enum { SYSCALL_ARGUMENTS = 6, FUTEX_TIMEOUT_ARGUMENT = 3 };

static struct world {
	_Atomic int64_t now;
	_Atomic uint64_t wakes;
} before_sharing = {DAWN, 0}, *world = &before_sharing;

void *world_share(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	REQUIRE(memory != MAP_FAILED);
	return memory;
}

int64_t world_now(void)
{
	return world->now;
}

void world_reset_clock(void)
{
	if (world == &before_sharing)
		world = world_share(sizeof(*world));
	world->now = DAWN + MS;
}

/* To a whole millisecond, so that how often the clock has been read makes no difference. */
void world_move_clock(int64_t span_ns)
{
	world->now = ((world->now + span_ns) / MS + 1) * MS;
}

__attribute__((noinline)) void world_boundary(void)
{
	__asm__ volatile("" ::: "memory");
}

#ifndef WORLD_UNFIT

static unsigned seed;

__attribute__((constructor)) static void begin(int argc, char **argv)
{
	const char *text = getenv("DOMLOCK_STEP_SEED");

	seed = text ? (unsigned)strtoul(text, NULL, 10) : 0;
	/* Lazy binding would have the tracer step through the dynamic linker. */
	if (argc && !getenv("LD_BIND_NOW") && setenv("LD_BIND_NOW", "1", 1) == 0)
		execv("/proc/self/exe", argv);
}

/* The hash seed decides which keys collide. $DOMLOCK_STEP_SEED gives another. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
ssize_t getrandom(void *buffer, size_t length, unsigned flags)
{
	unsigned state = seed;

	(void)flags;
	for (size_t i = 0; i < length; i++)
		((unsigned char *)buffer)[i] = (unsigned char)rand_r(&state);
	return (ssize_t)length;
}

/* As with a real clock, no two precise readings are equal. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *out)
{
	int64_t now = clock == CLOCK_MONOTONIC_COARSE ? world->now / MS * MS : ++world->now;

	*out = (struct timespec){now / SECOND, now % SECOND};
	return 0;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
long syscall(long number, ...)
{
	static long (*real)(long, ...);
	long args[SYSCALL_ARGUMENTS];
	va_list list;

	if (!real)
		real = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
	va_start(list, number);
	for (int i = 0; i < SYSCALL_ARGUMENTS; i++)
		args[i] = va_arg(list, long);
	va_end(list);

	bool sleeps = number == SYS_futex_waitv ||
	              (number == SYS_futex && ((int)args[1] & FUTEX_CMD_MASK) == FUTEX_WAIT);

	if (sleeps) {
		args[FUTEX_TIMEOUT_ARGUMENT] = 0;
		world_boundary();
	}

	long result = real(number, args[0], args[1], args[2], args[3], args[4], args[5]);

	if (sleeps)
		world_boundary();
	else if (number == SYS_futex)
		world->wakes++;
	return result;
}

#endif

size_t world_threads(pid_t process, pid_t out[THREADS_MAX])
{
	char path[32];
	size_t count = 0;

	snprintf(path, sizeof(path), "/proc/%d/task", process);

	DIR *directory = opendir(path);

	REQUIRE(directory);
	for (const struct dirent *entry; (entry = readdir(directory));) {
		if (entry->d_name[0] == '.')
			continue;
		REQUIRE(count < THREADS_MAX);
		out[count++] = (pid_t)strtol(entry->d_name, NULL, 10);
	}
	closedir(directory);
	return count;
}

bool world_examine(pid_t process, pid_t thread, struct thread_status *out)
{
	char path[48], text[192] = {0}, faults[24];

	snprintf(path, sizeof(path), "/proc/%d/task/%d/stat", process, thread);

	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return false;

	const char *name_end = read(fd, text, sizeof(text) - 1) > 0 ? strrchr(text, ')') : NULL;

	close(fd);
	if (!name_end ||
	    sscanf(name_end, ") %c %*s %*s %*s %*s %*s %*s %23s", &out->state, faults) != 2)
		return false;
	out->page_faults = strtoull(faults, NULL, 10);
	return true;
}

/* One that has just ended is not: the list that it came from may have skipped another. */
static bool thread_is_still(pid_t process, pid_t thread)
{
	struct thread_status status;

	return world_examine(process, thread, &status) &&
	       (status.state == 'S' || status.state == 't' || status.state == 'T');
}

static bool process_is_still(pid_t process, pid_t caller)
{
	pid_t threads[THREADS_MAX];

	for (size_t left = world_threads(process, threads); left--;)
		if (threads[left] != caller && !thread_is_still(process, threads[left]))
			return false;
	return true;
}

void world_settle(const pid_t *processes, size_t count)
{
	for (pid_t caller = gettid();; sched_yield()) {
		/* A thread seen late may have woken one seen early, and then gone to sleep. */
		uint64_t wakes = world->wakes;
		size_t still = 0;

		while (still < count && process_is_still(processes[still], caller))
			still++;
		if (still == count && wakes == world->wakes)
			return;
	}
}
