/* SPDX-License-Identifier: MIT */
/*
 * How much of a key's quota is used by members that always want more. They take a window's count
 * in a burst and then wait, so the grants in a fixed time would depend on where it cut the bursts.
 * Instead a whole number of counts is timed, from the first grant of one to that of a later one.
 */
#include "probe.h"
#include "process.h"
#include "table.h"
#include "team.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <sysexits.h>

struct tally {
	_Atomic size_t grants;
	_Atomic int64_t start, end;
};

static struct tally *tally;
static size_t windows; /* that are timed; not the first, which a new key starts at any phase */

static void greedy_member(size_t index)
{
	(void)index;
	peer_enter(0);
	team_ready();
	for (;;) {
		settings.peer->pairs(1);
		size_t earlier = tally->grants++;

		if (earlier == settings.quota)
			tally->start = now_ns();
		if (earlier == settings.quota * (1 + windows))
			tally->end = now_ns();
	}
}

static void quota_set_up(void)
{
	static char rule[RULE_SIZE];

	if (!settings.quota || !settings.window_ns)
		errx(EX_USAGE, "this scenario needs a --quota and a --window");
	snprintf(rule, sizeof(rule), "* rate=%zu/%" PRId64 "ns", settings.quota,
	         settings.window_ns);
	settings_add_rule(rule);
	windows = (size_t)((settings.round_ns + settings.window_ns - 1) / settings.window_ns);
}

static void quota_round(void)
{
	tally = shared_memory(sizeof(*tally));
	table_create_roomy();
	team_start(greedy_member, settings.processes);
	while (!tally->start || !tally->end)
		sleep_ns(settings.window_ns);
	report("share",
	       (double)windows * (double)settings.window_ns / (double)(tally->end - tally->start));
}

const struct scenario scenario_quota = {
	.name = "quota", .isolated = true, .set_up = quota_set_up, .round = quota_round};
