/* SPDX-License-Identifier: MIT */
#include "proof/step/scenario.h"

#include "proof/step/audit.h"
#include "proof/step/ledger.h"
#include "proof/step/meddlings.h"
#include "proof/step/points.h"
#include "proof/step/view.h"

#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The trial under way, for messages. */
static struct trial trial;
static const struct point *point;

/* These have no address until they have been found. */
static struct point setback_point, death_point;

void trial_fail(const char *file, int line, const char *format, ...)
{
	char problem[256], where[128] = "nowhere";
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(problem, sizeof(problem), format, arguments);
	va_end(arguments);
	if (point)
		point_describe(point, where, sizeof(where));
	ck_abort_msg("%s:%d: %s. The victim was stopped %s; others %s; it %s.", file, line, problem,
	             where, trial.meddling ? trial.meddling->name : "did nothing",
	             trial.is_killed ? "was to be killed" : "was to go on");
	abort();
}

bool scenario_tries_all(void)
{
	return getenv("DOMLOCK_STEP_ALL") != NULL;
}

/* If there is one, operations are only recorded. */
static const char *list_of_writes(void)
{
	return getenv("DOMLOCK_STEP_WRITES");
}

bool scenario_includes_long(void)
{
	return scenario_tries_all() || list_of_writes() || getenv("DOMLOCK_STEP_LONG");
}

double scenario_seconds(void)
{
	return scenario_includes_long() ? 3600 : 120;
}

/* A step is several times cheaper when it need not wake another core. */
static void stay_on_this_core(void)
{
	cpu_set_t cores;

	CPU_ZERO(&cores);
	CPU_SET(sched_getcpu(), &cores);
	sched_setaffinity(0, sizeof(cores), &cores);
}

/* Loads the rules, which an operation would otherwise spend most of its steps on. */
static int warm_up(struct party *self)
{
	struct domlock_description description = {.size = sizeof(description)};

	return domlock_describe(self->dl, &key, &description);
}

static void bring_in(enum role role)
{
	party_start(role);
	EXPECT_OK(act(role, join));
	EXPECT_OK(act(role, warm_up));
	parties_settle();
}

static bool is_cue(const struct cue *cue)
{
	return cue->what || cue->dies || cue->time_ns;
}

static void die_in_mid_call(const struct cue *cue)
{
	pid_t process = parties[cue->role].child.pid;
	struct tracee tracee = {.process = process, .thread = process, .settle = parties_settle};

	tracee_attach(&tracee);
	party_order(cue->role, cue->what);
	tracee_begin(&tracee);
	if (death_point.address)
		point_reach(&tracee, &death_point);
	else
		death_point = point_find(&tracee, cue->dies_when);
	tracee_kill(&tracee);
}

static void play(const struct cue *cue)
{
	if (cue->what && !parties[cue->role].dl)
		bring_in(cue->role);
	if (cue->dies_when)
		die_in_mid_call(cue);
	else if (cue->what)
		EXPECT_OK(act(cue->role, cue->what));
	if (cue->dies || cue->dies_when)
		party_end(cue->role);
	if (cue->time_ns)
		time_pass(cue->time_ns);
	else
		parties_settle();
}

static pid_t keeper_of(pid_t process)
{
	pid_t threads[THREADS_MAX];

	EXPECT(world_threads(process, threads) == 2, "the victim should have two threads");
	return threads[threads[0] == process];
}

/* Leaves the victim stopped at the start of its operation, or after its setback. */
static struct tracee set_stage(const struct scenario *scenario)
{
	world_reset_clock();
	ledger_reset();
	if (scenario->has_no_table)
		unlink(test_table());
	else
		view_restore();
	if (scenario->starts_outside)
		party_start(VICTIM);
	else
		bring_in(VICTIM);
	/* Joining later, it would take a dead member's slot and sweep up what a finder should. */
	if (*scenario->demand.keys)
		bring_in(RIVAL);
	for (size_t i = 0; i < CUES_MAX && is_cue(&scenario->before[i]); i++)
		play(&scenario->before[i]);

