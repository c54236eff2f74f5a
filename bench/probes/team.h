/* SPDX-License-Identifier: MIT */
/*
 * The children of an isolated round that start together and work until it ends, while their parent
 * counts the grants and the CPU time. A round has at most one team.
 */
#ifndef BENCH_TEAM_H
#define BENCH_TEAM_H

#include <stddef.h>
#include <stdint.h>

/* What the team did in settings.round_ns. */
struct team_work {
	int64_t elapsed_ns;
	int64_t cpu_ns;
	int64_t grants;
	int64_t least_grants; /* of the child that got fewest */
};

/* Starts the children in order, each once the last is ready, and then lets all of them go. */
void team_start(void (*body)(size_t index), size_t count);

/* In a child that has set up: waits for the others. Returns when they were let go. */
int64_t team_ready(void);
void team_count_grant(size_t index);

/* Of all the children, so far. */
int64_t team_grants(void);

/* Lets the team warm up, and watches it for a round. */
struct team_work team_measure(void);

/* Reports the CPU time of a grant, and the grants a second. A round with none is cut. */
void team_report_cost(struct team_work work);

#endif
