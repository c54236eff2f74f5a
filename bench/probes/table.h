/* SPDX-License-Identifier: MIT */
/* The domlock table of a probe, as its settings describe it. */
#ifndef BENCH_TABLE_H
#define BENCH_TABLE_H

#include <domlock.h>
#include <stdnoreturn.h>

enum {
	DEFAULT_KEYS = 100000,
	DEFAULT_MEMBERS = 256,
	DEFAULT_LEASES = 16384,
	DEFAULT_PLACES = 16384,
	RULE_SIZE = 64,
};

extern domlock *member; /* this process's, after table_join() */

noreturn void fail_with_code(int code);

static inline void must(int code)
{
	if (code < 0)
		fail_with_code(code);
}

const char *table_path(void);

/* Replaces the table with an empty one that has settings.added_rules, and is no member of it. */
void table_create(void);

/*
 * The same, with settings.limit and settings.interval_ns for every site, and with room for all the
 * processes, and for every name to be held to its limit and waited for.
 */
void table_create_roomy(void);

/* The same, but with just settings.leases, and room for a further key for each of them. */
void table_create_short_of_leases(void);

void table_remove(void);
void table_join(void);

/* Takes so many permits of every name, and keeps them. */
void table_hold_names(size_t permits);

/* Changes the rule for every site. */
void table_set_limit(size_t limit);

struct domlock_stats table_stats(void);
struct domlock_target site_target(const char *name);

#endif
