/* SPDX-License-Identifier: MIT */
/*
 * Time, sleep and chance, for every process of a trial.
 *
 * The program defines clock_gettime(), syscall() and getrandom(), and the
 * dynamic linker gives the library those. The clock moves only when told and no
 * futex times out, so a replay takes the path that was recorded, and no
 * heartbeat can make up for a wake that was never sent.
 */
#ifndef STEP_WORLD_H
#define STEP_WORLD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* Stepping needs x86-64's debug registers, and sanitizers define the same functions. */
#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define WORLD_IS_SANITIZED
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || defined(WORLD_IS_SANITIZED)
#define WORLD_UNFIT "a sanitizer's code would be stepped, not the shipped code"
#elif !defined(__x86_64__)
#define WORLD_UNFIT "the tracer knows only x86-64's registers"
#endif

enum { THREADS_MAX = 8 };

/* Zeroed memory that later children share. */
void *world_share(size_t size);

int64_t world_now(void); /* unlike a reading of the clock, this does not move it */
void world_reset_clock(void);
void world_move_clock(int64_t span_ns);

/* Does nothing. It is called around an operation, and around a sleep, for the tracer to see. */
void world_boundary(void);

/* Returns how many it found. */
size_t world_threads(pid_t process, pid_t out[THREADS_MAX]);

struct thread_status {
	char state; /* as in proc(5) */
	uint64_t page_faults;
};

/* False if the thread has ended. */
bool world_examine(pid_t process, pid_t thread, struct thread_status *out);

/* Waits until all threads of these processes, except the caller, are asleep or stopped. */
void world_settle(const pid_t *processes, size_t count);

#endif
