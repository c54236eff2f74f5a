/* SPDX-License-Identifier: MIT */
/*
 * Real child processes, kept in step through a socket. libcheck can report a
 * child's failed assertion as a pass, so children use REQUIRE and the parent
 * asserts on how they end.
 */
#ifndef TESTS_CHILD_H
#define TESTS_CHILD_H

#include "sys/clock.h"

#include <stdint.h>
#include <sys/types.h>

#define MS MILLISECOND

#define REQUIRE(condition) ((condition) ? (void)0 : child_fail(__FILE__, __LINE__, #condition))
_Noreturn void child_fail(const char *file, int line, const char *condition);

struct child {
	pid_t pid;
	int line; /* to the child */
};

/* Forks and runs body(line to the parent, argument). The child dies with its parent. */
struct child child_start(void (*body)(int line, void *argument), void *argument);

void child_finish(struct child *child); /* waits, and asserts that it exited with 0 */
void child_kill(struct child *child);   /* asserts that SIGKILL is what ended it */
void child_stop(struct child *child);   /* returns once all its threads have stopped */
void child_continue(struct child *child);

/* One number each way. Both end the process with a failure if the other side has gone. */
void line_send(int line, int64_t number);
int64_t line_receive(int line);

#endif
