/* SPDX-License-Identifier: MIT */
#include "wait/keeper.h"

#include "permit/lease_search.h"
#include "permit/rules_copy.h"
#include "permit/sweep.h"
#include "table/health.h"
#include "table/membership.h"

#include <semaphore.h>
#include <signal.h>
#include <sys/prctl.h>

/* How often to look for deaths where futex_waitv() is refused. */
#define POLL_PERIOD (10 * MILLISECOND)

/*
 * For a punctual timer, the keeper asks to wake this much early and spins for the rest.
 * It does so at most once a period, which is a tenth of a core.
 */
#define SPIN_SPAN (80 * MICROSECOND)
#define SPIN_PERIOD (10 * SPIN_SPAN)

/* Unless the census shows cause for more, a patrol tries one queue in 16, within these bounds. */
enum { PATROL_SHARE = 16, PATROL_LEAST = 16, PATROL_MOST = 64 };

struct launch {
	struct keeper *keeper;
	sem_t is_armed;
	int error;
};

/* One turn of the keeper's loop. It holds the lock for keeper_round() alone. */
struct round {
	int64_t now;
	bool has_verified, has_fault;

	/* What is left to do afterwards, because it can take long. */
	bool wants_sweep, wants_expiries;
	size_t leases_wanted;
	int64_t sleep_until; /* 0: go straight on */
	bool is_punctual;
	struct vigil vigil;
};

static void verify(struct keeper *keeper, struct round *round)
{
	round->has_verified = true;
	round->has_fault = health_verify(keeper->waits->table) != 0;
	keeper->verify_at = round->now + HEALTH_PERIOD;
}

static void prepare(struct keeper *keeper, struct round *round)
{
	struct limiter *limiter = keeper->waits->server.limiter;
	const struct rules_copy *rules;

	round->now = table_now(&limiter->table);
	round->has_verified = round->has_fault = round->wants_sweep = false;
	/* A dozer verifies early, rather than wake for it. */
	if (round->now >= keeper->verify_at - (keeper->is_dozing ? LINE_DOZE : 0)) {
		verify(keeper, round);
		rules_tidy(limiter);
	}
	/* So that no try has to copy new rules under the lock. A try reports any error. */
	if (keeper->has_queues)
		rules_get(limiter, &rules);
}

static size_t patrol_length(size_t queue_count)
{
	size_t share = queue_count / PATROL_SHARE;

	return share < PATROL_LEAST ? PATROL_LEAST : share < PATROL_MOST ? share : PATROL_MOST;
}

/* Whether a member has died or fallen silent since this was last asked. */
static bool may_have_lost_rings(struct keeper *keeper, int64_t now)
{
	const struct table *table = keeper->waits->table;
	uint64_t deaths = keeper->deaths, silent = keeper->silences.fingerprint;

	keeper->deaths = census_take(table).deaths;
	keeper->silences = census_silences(table, now);
	/* We count too beside the first edition, which does not ring those it passes over. */
	return keeper->deaths != deaths || keeper->silences.fingerprint != silent ||
	       (keeper->silences.has_first_edition &&
	        now - keeper->waits->server.queues.heartbeat >= LINE_SILENCE);
}

/*
 * A ring is lost if its ringer dies first, or if it goes to a member that then dies
 * or stops (G5, G6). With few queues, trying them all makes up for that. With many,
 * they are all tried only when the census shows cause.
 */
static void patrol(struct keeper *keeper, struct round *round)
{
	struct queues *queues = &keeper->waits->server.queues;
	struct table *table = keeper->waits->table;

	keeper->patrolled_at = round->now;
	keeper->silences.next = NEVER;
	agenda_patrol(&queues->agenda, patrol_length(queues->agenda.count));
	if (queues->agenda.count > PATROL_LEAST && may_have_lost_rings(keeper, round->now))
		agenda_patrol(&queues->agenda, SIZE_MAX);
	round->wants_sweep = queues->lacks_places && members_mark_the_dead(table);
	queues->lacks_places = false;
}

static int64_t patrol_time(const struct keeper *keeper)
{
	return earlier(keeper->patrolled_at + LINE_HEARTBEAT, keeper->silences.next);
}

/* A short patrol comes early if the keeper is awake anyway: it costs less than another wake. */
static bool is_time_to_patrol(const struct keeper *keeper, int64_t now)
{
	return now >= patrol_time(keeper) ||
	       (keeper->waits->server.queues.agenda.count <= PATROL_LEAST &&
	        now - keeper->patrolled_at >= LINE_HEARTBEAT / 2);
}

static void plan_sleep(struct keeper *keeper, struct round *round)
{
	struct wait_state *waits = keeper->waits;
	struct queues *queues = &waits->server.queues;

	/* First, because it puts off the heartbeat, which is one of the times below. */
	if (serve_next_time(&waits->server) > round->now)
		queues_doze(queues, round->now);
	keeper->is_dozing = queues->is_dozing;

	int64_t until = earlier(wait_state_next_time(waits), keeper->verify_at);

	if (keeper->has_queues && !keeper->is_dozing)
		until = earlier(until, patrol_time(keeper));
	if (until <= round->now ||
	    !awaited_arm(&waits->server.awaited, waits->table, &round->vigil))
		until = 0;
	else if (round->vigil.has_left_some_out)
		until = earlier(until, round->now + LINE_HEARTBEAT);
	round->sleep_until = waits->asleep_until = until;
	round->is_punctual = agenda_is_punctual_at(&queues->agenda, until) &&
	                     until - keeper->spun_at >= SPIN_PERIOD;
}

