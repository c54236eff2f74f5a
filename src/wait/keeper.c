/* SPDX-License-Identifier: MIT */
#include "wait/keeper.h"

#include "permit/rules_copy.h"
#include "table/health.h"
#include "table/membership.h"
#include "wait/queue.h"
#include "wait/serve.h"
#include "wait/watch.h"

#include <semaphore.h>
#include <signal.h>
#include <sys/prctl.h>

/* How often to look for deaths where futex_waitv() is refused. */
#define POLL_PERIOD (10 * MILLISECOND)

struct launch {
	struct wait_state *waits;
	sem_t is_armed;
	int error;
};

struct sleep {
	struct futex_watch watches[FUTEX_SET_MAX]; /* the bell, then life words */
	size_t count;
	int64_t timeout_ns;
};

static bool is_awaited(const struct wait_state *waits, uint32_t member)
{
	return member != waits->table->self && member_set_has(&waits->awaited, member);
}

static bool notice_deaths(struct wait_state *waits)
{
	bool has_noticed = false;

	for (uint32_t member = 0, end = members_end(waits->table); member < end; member++) {
		if (is_awaited(waits, member) && !member_is_alive(waits->table, member)) {
			member_mark_if_dead(waits->table, member);
			has_noticed = true;
		}
	}
	return has_noticed;
}

static void keeper_round(struct wait_state *waits)
{
	struct table *table = waits->table;
	int64_t now = table_now(table);
	uint64_t lines = atomic_exchange(&table->me->rung, 0);
	uint64_t generation = rules_generation(table);
	bool is_time_to_verify = now >= waits->verify_at || lines == ALL_LINES;

	shm_put(&table->me->heartbeat, (uint64_t)now);
	if (is_time_to_verify) {
		int fault = health_verify(table);

		waits->verify_at = now + HEALTH_PERIOD;
		if (fault)
			requests_finish_all(waits, fault);
		rules_tidy(waits->limiter);
	}
	if (generation != waits->filed_generation) {
		waits->filed_generation = generation;
		requests_refile(waits);
		lines = ALL_LINES;
	}
	/* Serving every queue finds out afresh whom they wait for. */
	if (notice_deaths(waits) || is_time_to_verify) {
		waits->awaited = (struct member_set){0};
		lines = ALL_LINES;
	}
	/* The timed look makes up for a ring that was lost with its ringer (G5). */
	if (now >= waits->heartbeat_at) {
		waits->heartbeat_at = waits->queue_count ? now + LINE_HEARTBEAT : NEVER;
		lines |= queues_changed(waits);
	}
	serve_queues(waits, lines, now);
	requests_time_out(waits, now);
	watch_round(waits, is_time_to_verify);
}

/* Asks the kernel for a wake at this member's death. False if that has come already. */
static bool listen_to(const struct table *table, uint32_t member, struct futex_watch *out)
{
	_Atomic uint32_t *word = &table->members[member].life;
	uint32_t life = atomic_load(word);

	while (life & ROBUST_TID && !(life & ROBUST_WAITERS) &&
	       !atomic_compare_exchange_weak(word, &life, life | ROBUST_WAITERS))
		;
	*out = futex_watch(word, life | ROBUST_WAITERS);
	return member_is_alive(table, member);
}

static void plan_sleep(struct wait_state *waits, uint32_t bell, struct sleep *sleep)
{
	const struct table *table = waits->table;
	int64_t now = table_now(table), until = wait_state_next_due(waits);

	sleep->watches[0] = futex_watch(&table->me->bell, bell);
	sleep->count = 1;
	for (uint32_t member = 0, end = members_end(table); member < end; member++) {
		if (!is_awaited(waits, member))
			continue;
		if (sleep->count == FUTEX_SET_MAX)
			until = earlier(until, now + LINE_HEARTBEAT);
		else if (!listen_to(table, member, &sleep->watches[sleep->count++]))
			until = now;
	}
	sleep->timeout_ns = until - now;
	waits->asleep_until = until;
	waits->armed = waits->awaited;
}

static void keep(struct wait_state *waits)
{
	_Atomic uint32_t *bell = &waits->table->me->bell;
	bool can_listen = true;
	struct sleep sleep;

	for (;;) {
		/* Before the look, so that a ring during it cuts the sleep short. */
		uint32_t rings = atomic_load(bell);

		wait_state_lock(waits);
		if (waits->is_closing)
			break;
		keeper_round(waits);
		plan_sleep(waits, rings, &sleep);
		wait_state_unlock(waits);

		if (sleep.count == 1)
			futex_wait(bell, rings, sleep.timeout_ns);
		else if (can_listen)
			can_listen = futex_wait_any(sleep.watches, sleep.count, sleep.timeout_ns);
		else
			futex_wait(bell, rings, earlier(sleep.timeout_ns, POLL_PERIOD));
	}
	wait_state_unlock(waits);
}

/* On return the kernel clears the life word, as it does at any other end. */
static void *keeper_main(void *argument)
{
	struct launch *launch = argument;
	struct wait_state *waits = launch->waits;
	int error = launch->error = robust_arm(waits->robust);

	prctl(PR_SET_NAME, "domlock");
	sem_post(&launch->is_armed);
	if (!error)
		keep(waits);
	return NULL;
}

int keeper_start(struct wait_state *waits)
{
	struct launch launch = {.waits = waits};
	sigset_t all, before;
	int error = robust_new(&waits->table->me->life, &waits->robust);

	if (error)
		return error;
	waits->verify_at = table_now(waits->table) + HEALTH_PERIOD;
	sem_init(&launch.is_armed, 0, 0);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	error = pthread_create(&waits->keeper, NULL, keeper_main, &launch);
	pthread_sigmask(SIG_SETMASK, &before, NULL);

	if (error) {
		error_record(-ENOMEM,
		             "cannot start a thread: %s; see the limits on tasks and memory "
		             "(ulimit -u and -v, a cgroup's pids.max) and any seccomp filter",
		             strerror(error));
		error = -ENOMEM;
	} else {
		while (sem_wait(&launch.is_armed) < 0)
			;
		if (launch.error) {
			pthread_join(waits->keeper, NULL);
			error = error_set(-ENOSYS, "set_robust_list() is refused here, so a dead "
			                           "process's permits could not come back; allow "
			                           "it in the sandbox or seccomp filter");
		}
	}
	sem_destroy(&launch.is_armed);
	if (error)
		robust_free(waits->robust);
	return error;
}

void keeper_stop(struct wait_state *waits)
{
	struct table *table = waits->table;

	wait_state_lock(waits);
	waits->is_closing = true;
	wait_state_unlock(waits);
	member_ring(table, table->self, 0);
	pthread_join(waits->keeper, NULL);
	robust_free(waits->robust);
	member_mark_if_dead(table, table->self);
}