	pid_t process = parties[VICTIM].child.pid;
	struct tracee tracee = {.process = process,
	                        .thread = scenario->operation ? process : keeper_of(process),
	                        .settle = parties_settle};

	tracee_attach(&tracee);
	if (scenario->operation)
		party_order(VICTIM, scenario->operation);
	else
		play(&scenario->wakes_keeper);
	tracee_begin(&tracee);
	if (setback_point.address) {
		point_reach(&tracee, &setback_point);
		tracee_forget_address(&tracee);
		play(&scenario->setback.cue);
	}
	return tracee;
}

static void finish(struct tracee *tracee)
{
	if (trial.is_killed) {
		tracee_kill(tracee);
		party_end(VICTIM);
	} else {
		tracee_detach(tracee);
		trial.status = trial.scenario->operation ? party_answer(VICTIM) : 0;
	}
	parties_settle();
	audit(&trial);
	for (enum role role = 0; role < ROLES; role++)
		party_end(role);
}

static void find_setback(const struct scenario *scenario)
{
	trial = (struct trial){.scenario = scenario, .is_killed = true};

	struct tracee tracee = set_stage(scenario);

	setback_point = point_find(&tracee, scenario->setback.is_due);
	setback_point.is_after = !scenario->setback.is_before;
	finish(&tracee);
}

static struct points record(const struct scenario *scenario)
{
	trial = (struct trial){.scenario = scenario};

	struct tracee tracee = set_stage(scenario);
	enum stride stride = scenario_tries_all() ? BY_ACCESS : BY_WRITE;
	struct points points = points_record(&tracee, scenario->has_no_table ? BY_SYSCALL : stride);

	finish(&tracee);
	return points;
}

static void try_point(const struct scenario *scenario, const struct meddling *meddling, bool kills)
{
	trial = (struct trial){.scenario = scenario, .meddling = meddling, .is_killed = kills};

	struct tracee tracee = set_stage(scenario);

	point_reach(&tracee, point);
	if (meddling) {
		tracee_freeze(&tracee);
		meddling->work(&trial);
		parties_settle();
	}
	finish(&tracee);
}

/* Returns how many trials it made. */
static size_t try_every_way(const struct scenario *scenario)
{
	static const struct meddling *const usual[MEDDLINGS_MAX] = {KEY_MEDDLINGS};
	const struct meddling *const *meddlings =
		*scenario->meddlings ? scenario->meddlings : usual;
	/* What a death leaves depends only on the last write before it. */
	int most_kills = scenario_tries_all() && point->is_after;
	size_t trials = 1;

	try_point(scenario, NULL, true);
	for (size_t i = 0; i < MEDDLINGS_MAX && meddlings[i]; i++)
		for (int kills = 0; kills <= most_kills; kills++, trials++)
			try_point(scenario, meddlings[i], kills);
	return trials;
}

void scenario_run(const char *name, const struct scenario *scenario)
{
	size_t trials = 0;

#ifdef WORLD_UNFIT
	test_skip(WORLD_UNFIT);
#endif
	stay_on_this_core();
	world_reset_clock();
	demand_set(&scenario->demand);
	parties_init(scenario->rules ? scenario->rules : "* limit=2");
	EXPECT_OK(act(RIVAL, join));
	party_end(RIVAL);
	if (scenario->prepare)
		scenario->prepare();
	view_save();
	if (scenario->setback.is_due)
		find_setback(scenario);

	struct points points = record(scenario);

	EXPECT(points.writes, "the operation never wrote to the table");
	if (list_of_writes())
		points_list_writes(&points, list_of_writes());
	else
		for (point = points.list; point < points.list + points.count; point++)
			trials += try_every_way(scenario);
	printf("# %s: %zu steps, %zu writes, %zu points, %zu trials\n", name, points.steps,
	       points.writes, points.count, trials);
	free(points.list);
	world_reset_clock(); /* libcheck times the test by it, and cannot count hours */
}
