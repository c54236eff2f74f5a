/* SPDX-License-Identifier: MIT */
#ifndef DOMLOCK_THREAD_H
#define DOMLOCK_THREAD_H

#include <pthread.h>
#include <stdint.h>

/* Differs between the running threads of a process. The builtin saves a call, where it exists. */
static inline uintptr_t thread_identity(void)
{
#if __GNUC__ >= 11 && (defined(__x86_64__) || defined(__aarch64__))
	return (uintptr_t)__builtin_thread_pointer();
#else
	return (uintptr_t)pthread_self();
#endif
}

#endif
