/* SPDX-License-Identifier: MIT */
/*
 * Multi-threaded processes on a tiny table, under kills, stops and changing
 * rules. CHAOS_KILLS sets the length of the run. CHAOS_SEED fixes the rules and
 * each thread's choices; the scheduler decides how they interleave.
 * CHAOS_OTHER_LIBRARY names a second libdomlock, for half of the processes. Such a
 * run keeps to format 1; any other also has grants of several keys, scopes, quotas,
 * reports, labels, an operator and saving.
 */
#include "core/fixture.h"
#include "proof/chaos/lessons.h"
#include "proof/chaos/mixed.h"
#include "proof/chaos/roles.h"
#include "proof/chaos/room.h"
#include "proof/chaos/storm.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { USUAL_KILLS = 1000, FINAL_EPOCHS = 32, NO_TIME_LIMIT = 0 };

static uint64_t setting(const char *name, uint64_t usual)
{
	const char *text = getenv(name);
	char *end;

	if (!text)
		return usual;

	uint64_t number = strtoull(text, &end, 10);

	ck_assert_msg(*text && !*end, "%s is not a number: %s", name, text);
	return number;
}

static int free_permits_of(domlock *dl, int key)
{
	domlock_permit permits[DOMLOCK_LIMIT_MAX];
	int count = 0, error;

	while (!(error = domlock_acquire_target(dl, key_target(key), 0, &permits[count])))
		count++;
	assert_code(error, -EAGAIN);
	for (int i = 0; i < count; i++)
		assert_ok(domlock_release(dl, permits[i]));
	return count;
}

/* A site has no more permits than any of its scopes. */
static int permits_due(int key, uint64_t epoch)
{
	const struct needs needs = key_wish(key, NO_KEY).needs;
	int limit = plan_limit(key, epoch);

	for (int i = 0; key_target(key)->kind == DOMLOCK_SITE && i < needs.count; i++)
		if (plan_limit(needs.keys[i], epoch) < limit)
			limit = plan_limit(needs.keys[i], epoch);
	return limit;
}

static void assert_every_key_has_its_limit(domlock *dl)
{
	for (uint64_t epoch = 0; epoch < FINAL_EPOCHS; epoch++) {
		assert_ok(plan_load(dl, epoch, false));
		/* In each epoch, since a group's lessons are reached only through a key in it. */
		for (int key = 0; plan_is_extended() && key < KEYS; key++)
			assert_ok(forget_key(dl, key));
		for (int key = 0; key < KEYS; key++)
			if (plan_limit(key, epoch) < UNLIMITED)
				assert_code(free_permits_of(dl, key), permits_due(key, epoch));
	}
}

static void assert_room_is(const struct room *before)
{
	struct room after = room_measure();

	ck_assert_int_eq(after.members, before->members);
	ck_assert_int_eq(after.keys, before->keys);
	ck_assert_int_eq(after.leases, before->leases);
	ck_assert_int_eq(after.places, before->places);
	ck_assert_int_eq(after.values, before->values);

	domlock *dl = OPEN();

	assert_ok(domlock_sweep(dl, NULL));
	finish(dl);
	ck_assert_int_eq(room_records_in_use(), 0);
}

struct figure {
	const char *name;
	uint64_t count;
};

/* A run in which one of these never happened would have passed for nothing. */
static void show(const struct figure *figure)
{
	for (; figure->name; figure++) {
		printf("# %12" PRIu64 " %s\n", figure->count, figure->name);
		ck_assert_msg(figure->count, "the run had no %s", figure->name);
	}
}

