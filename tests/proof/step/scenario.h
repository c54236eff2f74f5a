/* SPDX-License-Identifier: MIT */
/*
 * A scenario is one operation of the victim, and the state that it starts from.
 *
 * The operation is single-stepped once, to find its points: just before and just
 * after each instruction that changes the table, and each system call that
 * touches its file. Then it is run again to each point, several times over:
 *
 *  - the victim is killed there;
 *  - for each meddling, it is left stopped while others do that, and then goes on.
 *
 * Every run ends with the audit of audit.h. With $DOMLOCK_STEP_ALL set, there is
 * also a point before each of the library's reads of the table or the clock; a
 * stop anywhere else looks the same to all as one of these. The victim is then
 * also killed after each meddling.
 *
 * With $DOMLOCK_STEP_LONG set, the long scenarios are run too, but only by their writes.
 * With $DOMLOCK_STEP_WRITES set there are no trials, and the file that it names
 * gets the instructions that wrote, for unstepped.py.
 */
#ifndef STEP_SCENARIO_H
#define STEP_SCENARIO_H

#include "proof/step/expect.h"
#include "proof/step/verbs.h"
#include "support/runner.h"

enum { CUES_MAX = 8, MEDDLINGS_MAX = 7 };

/* A party does something, or dies; or time passes. A party joins before its first cue. */
struct cue {
	enum role role;
	verb *what;
	bool dies;
	int64_t time_ns;
	bool (*dies_when)(
		void); /* in mid-call, at the write that makes this true; one cue at most */
};

struct trial {
	const struct scenario *scenario;
	const struct meddling *meddling; /* or NULL */
	bool is_killed;
	int status; /* of the operation, unless the victim was killed */
};

/* What the others do while the victim is stopped. */
struct meddling {
	const char *name;
	void (*work)(const struct trial *trial);
	void (*expect)(const struct trial *trial); /* optional; as a scenario's */
	int may_cause;                             /* an error that the operation may then give */
};

/*
 * Some writes are made only after a lost race. For those, the victim is first held at the write
 * that brings a condition about, while others do something. What it does from there is stepped.
 */
struct setback {
	bool (*is_due)(void); /* only reads */
	bool is_before;       /* that write, and not after it */
	struct cue cue;
};

struct scenario {
	const char *rules;     /* default: a limit of 2 */
	struct demand demand;  /* if it names keys, demand_audit.h applies too */
	void (*prepare)(void); /* optional; runs once, on the table that every trial starts from */
	struct cue before[CUES_MAX];

	/* One of these: a call to step, or a cue that wakes the keeper, to step that. */
	verb *operation;
	struct cue wakes_keeper;
	struct setback setback; /* optional */

	int stake;            /* how many permits of KEY a stopped victim may keep from others */
	bool pauses, revokes; /* the operation may do this to KEY */
	bool teaches;         /* lessons may keep KEY below its limit until it is forgotten */
	bool starts_outside;  /* the victim has not opened the table */
	bool has_no_table;    /* then it is stepped by system calls, as nobody sees its writes */

	const struct meddling *meddlings[MEDDLINGS_MAX]; /* default: KEY_MEDDLINGS */

	/* Optional. Runs once the victim has finished or died, before any time passes. */
	void (*expect)(const struct trial *trial);
};

/* The fields for a demand of two keys. */
#define PAIR_WITH(settings) \
	.demand = {{&key, &second_key}}, .rules = "* " settings "\nraw:" SECOND_KEY " " settings

void scenario_run(const char *name, const struct scenario *scenario);

#define SCENARIO(name, ...) \
	TEST_WITHIN(name, scenario_seconds()) \
	{ \
		static const struct scenario scenario = {__VA_ARGS__}; \
		scenario_run(#name, &scenario); \
	} \
	END_TEST

/* One that only the long form has, to keep `make check` short. */
#define LONG_SCENARIO(name, ...) \
	START_TEST(name) \
	{ \
		static const struct scenario scenario = {__VA_ARGS__}; \
		scenario_run(#name, &scenario); \
	} \
	END_TEST \
	__attribute__((constructor)) static void name##_register(void) \
	{ \
		if (scenario_includes_long()) \
			runner_add(name, scenario_seconds()); \
	}

/* Whether this is the long form. */
bool scenario_tries_all(void);
bool scenario_includes_long(void);

/* After this long a scenario has hung. */
double scenario_seconds(void);

#endif
