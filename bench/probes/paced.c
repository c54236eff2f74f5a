/* SPDX-License-Identifier: MIT */
/* How much of the rate that a key's interval allows is reached by members that always want more. */
#include "probe.h"
#include "process.h"
#include "table.h"
#include "team.h"

#include <err.h>
#include <sysexits.h>

static void spinner(size_t cpu)
{
	pin_to_cpu(cpu);
	child_tell(0);
	for (;;)
		continue;
}

static void greedy_member(size_t index)
{
	peer_enter(0);
	team_ready();
	for (;;) {
		settings.peer->pairs(1);
		team_count_grant(index);
	}
}

static void paced_set_up(void)
{
	if (!settings.interval_ns)
		errx(EX_USAGE, "this scenario needs an --interval");
}

static void paced_round(void)
{
	table_create_roomy();
	for (size_t cpu = 0; settings.busy && cpu < cpu_count(); cpu++)
		child_hear(child_start(spinner, cpu));
	team_start(greedy_member, settings.processes);
	struct team_work work = team_measure();

	report("share", (double)(work.grants * settings.interval_ns) / (double)work.elapsed_ns);
}

const struct scenario scenario_paced = {
	.name = "paced", .isolated = true, .set_up = paced_set_up, .round = paced_round};
