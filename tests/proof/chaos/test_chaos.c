/* SPDX-License-Identifier: MIT */
/*
 * Multi-threaded processes on a tiny table, under kills, stops and changing
 * rules. CHAOS_KILLS sets the length of the run. CHAOS_SEED fixes the rules and
 * each thread's choices; the scheduler decides how they interleave.
 * CHAOS_OTHER_LIBRARY names a second libdomlock, for half of the processes.
 */
#include "core/fixture.h"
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

	while (!(error = domlock_acquire_target(dl, plan_target(key), 0, &permits[count])))
		count++;
	assert_code(error, -EAGAIN);
	for (int i = 0; i < count; i++)
		assert_ok(domlock_release(dl, permits[i]));
	return count;
}

static void assert_every_key_has_its_limit(domlock *dl)
{
	const struct domlock_target group = {GROUP_NAME, strlen(GROUP_NAME), DOMLOCK_GROUP};

	assert_ok(domlock_resume(dl, &group));
	for (int key = 0; key < KEYS; key++)
		assert_ok(domlock_resume(dl, plan_target(key)));
	for (uint64_t epoch = 0; epoch < FINAL_EPOCHS; epoch++) {
		assert_ok(plan_load(dl, epoch, false));
		for (int key = 0; key < KEYS; key++)
			assert_code(free_permits_of(dl, key), plan_limit(key, epoch));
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

/* A run in which one of these never happened would have passed for nothing. */
static void report(const struct toll *toll, const struct domlock_stats *stats)
{
	const struct {
		const char *name;
		uint64_t count;
	} figures[] = {
		{"kills", toll->kills},
		{"stops", toll->stops},
		{"roll calls", toll->roll_calls},
		{"rule changes", witness->epoch_loaded},
		{"grants judged", witness->sights[SAW_GRANT]},
		{"grants that filled a key", witness->sights[SAW_FULL_KEY]},
		{"grants that filled the group", witness->sights[SAW_FULL_GROUP]},
		{"grants beyond three holders", witness->sights[SAW_BLOCK]},
		{"requests cancelled", witness->sights[SAW_CANCEL]},
		{"requests timed out", stats->timeouts},
		{"tries refused by a pause", stats->refused_paused},
		{"permits reclaimed", stats->reclaimed},
		{"permits expired", stats->expired},
		{"calls that found no room", stats->full},
		{"keys recycled", stats->recycled},
		{"values judged", witness->sights[SAW_VALUE]},
		{"checks of the live table", witness->sights[SAW_AUDIT]},
	};

	for (size_t i = 0; i < sizeof(figures) / sizeof(*figures); i++) {
		printf("# %12" PRIu64 " %s\n", figures[i].count, figures[i].name);
		ck_assert_msg(figures[i].count, "the run had no %s", figures[i].name);
	}
}

/* The storm finds hangs itself, however long it lasts. An alarm guards what follows it. */
static void weather_a_storm(uint32_t leases, uint32_t places)
{
	uint64_t seed = setting("CHAOS_SEED", 1);

	printf("# CHAOS_SEED=%" PRIu64 "\n", seed);
	plan_init(seed);
	mixed_init(getenv("CHAOS_OTHER_LIBRARY"), seed, witness_init());
	finish(OPEN(.max_keys = 14, .max_members = PROCESSES + 2, .max_leases = leases,
	            .max_places = places, .max_rules = 32, .max_values = 2 * VALUES));

	struct room room = room_measure();
	domlock *dl = OPEN();

	assert_ok(plan_load(dl, 0, true));
	finish(dl);

	struct toll toll = storm_run(setting("CHAOS_KILLS", USUAL_KILLS));

	alarm(60);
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
	weather_a_storm(40, 16);
}
END_TEST

TEST_WITHIN(so_it_is_when_leases_and_places_keep_running_out, NO_TIME_LIMIT)
{
	weather_a_storm(12, 3);
}
END_TEST
