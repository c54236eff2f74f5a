/* SPDX-License-Identifier: MIT */
/*
 * Stepping all the way to each point of an operation would take time in the
 * square of its length, so a replay runs there on a breakpoint. It is a hardware
 * one, which changes no code and stops no other thread.
 */
#include "proof/step/tracee.h"

#include "proof/step/expect.h"
#include "support/runner.h"

#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>

#ifdef __x86_64__
#define AT_ADDRESS offsetof(struct user, regs.rip)
#define AT_SYSCALL offsetof(struct user, regs.orig_rax)
#define AT_DEBUG(number) (offsetof(struct user, u_debugreg) + (number) * sizeof(long))
#else /* never used: see WORLD_UNFIT */
#define AT_ADDRESS 0
#define AT_SYSCALL 0
#define AT_DEBUG(number) (number)
#endif

#ifndef SYS_clone3
#define SYS_clone3 435
#endif

enum { BREAK_BOUNDARY, BREAK_POINT, BREAK_CONTROL = 7 };
enum { ENABLE_BOUNDARY = 1 << 0, ENABLE_POINT = 1 << 2 };
enum { SYSCALL_STOP = SIGTRAP | 0x80, SYSCALL_BYTES = 2 };

static bool poke(const struct tracee *tracee, int debug_register, uintptr_t value)
{
	return ptrace(PTRACE_POKEUSER, tracee->thread, AT_DEBUG(debug_register), value) == 0;
}

static long peek(const struct tracee *tracee, size_t offset)
{
	return ptrace(PTRACE_PEEKUSER, tracee->thread, offset, 0L);
}

/* Returns the signal that stopped it. */
static int await_stop(pid_t thread)
{
	int status = 0;

	EXPECT(waitpid(thread, &status, __WALL) == thread && WIFSTOPPED(status),
	       "the victim ended with status %#x", status);
	EXPECT((WSTOPSIG(status) | SYSCALL_STOP) == SYSCALL_STOP, "the victim got signal %d",
	       WSTOPSIG(status));
	return WSTOPSIG(status);
}

static void seize(pid_t thread)
{
	if (ptrace(PTRACE_SEIZE, thread, 0L, (long)(PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL)) < 0)
		test_skip("ptrace is refused here");
	EXPECT(ptrace(PTRACE_INTERRUPT, thread, 0L, 0L) == 0, "cannot stop the victim");
	await_stop(thread);
}

static int resume(struct tracee *tracee, int how)
{
	EXPECT(ptrace(how, tracee->thread, 0L, 0L) == 0, "cannot resume the victim");

	int signal = await_stop(tracee->thread);

	tracee->next = (uintptr_t)peek(tracee, AT_ADDRESS);
	return signal;
}

static bool is_at_boundary(const struct tracee *tracee)
{
	return tracee->next == (uintptr_t)world_boundary;
}

/* Other threads run only at these moments, so that every run has one schedule. */
static long finish_syscall(const struct tracee *tracee)
{
	long number = peek(tracee, AT_SYSCALL);

	if (number == SYS_futex || number == SYS_clone || number == SYS_clone3)
		tracee->settle();
	return number;
}

void tracee_attach(struct tracee *tracee)
{
	seize(tracee->thread);
	if (!poke(tracee, BREAK_BOUNDARY, (uintptr_t)world_boundary) ||
	    !poke(tracee, BREAK_CONTROL, ENABLE_BOUNDARY))
		test_skip("there are no hardware breakpoints here");
}

void tracee_begin(struct tracee *tracee)
{
	resume(tracee, PTRACE_CONT);
	EXPECT(is_at_boundary(tracee), "the victim stopped before its operation");
}

bool tracee_step(struct tracee *tracee, struct step *out)
{
	out->address = tracee->next;
	resume(tracee, PTRACE_SINGLESTEP);
	out->syscall = finish_syscall(tracee);
	return !is_at_boundary(tracee);
}

bool tracee_step_to_syscall(struct tracee *tracee, struct step *out)
{
	if (resume(tracee, PTRACE_SYSCALL) != SYSCALL_STOP)
		return false;
	resume(tracee, PTRACE_SYSCALL);
	*out = (struct step){tracee->next - SYSCALL_BYTES, finish_syscall(tracee)};
	return true;
}

bool tracee_run_to(struct tracee *tracee, uintptr_t address, unsigned visit)
{
	struct step step;

	/* A breakpoint may not fire where the thread has just been stopped by one. */
	if (tracee->next == address) {
		if (--visit == 0)
			return true;
		tracee_step(tracee, &step);
	}
	EXPECT(poke(tracee, BREAK_POINT, address) &&
	               poke(tracee, BREAK_CONTROL, ENABLE_BOUNDARY | ENABLE_POINT),
	       "cannot set a breakpoint");
	while (visit) {
		if (tracee_step_to_syscall(tracee, &step))
			continue;
		if (is_at_boundary(tracee))
			return false;
		visit--;
	}
	return true;
}

void tracee_forget_address(const struct tracee *tracee)
{
	EXPECT(poke(tracee, BREAK_CONTROL, ENABLE_BOUNDARY), "cannot clear a breakpoint");
}

uint64_t tracee_page_faults(const struct tracee *tracee)
{
	struct thread_status status;

	EXPECT(world_examine(tracee->process, tracee->thread, &status), "the victim has gone");
	return status.page_faults;
}

void tracee_freeze(struct tracee *tracee)
{
	pid_t threads[THREADS_MAX];

	for (size_t left = world_threads(tracee->process, threads); left--;) {
		if (threads[left] != tracee->thread) {
			seize(threads[left]);
			tracee->frozen[tracee->frozen_count++] = threads[left];
		}
	}
}

void tracee_detach(struct tracee *tracee)
{
	EXPECT(poke(tracee, BREAK_CONTROL, 0), "cannot clear the breakpoints");
	tracee->frozen[tracee->frozen_count++] = tracee->thread;
	while (tracee->frozen_count)
		EXPECT(ptrace(PTRACE_DETACH, tracee->frozen[--tracee->frozen_count], 0L, 0L) == 0,
		       "cannot let the victim go");
}

void tracee_kill(struct tracee *tracee)
{
	EXPECT(kill(tracee->process, SIGKILL) == 0, "cannot kill the victim");
	tracee->frozen[tracee->frozen_count++] = tracee->thread;
	while (tracee->frozen_count) {
		pid_t thread = tracee->frozen[--tracee->frozen_count];

		if (thread != tracee->process)
			EXPECT(waitpid(thread, NULL, __WALL) == thread, "cannot reap a thread");
	}
}
