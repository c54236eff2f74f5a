/* SPDX-License-Identifier: MIT */
/*
 * The rules of a run. They are a function of the seed and of an epoch's
 * number, so the witness knows them without asking the library.
 */
#ifndef CHAOS_PLAN_H
#define CHAOS_PLAN_H

#include "proof/chaos/keys.h"
#include "support/child.h"

#include <limits.h>

#define US (MS / 1000)

/* Two limits, each laxer than any before it. No rule covers a scope that has the second. */
enum { UNLIMITED = INT_MAX - 1, UNCOVERED = INT_MAX };

/* Every quota has two windows, and no count in either is below COST_MOST. */
enum { WINDOWS = 2, COST_MOST = 3 };
extern const int64_t window_spans_ns[WINDOWS];

/* Of every key of an extended run, and so the longest interval that one can learn. */
#define MAX_PAUSE (2 * MS)

/* No gap or interval is longer. A gap_factor is 1 / HOLDS_PER_REST. */
#define PACING_MOST (4 * MS)
enum { HOLDS_PER_REST = 2 };

struct pacing {
	int64_t gap_ns, interval_ns;
	bool has_gap_factor;
};

/* A run that is not extended keeps to what release 1.0 and a table of format 1 can do. */
void plan_init(uint64_t seed, bool is_extended);
bool plan_is_extended(void);

bool plan_is_groupable(int key);
bool plan_is_grouped(int key, uint64_t epoch);
int plan_limit(int home, uint64_t epoch); /* of a key in the group, the group's */
int plan_laxest_limit(int home, uint64_t first_epoch, uint64_t last_epoch);

/* These two are for any epoch. The third gives none while no rule is for that home. */
bool plan_is_paced(int home);
bool plan_has_gap(int home);
struct pacing plan_pacing(int home, uint64_t epoch);

bool plan_has_quota(int key);
int plan_quota(int key, int window, uint64_t epoch);

/* Loads an epoch's rules, with or without their gaps, intervals and quotas. */
int plan_load(domlock *dl, uint64_t epoch, bool is_paced);

/* One stream of random numbers for each seed and stream number. */
struct dice {
	uint64_t state;
};
struct dice dice_make(uint64_t stream);
uint32_t roll(struct dice *dice, uint32_t sides);

#endif
