/* SPDX-License-Identifier: MIT */
/* What doing nothing costs: blocked waiters, pending requests, and a member that makes no calls. */
#include "probe.h"
#include "process.h"
#include "requests.h"
#include "table.h"

#include <err.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { WAITERS = 1000, SETTLE_NS = 200 * MILLISECOND };

/* ---- waiters: threads spread over the processes and the names, all held by the parent ---- */

static void *wait_for(void *name)
{
	domlock_permit permit;

	must(domlock_acquire(member, name, DOMLOCK_FOREVER, &permit));
	errx(EXIT_FAILURE, "a waiter got a permit that was held");
}

static void waiting_process(size_t index)
{
	table_join();
	for (size_t i = index; i < WAITERS; i += settings.processes)
		thread_start(wait_for, settings.names.list[i % settings.names.count]);
	child_tell(0);
	pause();
}

static int add_waiting(const struct domlock_key_info *key, void *count)
{
	*(size_t *)count += key->waiting;
	return 0;
}

static void await_waiters(void)
{
	for (size_t count = 0; count < WAITERS; sleep_ns(SETTLE_NS)) {
		count = 0;
		must(domlock_list_keys(member, NULL, 0, add_waiting, &count));
	}
}

static int64_t cpu_used_ns(const struct child *children, size_t count)
{
	int64_t used = clock_ns(CLOCK_PROCESS_CPUTIME_ID);

	for (size_t i = 0; i < count; i++)
		used += child_cpu_ns(children[i]);
	return used;
}

static void report_core_share(const struct child *children, size_t count)
{
	int64_t start = now_ns(), before = cpu_used_ns(children, count);

	sleep_ns(settings.round_ns);
	int64_t used = cpu_used_ns(children, count) - before;

	report("core_share", (double)used / (double)(now_ns() - start));
}

static void waiters_round(void)
{
	const size_t count = settings.processes;
	struct child children[CHILDREN_MAX];

	table_create();
	table_join();
	table_hold_names(1);
	for (size_t i = 0; i < count; i++) {
		children[i] = child_start(waiting_process, i);
		child_hear(children[i]);
	}
	await_waiters();
	report_core_share(children, count);
	for (size_t i = 0; i < count; i++)
		child_kill(children[i]);
}

const struct scenario scenario_waiters = {
	.name = "waiters", .exclusive = true, .round = waiters_round};

/* ---- backlog: one member has a request pending on each name, all held by the parent ---- */

static void requester(size_t index)
{
	(void)index;
	table_join();
	for (size_t site = 0; site < settings.names.count; site++)
		request_site(site, DOMLOCK_FOREVER);
	child_tell(0);
	pause();
}

static void backlog_round(void)
{
	table_create_roomy();
	table_join();
	table_hold_names(settings.limit);
	struct child child = child_start(requester, 0);

	child_hear(child);
	sleep_ns(SETTLE_NS);
	report_core_share(&child, 1);
}

const struct scenario scenario_backlog = {
	.name = "backlog", .isolated = true, .round = backlog_round};

/* ---- idle ---- */

/* A thread that wakes has gone to sleep once more. */
static long sleeps_of_other_threads(void)
{
	struct rusage all, mine;

	require(getrusage(RUSAGE_SELF, &all) == 0 && getrusage(RUSAGE_THREAD, &mine) == 0,
	        "getrusage");
	return all.ru_nvcsw - mine.ru_nvcsw;
}

static void idle_set_up(void)
{
	table_create();
	peer_enter(0);
	settings.peer->pairs(1);
	sleep_ns(SETTLE_NS);
}

static void idle_round(void)
{
	int64_t start = now_ns();
	long before = sleeps_of_other_threads();

	sleep_ns(settings.round_ns);
	long wakes = sleeps_of_other_threads() - before;

	report("per_second", (double)wakes * SECOND / (double)(now_ns() - start));
}

const struct scenario scenario_idle = {.name = "idle", .set_up = idle_set_up, .round = idle_round};
