/* SPDX-License-Identifier: MIT */
/*
 * What a grant costs while every site has one request pending. However many sites there are, one
 * comes free each STEP_NS, in turn: by a timer, because another process releases it, or because
 * a permit of the total that all of them wait for comes back.
 */
#include "probe.h"
#include "process.h"
#include "requests.h"
#include "table.h"
#include "team.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sysexits.h>

enum { STEP_NS = 500 * MICROSECOND };

/* ---- timers: one member, and an interval of one step for each site ---- */

/* A pause gives each site its phase, which takes no time. Its interval then keeps it. */
static void request_in_phase(size_t site)
{
	const struct domlock_target target = site_target(settings.names.list[site]);
	const int64_t period_ns = settings.interval_ns;
	int64_t past_phase_ns = (now_ns() + period_ns - (int64_t)site * STEP_NS) % period_ns;

	must(domlock_pause(member, &target, period_ns - past_phase_ns));
	request_site(site, DOMLOCK_FOREVER);
}

static void serve_timers(size_t index, int64_t timeout_ns)
{
	for (struct domlock_result grant; grant_await(timeout_ns, &grant);) {
		team_count_grant(index);
		must(domlock_release(member, grant.permit));
		request_site(grant.user_data, DOMLOCK_FOREVER);
	}
}

static void timed_member(size_t index)
{
	table_join();
	for (size_t site = 0; site < settings.names.count; site++)
		request_in_phase(site);
	serve_timers(index, 0); /* those that came due meanwhile */
	team_ready();
	serve_timers(index, DOMLOCK_FOREVER);
}

/*
 * On one CPU. A wake across two can cost twice as much, and where the scheduler happens to put
 * the threads would then decide the ratio between sizes.
 */
static void measure_on_one_cpu(void (*body)(size_t index), size_t count)
{
	pin_to_cpu(0);
	table_create_roomy();
	team_start(body, count);
	team_report_cost(team_measure());
}

static void timers_round(void)
{
	settings.interval_ns = (int64_t)settings.names.count * STEP_NS;
	measure_on_one_cpu(timed_member, 1);
}

const struct scenario scenario_timers = {.name = "timers", .isolated = true, .round = timers_round};

/*
 * ---- releases: one member holds every site and another waits for them all. The first releases
 * each and asks for it again, and after the last site they have changed roles. ----
 */

/*
 * A newcomer may pass a waiter that has only just come. A member that took a site back in that
 * way would put the other a turn behind for good, and that one would then release in bursts.
 */
enum { FIRST_TURN_NS = 10 * MILLISECOND };

static domlock_permit *permits; /* this member's, by site; 0 while it waits */

/* Collects grants until the site is held and the time has come. */
static void collect_until(size_t index, size_t site, int64_t due)
{
	for (int64_t now; (now = now_ns()) < due || !permits[site];) {
		struct domlock_result grant;

		if (grant_await(permits[site] ? due - now : DOMLOCK_FOREVER, &grant)) {
			permits[grant.user_data] = grant.permit;
			team_count_grant(index);
		}
	}
}

static void trading_member(size_t index)
{
	const size_t sites = settings.names.count;
	const int64_t period_ns = (int64_t)sites * STEP_NS;

	permits = calloc(sites, sizeof(*permits));
	require(permits, "calloc");
	table_join();
	for (size_t site = 0; site < sites; site++) {
		if (index == 0)
			must(domlock_acquire(member, settings.names.list[site], 0, &permits[site]));
		else
			request_site(site, DOMLOCK_FOREVER);
	}

	const int64_t first_turn = team_ready() + FIRST_TURN_NS + (int64_t)index * period_ns;

	for (int64_t turn = first_turn;; turn += 2 * period_ns) {
		for (size_t site = 0; site < sites; site++) {
			collect_until(index, site, turn + (int64_t)site * STEP_NS);
			must(domlock_release(member, permits[site]));
			permits[site] = 0;
			request_site(site, DOMLOCK_FOREVER);
		}
	}
}

static void releases_round(void)
{
	measure_on_one_cpu(trading_member, 2);
}

const struct scenario scenario_releases = {
	.name = "releases", .isolated = true, .round = releases_round};

/* ---- total: the members share out the sites, and only the total holds any of them back ---- */

enum { TOTAL_LIMIT = 64, TOTAL_MEMBERS = 2 };

static void total_member(size_t index)
{
	table_join();
	for (size_t site = index; site < settings.names.count; site += TOTAL_MEMBERS)
		request_site(site, DOMLOCK_FOREVER);
	team_ready();
	for (struct domlock_result grant; grant_await(DOMLOCK_FOREVER, &grant);) {
		team_count_grant(index);
		sleep_ns((int64_t)TOTAL_MEMBERS * STEP_NS);
		must(domlock_release(member, grant.permit));
		request_site(grant.user_data, DOMLOCK_FOREVER);
	}
}

static void total_set_up(void)
{
	static char rule[RULE_SIZE];

	if (settings.names.count <= TOTAL_LIMIT)
		errx(EX_USAGE, "it takes more than %d --keys to saturate the total", TOTAL_LIMIT);
	snprintf(rule, sizeof(rule), "total:* limit=%d", TOTAL_LIMIT);
	settings_add_rule(rule);
}

static void total_round(void)
{
	measure_on_one_cpu(total_member, TOTAL_MEMBERS);
}

const struct scenario scenario_total = {
	.name = "total", .isolated = true, .set_up = total_set_up, .round = total_round};