static void report(const struct toll *toll, const struct domlock_stats *stats)
{
	const struct figure figures[] = {
		{"kills", toll->kills},
		{"stops", toll->stops},
		{"roll calls", toll->roll_calls},
		{"rule changes", witness->epoch_loaded},
		{"grants judged", witness->sights[SAW_GRANT]},
		{"grants that filled a key", witness->sights[SAW_FULL_KEY]},
		{"grants that filled the group", witness->sights[SAW_FULL_GROUP]},
		{"grants beyond three holders", witness->sights[SAW_BLOCK]},
		{"gaps judged to within a half", witness->sights[SAW_TIGHT_GAP]},
		{"intervals judged to within a half", witness->sights[SAW_TIGHT_INTERVAL]},
		{"requests cancelled", witness->sights[SAW_CANCEL]},
		{"requests timed out", stats->timeouts},
		{"tries refused by a pause", stats->refused_paused},
		{"permits reclaimed", stats->reclaimed},
		{"permits expired", stats->expired},
		{"calls that found no room", stats->full},
		{"keys recycled", stats->recycled},
		{"values judged", witness->sights[SAW_VALUE]},
		{"checks of the live table", witness->sights[SAW_AUDIT]},
		{0},
	};
	const struct figure extended_figures[] = {
		{"grants of several keys at once", witness->sights[SAW_ALL]},
		{"grants of several keys after a wait", witness->sights[SAW_ALL_AFTER_A_WAIT]},
		{"grants of any one site, with scopes", witness->sights[SAW_ANY_WITH_SCOPES]},
		{"grants that filled a host", witness->sights[SAW_FULL_HOST]},
		{"grants that filled an address", witness->sights[SAW_FULL_ADDRESS]},
		{"grants that filled the total", witness->sights[SAW_FULL_TOTAL]},
		{"grants that filled a short window", witness->sights[SAW_FULL_SHORT_WINDOW]},
		{"grants that filled a long window", witness->sights[SAW_FULL_LONG_WINDOW]},
		{"grants that filled one after a charge", witness->sights[SAW_FULL_BY_CHARGE]},
		{"answers reported", witness->sights[SAW_REPORT]},
		{"delays learnt for a host", witness->sights[SAW_HOST_DELAY]},
		{"keys listed with a learnt interval", witness->sights[SAW_LEARNT_INTERVAL]},
		{"keys listed with an allowance", witness->sights[SAW_ALLOWANCE]},
		{"keys listed in an outage", witness->sights[SAW_OUTAGE]},
		{"labels listed", witness->sights[SAW_LABEL]},
		{"pauses of every site", witness->sights[SAW_SITES_PAUSED]},
		{"events judged", witness->sights[SAW_EVENT]},
		{"tables saved and restored", witness->sights[SAW_RESTORE]},
		{0},
	};

	show(figures);
	if (plan_is_extended())
		show(extended_figures);
}

/*
 * An extended run has more hot keys, and each of its quotas takes five entries. The workers and the
 * ruler take all its member slots, so an operator needs a spare one or makes a worker wait.
 */
static void create_table(uint32_t leases, uint32_t places)
{
	finish(OPEN(.max_keys = plan_is_extended() ? 20 : 14,
	            .max_members = plan_is_extended() ? WORKERS + 1 : PROCESSES + 2,
	            .max_leases = leases, .max_places = places, .max_rules = 32,
	            .max_values = 2 * VALUES,
	            .format = plan_is_extended() || mixed_has_first_release() ? 0 : 1));
}

/* The storm finds hangs itself, however long it lasts. An alarm guards what follows it. */
static void weather_a_storm(uint32_t leases, uint32_t places)
{
	uint64_t seed = setting("CHAOS_SEED", 1);

	printf("# CHAOS_SEED=%" PRIu64 "\n", seed);
	mixed_init(getenv("CHAOS_OTHER_LIBRARY"), seed, witness_init());
	plan_init(seed, !mixed_is_on());
	create_table(leases, places);

	struct room room = room_measure();
	domlock *dl = OPEN();

	assert_ok(plan_load(dl, 0, true));
	finish(dl);

	struct toll toll = storm_run(setting("CHAOS_KILLS", USUAL_KILLS));

	alarm(60);
	/* Keys are in use until their pauses are over and their charges have left every window. */
	nap(2 * window_spans_ns[WINDOWS - 1]);
	dl = OPEN();

	struct domlock_stats stats = stats_of(dl);

	assert_every_key_has_its_limit(dl);
	for (int i = 0; i < VALUES; i++)
		domlock_value_delete(dl, value_names[i], NULL);
	finish(dl);
	assert_room_is(&room);
	report(&toll, &stats);
	if (mixed_is_on())
		mixed_report();
}

TEST_WITHIN(limits_hold_and_nothing_is_lost_under_kills_stops_and_rule_changes, NO_TIME_LIMIT)
{
	weather_a_storm(48, 16);
}
END_TEST

TEST_WITHIN(so_it_is_when_leases_and_places_keep_running_out, NO_TIME_LIMIT)
{
	weather_a_storm(NEEDS_MAX, 3);
}
END_TEST
