/* SPDX-License-Identifier: MIT */
/*
 * One transaction deletes a semaphore's two directories and its own node, so it fails
 * whole while anyone is in line or has a lease. Curator depends on that: it makes a
 * missing directory and then its node in separate requests, and if the directory goes
 * in between, it tries again for a lock node but throws for a lease. It has its lock
 * node by then, which keeps the directory of leases in place.
 *
 * A client cannot tell a container from a node that an operator made to carry an ACL
 * or a quota. So only a semaphore's creator sweeps it, and tries until it is gone.
 */
#include "sweeper.h"

#include "deadline.h"
#include "names.h"

#include <stdio.h>
#include <stdlib.h>

enum part { LOCKS, LEASES, SEMAPHORE, PART_COUNT }; /* in order of deletion */

struct sweep {
	TAILQ_ENTRY(sweep) link;
	struct sweeper *sweeper;
	int64_t due_at;
	char *paths[PART_COUNT];
	bool is_missing[PART_COUNT];         /* the server removed it, or nobody made it */
	zoo_op_result_t results[PART_COUNT]; /* one for each part that is not missing */
};

static void sweep_free(struct sweep *sweep)
{
	for (int part = 0; part < PART_COUNT; part++)
		free(sweep->paths[part]);
	free(sweep);
}

static struct sweep *sweep_new(struct sweeper *sweeper, const char *semaphore)
{
	static const char *const suffixes[] = {
		[LOCKS] = "/" LOCK_DIRECTORY, [LEASES] = "/" LEASE_DIRECTORY, [SEMAPHORE] = ""};
	struct sweep *sweep = calloc(1, sizeof(*sweep));

	if (!sweep)
		return NULL;
	sweep->sweeper = sweeper;
	for (int part = 0; part < PART_COUNT; part++) {
		if (asprintf(&sweep->paths[part], "%s%s", semaphore, suffixes[part]) < 0) {
			sweep->paths[part] = NULL;
			sweep_free(sweep);
			return NULL;
		}
	}
	return sweep;
}

/* The delay saves a key in steady use from being made anew for each permit. */
static void postpone(struct sweep *sweep)
{
	sweep->is_missing[LOCKS] = sweep->is_missing[LEASES] = false;
	sweep->due_at = deadline_after(session_beat_interval(sweep->sweeper->session));
	TAILQ_INSERT_TAIL(&sweep->sweeper->waiting, sweep, link);
}

static void on_swept(int result, const void *context);

static void send_sweep(struct sweep *sweep)
{
	struct session *session = sweep->sweeper->session;
	zoo_op_t deletes[PART_COUNT];
	int count = 0;

	for (int part = 0; part < PART_COUNT; part++) {
		if (!sweep->is_missing[part])
			zoo_delete_op_init(&deletes[count++], sweep->paths[part], -1);
	}
	if (session->state == DOMLOCK_ZK_CONNECTED &&
	    zoo_amulti(session->client, count, deletes, sweep->results, on_swept, sweep) == ZOK) {
		TAILQ_INSERT_TAIL(&sweep->sweeper->sent, sweep, link);
		session_use(session);
	} else {
		postpone(sweep);
	}
}

/* The part whose delete made the transaction fail. Those before it report success. */
static enum part failed_part(const struct sweep *sweep)
{
	const zoo_op_result_t *result = sweep->results;
	enum part part = LOCKS;

	while (part < SEMAPHORE && (sweep->is_missing[part] || (result++)->err == ZOK))
		part++;
	return part;
}

static bool is_worth_repeating(const struct sweep *sweep, int result)
{
	/* Children besides its two directories are someone else's, and may be there to stay. */
	if (result == ZNOTEMPTY && failed_part(sweep) == SEMAPHORE)
		return sweep->is_missing[LOCKS] || sweep->is_missing[LEASES];
	return result != ZOK && result != ZNONODE && result != ZNOAUTH;
}

static void on_swept(int result, const void *context)
{
	struct sweep *sweep = (struct sweep *)context;
	struct session *session = sweep->sweeper->session;

	pthread_mutex_lock(&session->lock);
	TAILQ_REMOVE(&sweep->sweeper->sent, sweep, link);
	if (result == ZNONODE && failed_part(sweep) != SEMAPHORE) {
		sweep->is_missing[failed_part(sweep)] = true;
		send_sweep(sweep);
	} else if (is_worth_repeating(sweep, result)) {
		postpone(sweep);
	} else {
		sweep_free(sweep);
	}
	session_end_use(session);
	pthread_mutex_unlock(&session->lock);
}

static void send_due(struct sweeper *sweeper, int64_t time)
{
	/* One that cannot be sent joins the queue again, after this. */
	const struct sweep *last = TAILQ_LAST(&sweeper->waiting, sweeps);
	bool is_done = !last || sweeper->session->state != DOMLOCK_ZK_CONNECTED;

	while (!is_done && TAILQ_FIRST(&sweeper->waiting)->due_at <= time) {
		struct sweep *sweep = TAILQ_FIRST(&sweeper->waiting);

		is_done = sweep == last;
		TAILQ_REMOVE(&sweeper->waiting, sweep, link);
		send_sweep(sweep);
	}
}

void sweeper_init(struct sweeper *sweeper, struct session *session)
{
	*sweeper = (struct sweeper){.session = session};
	TAILQ_INIT(&sweeper->waiting);
	TAILQ_INIT(&sweeper->sent);
}

void sweeper_destroy(struct sweeper *sweeper)
{
	for (struct sweep *sweep = TAILQ_FIRST(&sweeper->waiting), *next; sweep; sweep = next) {
		next = TAILQ_NEXT(sweep, link);
		sweep_free(sweep);
	}
}

void sweeper_add(struct sweeper *sweeper, const char *semaphore)
{
	struct sweep *sweep = sweep_new(sweeper, semaphore);

	/* A session that is about to end cannot do it later. */
	if (sweep && (sweeper->is_hurried || sweeper->session->is_on_demand))
		send_sweep(sweep);
	else if (sweep)
		postpone(sweep);
	/* Heartbeats alone would send them in bursts, which acquires would wait behind. */
	send_due(sweeper, deadline_now());
}

void sweeper_hear(struct sweeper *sweeper, enum session_news news)
{
	struct sweep *sweep;

	if (news == SESSION_HEARD)
		send_due(sweeper, deadline_now());
	while (news == SESSION_ENDED && (sweep = TAILQ_FIRST(&sweeper->sent))) {
		TAILQ_REMOVE(&sweeper->sent, sweep, link);
		postpone(sweep);
		session_end_use(sweeper->session);
	}
}

void sweeper_hurry(struct sweeper *sweeper)
{
	sweeper->is_hurried = true;
	send_due(sweeper, NEVER);
}
