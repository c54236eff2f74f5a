/* SPDX-License-Identifier: MIT */
#include "sys/futex.h"

#include "sys/clock.h"
#include "sys/error.h"

#include <errno.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef SYS_futex_waitv
#define SYS_futex_waitv 449
#endif

enum { OP_WAIT = 0, OP_WAKE = 1, WORD_OF_32_BITS = 2 };

/* The kernel's robust_list_head, and its only entry. */
struct robust {
	void *first;
	long offset; /* from an entry to its word */
	void *pending;
	void *entry;
};

struct futex_watch futex_watch(_Atomic uint32_t *word, uint32_t expected)
{
	return (struct futex_watch){expected, (uintptr_t)word, WORD_OF_32_BITS, 0};
}

void futex_wait(_Atomic uint32_t *word, uint32_t expected, int64_t timeout_ns)
{
	int64_t span = earlier(later(timeout_ns, 0), DAY);
	long timeout[2] = {(long)(span / SECOND), (long)(span % SECOND)};

	syscall(SYS_futex, word, OP_WAIT, expected, timeout, NULL, 0);
}

bool futex_wake_all(_Atomic uint32_t *word)
{
	return syscall(SYS_futex, word, OP_WAKE, INT_MAX, NULL, NULL, 0) > 0;
}

bool futex_wait_any(const struct futex_watch *watches, size_t count, int64_t timeout_ns)
{
	struct timespec now;

	/* The kernel's own clock, whichever clock_read() is linked. */
	clock_gettime(CLOCK_MONOTONIC, &now);

	int64_t span = now.tv_nsec + earlier(later(timeout_ns, 0), DAY);
	int64_t deadline[2] = {now.tv_sec + span / SECOND, span % SECOND};

	return syscall(SYS_futex_waitv, watches, count, 0, deadline, CLOCK_MONOTONIC) >= 0 ||
	       errno == EAGAIN || errno == ETIMEDOUT || errno == EINTR;
}

int robust_new(_Atomic uint32_t *word, struct robust **out)
{
	/*
	 * Shared, because the kernel may reap a killed process's private pages
	 * before it reads the list. Not in the table, where a peer could reach it.
	 */
	struct robust *robust = mmap(NULL, sizeof(*robust), PROT_READ | PROT_WRITE,
	                             MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (robust == MAP_FAILED)
		return error_from_errno("map", "a page for the robust list");
	madvise(robust, sizeof(*robust), MADV_DONTFORK);
	robust->first = &robust->entry;
	robust->entry = robust;
	robust->offset = (long)((uintptr_t)word - (uintptr_t)&robust->entry);
	*out = robust;
	return 0;
}

int robust_arm(struct robust *robust)
{
	if (syscall(SYS_set_robust_list, robust, offsetof(struct robust, entry)) < 0)
		return -ENOSYS;

	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel finds the word the same way */
	_Atomic uint32_t *word = (void *)((uintptr_t)&robust->entry + (uintptr_t)robust->offset);

	atomic_store(word, (uint32_t)syscall(SYS_gettid));
	return 0;
}

void robust_free(struct robust *robust)
{
	munmap(robust, sizeof(*robust));
}
