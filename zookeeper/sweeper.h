/* SPDX-License-Identifier: MIT */
/*
 * Removes the directories of the semaphores that this handle created, once they are idle.
 * They are containers, but the server removes only 10,000 of those a minute, which is 55
 * semaphores a second. It still sees to any that we miss.
 *
 * Every call but the first two needs the session's lock.
 */
#ifndef DOMLOCK_ZK_SWEEPER_H
#define DOMLOCK_ZK_SWEEPER_H

#include "session.h"

#include <sys/queue.h>

TAILQ_HEAD(sweeps, sweep);

struct sweeper {
	struct session *session;
	struct sweeps waiting; /* in order of when they are due */
	struct sweeps sent;
	bool is_hurried;
};

void sweeper_init(struct sweeper *sweeper, struct session *session);

/* After the session has stopped. */
void sweeper_destroy(struct sweeper *sweeper);

/* Takes on a semaphore in which its creator has no nodes any more. */
void sweeper_add(struct sweeper *sweeper, const char *semaphore);

void sweeper_hear(struct sweeper *sweeper, enum session_news news);

/* Tries all that wait now, and those added later at once. */
void sweeper_hurry(struct sweeper *sweeper);

#endif