static void keeper_round(struct keeper *keeper, struct round *round)
{
	struct wait_state *waits = keeper->waits;
	struct server *server = &waits->server;
	struct agenda *agenda = &server->queues.agenda;
	uint64_t generation = rules_generation(waits->table);
	bool are_all_rung = queues_take_rings(&server->queues, round->now,
	                                      timeline_start(&server->requests.deadlines));
	bool has_noticed_death = awaited_notice_deaths(&server->awaited, waits->table);

	round->now = table_now(waits->table);
	if (are_all_rung)
		verify(keeper, round);
	/* After a fault, each try ends a request with it. */
	if (are_all_rung || round->has_fault)
		agenda_patrol(agenda, SIZE_MAX);
	if (generation != keeper->rules_generation)
		serve_new_rules(server);
	keeper->rules_generation = generation;
	if (agenda->count && (has_noticed_death || is_time_to_patrol(keeper, round->now)))
		patrol(keeper, round);
	queues_show_heartbeat(&server->queues, round->now);

	if (agenda_renew_lap(agenda))
		awaited_prune(&server->awaited);
	serve_slice(server);
	keeper->has_queues = agenda->count != 0;
	round->leases_wanted = server->leases_wanted;
	round->wants_sweep |= watch_round(&waits->watch);
	round->wants_expiries = round->has_verified && waits->watch.types & DOMLOCK_EVENT_EXPIRED;
	plan_sleep(keeper, round);
}

static void do_chores(struct keeper *keeper, struct round *round)
{
	struct limiter *limiter = keeper->waits->server.limiter;
	struct domlock_swept ignored = {0};

	if (round->wants_sweep)
		sweep(&limiter->table, NULL);
	else if (round->wants_expiries)
		sweep_leases(&limiter->table, &ignored);
	if (round->leases_wanted && lease_recover(limiter, round->leases_wanted) == 0)
		round->sleep_until = 0;
}

static void spin_until(struct keeper *keeper, int64_t time, uint32_t rings)
{
	enum { SPINS_MOST = 20000 }; /* in case the clock stands still */
	const struct table *table = keeper->waits->table;

	for (int spins = 0; spins < SPINS_MOST && atomic_load(&table->me->bell) == rings; spins++) {
		int64_t left = time - table_now(table);

		if (left <= 0 || left > SPIN_SPAN)
			return;
		keeper->spun_at = time;
	}
}

static void sleep_after(struct keeper *keeper, struct round *round, uint32_t rings)
{
	const struct table *table = keeper->waits->table;
	struct vigil *vigil = &round->vigil;
	int64_t timeout_ns =
		round->sleep_until - table_now(table) - (round->is_punctual ? SPIN_SPAN : 0);

	vigil->watches[0] = futex_watch(&table->me->bell, rings);
	if (vigil->count == 1)
		futex_wait(&table->me->bell, rings, timeout_ns);
	else if (keeper->is_deaf)
		futex_wait(&table->me->bell, rings, earlier(timeout_ns, POLL_PERIOD));
	else
		keeper->is_deaf = !futex_wait_any(vigil->watches, vigil->count, timeout_ns);
	if (round->is_punctual)
		spin_until(keeper, round->sleep_until, rings);
}

static void keep(struct keeper *keeper)
{
	struct wait_state *waits = keeper->waits;
	struct round round;

	for (;;) {
		/* Before the look, so that a ring during it cuts the sleep short. */
		uint32_t rings = atomic_load(&waits->table->me->bell);

		if (atomic_load(&keeper->is_closing))
			return;
		prepare(keeper, &round);
		wait_state_lock(waits);
		keeper_round(keeper, &round);
		wait_state_unlock(waits);
		do_chores(keeper, &round);
		if (round.sleep_until)
			sleep_after(keeper, &round, rings);
	}
}

/* On return the kernel clears the life word, as it does at any other end. */
static void *keeper_main(void *argument)
{
	struct launch *launch = argument;
	struct keeper *keeper = launch->keeper;
	int error = launch->error = robust_arm(keeper->robust);

	prctl(PR_SET_NAME, "domlock");
	sem_post(&launch->is_armed);
	/* The usual 50 us would be added to every interval. */
	prctl(PR_SET_TIMERSLACK, 1UL);
	if (!error)
		keep(keeper);
	return NULL;
}

int keeper_start(struct keeper *keeper, struct wait_state *waits)
{
	struct launch launch = {.keeper = keeper};
	sigset_t all, before;
	int error = robust_new(&waits->table->me->life, &keeper->robust);

	if (error)
		return error;
	keeper->waits = waits;
	keeper->verify_at = table_now(waits->table) + HEALTH_PERIOD;
	keeper->silences.next = NEVER;
	sem_init(&launch.is_armed, 0, 0);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	error = pthread_create(&keeper->thread, NULL, keeper_main, &launch);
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
			pthread_join(keeper->thread, NULL);
			error = error_set(-ENOSYS, "set_robust_list() is refused here, so a dead "
			                           "process's permits could not come back; allow "
			                           "it in the sandbox or seccomp filter");
		}
	}
	sem_destroy(&launch.is_armed);
	if (error)
		robust_free(keeper->robust);
	return error;
}

void keeper_stop(struct keeper *keeper)
{
	struct table *table = keeper->waits->table;

	atomic_store(&keeper->is_closing, true);
	member_ring(table, table->self, 0);
	pthread_join(keeper->thread, NULL);
	robust_free(keeper->robust);
	member_mark_if_dead(table, table->self);
}
