/* SPDX-License-Identifier: MIT */
#include "team.h"

#include "probe.h"
#include "process.h"

#include <stdalign.h>
#include <unistd.h>

enum { WARM_UP_NS = 100 * MILLISECOND, CACHE_LINE = 64 };

struct teammate {
	alignas(CACHE_LINE) _Atomic int64_t grants;
	int64_t grants_before; /* the round */
	struct child child;
};

struct team {
	_Atomic int64_t start;
	size_t count;
	struct teammate mates[];
};

static struct team *team;
static int gate[2]; /* a pipe, whose closing wakes every child at once */

void team_start(void (*body)(size_t index), size_t count)
{
	team = shared_memory(sizeof(*team) + count * sizeof(*team->mates));
	team->count = count;
	require(pipe(gate) == 0, "pipe");
	for (size_t i = 0; i < count; i++) {
		struct child child = child_start(body, i);

		child_hear(child);
		close(child.pipe); /* thousands would pass the limit on descriptors */
		team->mates[i].child = (struct child){child.pid, -1};
	}
	team->start = now_ns();
	close(gate[0]);
	close(gate[1]);
}

int64_t team_ready(void)
{
	char byte;

	close(gate[1]);
	child_tell(0);
	require(read(gate[0], &byte, 1) == 0, "read");
	return team->start;
}

void team_count_grant(size_t index)
{
	team->mates[index].grants++;
}

int64_t team_grants(void)
{
	int64_t grants = 0;

	for (size_t i = 0; i < team->count; i++)
		grants += team->mates[i].grants;
	return grants;
}

static int64_t team_cpu_ns(void)
{
	int64_t used = 0;

	for (size_t i = 0; i < team->count; i++)
		used += child_cpu_ns(team->mates[i].child);
	return used;
}

/* Both readings go in the same order, so that the time they take falls out of the differences. */
struct team_work team_measure(void)
{
	struct team_work work = {.least_grants = INT64_MAX};

	sleep_ns(WARM_UP_NS);
	int64_t cpu_before = team_cpu_ns(), start = now_ns();

	for (size_t i = 0; i < team->count; i++)
		team->mates[i].grants_before = team->mates[i].grants;
	sleep_ns(settings.round_ns);
	work.cpu_ns = team_cpu_ns() - cpu_before;
	work.elapsed_ns = now_ns() - start;
	for (size_t i = 0; i < team->count; i++) {
		int64_t grants = team->mates[i].grants - team->mates[i].grants_before;

		work.grants += grants;
		if (grants < work.least_grants)
			work.least_grants = grants;
	}
	return work;
}

void team_report_cost(struct team_work work)
{
	report("cut", work.grants == 0);
	report("ns", (double)work.cpu_ns / (double)(work.grants ? work.grants : 1));
	report("per_second", (double)work.grants * SECOND / (double)work.elapsed_ns);
}
