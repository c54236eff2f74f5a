/* SPDX-License-Identifier: MIT */
/* Whether members take turns on one key, beside one that keeps settings.requests queued for it. */
#include "probe.h"
#include "process.h"
#include "requests.h"
#include "table.h"
#include "team.h"

#include <stdlib.h>

enum { HOLD_NS = 2 * MILLISECOND, SHORT_QUEUE = 10 };

/* The first member has the long queue. Each replaces every request that it has been granted. */
static void greedy_member(size_t index)
{
	table_join();
	for (size_t i = 0; i < (index == 0 ? settings.requests : SHORT_QUEUE); i++)
		request_site(0, DOMLOCK_FOREVER);
	team_ready();
	for (struct domlock_result grant; grant_await(DOMLOCK_FOREVER, &grant);) {
		sleep_ns(HOLD_NS);
		team_count_grant(index); /* before the release, so that the next holder sees it */
		must(domlock_release(member, grant.permit));
		request_site(0, DOMLOCK_FOREVER);
	}
}

/* ---- behind: the most holds that end while one request waits ---- */

static void behind_round(void)
{
	unsigned short seed[3] = {1, 2, 3};
	int64_t most = 0, waits = 0;

	table_create_roomy();
	team_start(greedy_member, 1);
	peer_enter(0);
	int64_t end = now_ns() + settings.round_ns;

	do {
		/* Long enough for the other to be back, and to arrive at any point of its hold. */
		sleep_ns(HOLD_NS + nrand48(seed) % HOLD_NS);
		int64_t before = team_grants();

		settings.peer->acquire();
		int64_t holds = team_grants() - before;

		settings.peer->release();
		most = holds > most ? holds : most;
		report("holds", (double)most);
		report("waits", (double)++waits);
	} while (now_ns() < end);
}

const struct scenario scenario_behind = {.name = "behind", .isolated = true, .round = behind_round};

/* ---- shares: the smaller part of the grants, between a long queue and a short one ---- */

static void shares_round(void)
{
	table_create_roomy();
	team_start(greedy_member, 2);
	struct team_work work = team_measure();

	if (work.grants)
		report("share", (double)work.least_grants / (double)work.grants);
	else
		report("cut", true);
}

const struct scenario scenario_shares = {.name = "shares", .isolated = true, .round = shares_round};
