/* SPDX-License-Identifier: MIT */
/* Futexes, on shared or private memory. Every wait may end early; none is a cancellation point. */
#ifndef DOMLOCK_FUTEX_H
#define DOMLOCK_FUTEX_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The kernel's layout of a robust word. */
#define ROBUST_WAITERS UINT32_C(0x80000000)
#define ROBUST_TID UINT32_C(0x3fffffff)

enum { FUTEX_SET_MAX = 128 };

/* An element of futex_waitv(2), which older headers lack. */
struct futex_watch {
	uint64_t expected;
	uint64_t address;
	uint32_t flags;
	uint32_t reserved;
};

struct futex_watch futex_watch(_Atomic uint32_t *word, uint32_t expected);

void futex_wait(_Atomic uint32_t *word, uint32_t expected, int64_t timeout_ns);

/* Says whether any thread was asleep there. One that is stopped is not. */
bool futex_wake_all(_Atomic uint32_t *word);

/* Sleeps on several words. False, at once, where the system refuses the call. */
bool futex_wait_any(const struct futex_watch *watches, size_t count, int64_t timeout_ns);

/* A robust list of one word, which the kernel marks when the thread that armed it ends. */
struct robust;

int robust_new(_Atomic uint32_t *word, struct robust **out);
int robust_arm(struct robust *robust);   /* stores the calling thread's TID in the word */
void robust_free(struct robust *robust); /* once that thread has been joined */

#endif
