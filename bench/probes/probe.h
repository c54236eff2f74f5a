/* SPDX-License-Identifier: MIT */
/* What the scenarios share: the command line's settings, the workload and the way to report. */
#ifndef BENCH_PROBE_H
#define BENCH_PROBE_H

#include "lessons.h"
#include "names.h"
#include "peer.h"

#include <stdbool.h>
#include <stdint.h>

enum { ADDED_RULES_MAX = 16 };

struct settings {
	const struct peer *peer;
	const char *directory; /* on a tmpfs; the caller deletes what is left there */
	const char *redis_socket;
	const char *library; /* the libdomlock that must be the one in use, or NULL */
	const char *address; /* of every site, or NULL */
	const char *added_rules[ADDED_RULES_MAX]; /* set on top of a new table's own */
	size_t added_rule_count;
	char **command;
	struct names names;
	int64_t round_ns;
	int64_t patience_ns; /* how far beyond round_ns an isolated round may go */
	int64_t interval_ns;
	int64_t window_ns;
	size_t quota; /* grants in a window */
	size_t processes;
	size_t requests;
	size_t limit;
	size_t leases;     /* in a table that is to run out of them */
	size_t once_held;  /* permits that the first name has had at once, and given back */
	size_t room;       /* the table's, in keys; 0 is the default */
	size_t rules;      /* 0 is the built-in ones */
	size_t stragglers; /* permits in groups to hold from before a rule change */
	size_t others;     /* sites that another process holds */
	size_t ballast_mib;
	size_t port; /* of a server on 127.0.0.1 */
	enum lesson lesson;
	bool held;      /* keep one permit of every name, so that all keys are in use */
	bool exclusive; /* one permit a key */
	bool unequal;   /* each request has a timeout of its own */
	bool busy;      /* a process spins on every CPU */
	bool apart;     /* each process has a table of its own */
	bool pinned;    /* to the first CPU that it may use */
};

extern struct settings settings;

struct scenario {
	const char *name;
	bool any_peer; /* otherwise domlock alone */
	bool exclusive;
	bool isolated;        /* see isolate.h */
	void (*set_up)(void); /* may be NULL */
	void (*round)(void);
};

extern const struct scenario scenario_pairs, scenario_crowd, scenario_kill, scenario_hog,
	scenario_open, scenario_churn, scenario_shard, scenario_command, scenario_status,
	scenario_waiters, scenario_idle, scenario_crawl, scenario_timers, scenario_releases,
	scenario_submit, scenario_backlog, scenario_line, scenario_baton, scenario_full,
	scenario_stall, scenario_stall_rules, scenario_paced, scenario_behind, scenario_shares,
	scenario_bundle, scenario_quota, scenario_total, scenario_report, scenario_learn,
	scenario_fetch;

/* Fills `settings` from the command line, or exits with the usage. */
const struct scenario *settings_read(int argc, char **argv);

/* As --rule does. The text must last. */
void settings_add_rule(const char *rule);

/*
 * Sets a figure of this round's line, or replaces it. Children may call it too, one at a time.
 * `name` is a string literal.
 */
void report(const char *name, double value);

/* Runs `batch` over and over for a round. Returns nanoseconds for each of its `count` steps. */
double time_batches(void (*batch)(size_t count));

/* Sorts the values, and returns the least that at least `share` of them do not exceed. */
int64_t quantile(int64_t *values, size_t count, double share);

#endif
