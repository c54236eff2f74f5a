/* SPDX-License-Identifier: MIT */
/* Clocks, memory and child processes. Whatever fails ends the program with its cause. */
#ifndef BENCH_PROCESS_H
#define BENCH_PROCESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdnoreturn.h>
#include <sys/types.h>
#include <time.h>

enum { MICROSECOND = 1000, MILLISECOND = 1000000, CHILDREN_MAX = 64 };
#define SECOND INT64_C(1000000000)

noreturn void fail_with_errno(const char *call);

static inline void require(bool succeeded, const char *call)
{
	if (!succeeded)
		fail_with_errno(call);
}

/* For calls that return their error, as pthread's do. */
void require_zero(int error, const char *call);

int64_t clock_ns(clockid_t clock);
int64_t now_ns(void);
void sleep_ns(int64_t span_ns);

/* Zeroed, and shared with the children that start later. */
void *shared_memory(size_t size);
void shared_free(void *memory, size_t size);

size_t cpu_count(void);

/* Keeps this process on one of the CPUs that it may use. */
void pin_to_cpu(size_t index);

/* A thread with a small stack, which lasts as long as its process. */
void thread_start(void *(*body)(void *), void *argument);

struct child {
	pid_t pid;
	int pipe;
};

/* The child dies with its parent. */
struct child child_start(void (*body)(size_t index), size_t index);

/* In a child: sends the parent a number. */
void child_tell(int64_t number);

/* The next number that the child sent. */
int64_t child_hear(struct child child);
bool child_speaks_within(struct child child, int64_t span_ns);

/* User and system time so far, of all its threads. */
int64_t child_cpu_ns(struct child child);

/* Waits for a child to end by itself, with success. */
void child_finish(struct child child);

/* Returns once all its threads have stopped. */
void child_stop(struct child child);

/* Kills and reaps a child that must not have ended by itself. */
void child_kill(struct child child);

#endif
