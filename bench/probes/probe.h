/* SPDX-License-Identifier: MIT */
/* What the scenarios share: the command line's settings, the workload and the way to report. */
#ifndef BENCH_PROBE_H
#define BENCH_PROBE_H

#include "names.h"
#include "peer.h"

#include <stdbool.h>
#include <stdint.h>

struct settings {
	const struct peer *peer;
	const char *directory; /* on a tmpfs; the caller deletes what is left there */
	const char *redis_socket;
	char **command;
	struct names names;
	int64_t round_ns;
	size_t processes;
	size_t room;       /* the table's, in keys; 0 is the default */
	size_t rules;      /* 0 is the built-in ones */
	size_t stragglers; /* permits in groups to hold from before a rule change */
	size_t ballast_mib;
	bool held;      /* keep one permit of every name, so that all keys are in use */
	bool exclusive; /* one permit a key */
};

extern struct settings settings;

struct scenario {
	const char *name;
	bool any_peer; /* otherwise domlock alone */
	bool exclusive;
	void (*set_up)(void); /* may be NULL */
	void (*round)(void);
};

extern const struct scenario scenario_pairs, scenario_crowd, scenario_kill, scenario_hog,
	scenario_open, scenario_churn, scenario_shard, scenario_command, scenario_status,
	scenario_waiters, scenario_idle, scenario_crawl;

/* Adds a figure to this round's line. */
void report(const char *name, double value);

/* Runs `batch` over and over for a round. Returns nanoseconds for each of its `count` steps. */
double time_batches(void (*batch)(size_t count));

/* Sorts the values, and returns the least that at least `share` of them do not exceed. */
int64_t quantile(int64_t *values, size_t count, double share);

#endif
