/* SPDX-License-Identifier: MIT */
/* One thread of a child process, under ptrace. */
#ifndef STEP_TRACEE_H
#define STEP_TRACEE_H

#include "proof/step/world.h"

#include <stdbool.h>

enum { NO_SYSCALL = -1 };

struct tracee {
	pid_t process, thread;
	void (*settle)(void); /* lets whatever the thread has woken run until it sleeps again */
	uintptr_t next;       /* the instruction that it is about to run */
	pid_t frozen[THREADS_MAX];
	size_t frozen_count;
};

/* An instruction that has just run. */
struct step {
	uintptr_t address;
	long syscall; /* or NO_SYSCALL */
};

/* Stops the thread. Skips the test if the system does not allow that. */
void tracee_attach(struct tracee *tracee);

/* Runs it to the start of an operation: its next world_boundary(). The one after is the end. */
void tracee_begin(struct tracee *tracee);

/* These give false if the operation ended instead. */
bool tracee_step(struct tracee *tracee, struct step *out);
bool tracee_step_to_syscall(struct tracee *tracee, struct step *out);
bool tracee_run_to(struct tracee *tracee, uintptr_t address, unsigned visit);

/* Before it is stepped past the last address that it was run to. */
void tracee_forget_address(const struct tracee *tracee);

uint64_t tracee_page_faults(const struct tracee *tracee);

/* Stops the other threads of its process too. */
void tracee_freeze(struct tracee *tracee);

/* Lets all of them go. */
void tracee_detach(struct tracee *tracee);

/* Kills the process where it stands. Its parent still has to reap it. */
void tracee_kill(struct tracee *tracee);

#endif
