/* SPDX-License-Identifier: MIT */
/* How long calls take while another process holds every lease of the table. */
#include "probe.h"
#include "process.h"
#include "requests.h"
#include "table.h"

#include <err.h>
#include <errno.h>
#include <stdlib.h>

#define PAUSE_NS (3600 * SECOND)

enum { BETWEEN_CALLS_NS = 200 * MICROSECOND, LOOK_NS = 50 * MILLISECOND };

/* On raw keys, so that the names stay free. */
static void take_every_lease(void)
{
	table_create_short_of_leases();
	table_join();
	for (size_t i = 0; i < settings.leases; i++) {
		const struct domlock_target target = {&i, sizeof(i), DOMLOCK_RAW};
		domlock_permit permit;

		must(domlock_acquire_target(member, &target, 0, &permit));
	}
}

/* ---- full: tries on a free key ---- */

static void try_batch(size_t count)
{
	domlock_permit permit;

	while (count--) {
		int code = domlock_acquire(member, settings.names.list[0], 0, &permit);

		if (code != -ENOSPC) {
			must(code);
			errx(EXIT_FAILURE, "a try got a lease although all were held");
		}
	}
}

static void trier(size_t index)
{
	(void)index;
	table_join();
	try_batch(1);
	report("ns", time_batches(try_batch));
	child_tell(0);
}

static void full_round(void)
{
	take_every_lease();
	child_hear(child_start(trier, 0));
}

const struct scenario scenario_full = {.name = "full", .isolated = true, .round = full_round};

/*
 * ---- stall and stall-rules: a member has a request pending on each name when all the names come
 * free. Meanwhile it makes calls that should not block, and the longest of them counts. ----
 */

struct stopwatch {
	_Atomic int64_t started; /* 0 between calls */
	_Atomic int64_t longest_ns;
	_Atomic bool over;
};

static struct stopwatch *stopwatch;

/* Ends the timing of one call, and starts that of the next. */
static void lap(void)
{
	int64_t now = now_ns(), started = stopwatch->started;

	if (started && now - started > stopwatch->longest_ns)
		stopwatch->longest_ns = now - started;
	stopwatch->started = now;
}

/* Leaves as many requests pending as it found, less those that have failed, which it counts. */
static int64_t make_calls(void)
{
	struct domlock_result result;
	int64_t failed = 0;

	lap();
	domlock_ticket ticket = request_site(0, DOMLOCK_FOREVER);

	lap();
	must(domlock_cancel(member, ticket));
	for (lap(); result_collect(&result); lap())
		failed += result.ticket != ticket;
	lap();
	stopwatch->started = 0;
	return failed;
}

static void caller(size_t index)
{
	int64_t failed = 0;

	(void)index;
	table_join();
	for (size_t site = 1; site < settings.names.count; site++)
		request_site(site, DOMLOCK_FOREVER);
	child_tell(0);
	for (; !stopwatch->over; sleep_ns(BETWEEN_CALLS_NS))
		failed += make_calls();
	child_tell(failed);
}

static void pause_site(size_t site)
{
	const struct domlock_target target = site_target(settings.names.list[site]);

	must(domlock_pause(member, &target, PAUSE_NS));
}

/* The call that is under way counts too, since the round may be cut before it returns. */
static void report_longest(void)
{
	int64_t now = now_ns(), started = stopwatch->started, longest_ns = stopwatch->longest_ns;

	report("ns", (double)(started && now - started > longest_ns ? now - started : longest_ns));
}

static void measure_stall(void (*close_sites)(void), void (*open_sites)(void))
{
	/* One more, site 0, stays paused so that a request for it is accepted without a lease. */
	settings.names = names_of_sites(0, settings.names.count + 1);
	stopwatch = shared_memory(sizeof(*stopwatch));
	take_every_lease();
	pause_site(0);
	close_sites();
	struct child child = child_start(caller, 0);

	child_hear(child);
	open_sites();
	sleep_ns(settings.round_ns);
	stopwatch->over = true;
	while (!child_speaks_within(child, LOOK_NS))
		report_longest();
	report_longest();
	report("failed_requests", (double)child_hear(child));
}

static void pause_sites(void)
{
	for (size_t site = 1; site < settings.names.count; site++)
		pause_site(site);
}

static void resume_sites(void)
{
	for (size_t site = 1; site < settings.names.count; site++) {
		const struct domlock_target target = site_target(settings.names.list[site]);

		must(domlock_resume(member, &target));
	}
}

static void stall_round(void)
{
	measure_stall(pause_sites, resume_sites);
}

static void block_sites(void)
{
	table_set_limit(0);
}

static void unblock_sites(void)
{
	table_set_limit(settings.limit);
}

static void stall_rules_round(void)
{
	measure_stall(block_sites, unblock_sites);
}

const struct scenario scenario_stall = {.name = "stall", .isolated = true, .round = stall_round};
const struct scenario scenario_stall_rules = {
	.name = "stall-rules", .isolated = true, .round = stall_rules_round};
