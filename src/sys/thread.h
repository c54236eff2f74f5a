/* SPDX-License-Identifier: MIT */
#ifndef DOMLOCK_THREAD_H
#define DOMLOCK_THREAD_H

#include <pthread.h>
#include <signal.h>

/* pthread_create() with all signals blocked, so that none of the program's goes to the thread. */
static inline int thread_start(pthread_t *thread, void *(*body)(void *), void *argument)
{
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);

	int error = pthread_create(thread, NULL, body, argument);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return error;
}

#endif
