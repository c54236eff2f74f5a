/* SPDX-License-Identifier: MIT */
/* What outlasts a reboot: a restored table answers as the saved one would have. */
#include "core/saved.h"

#include <stdlib.h>

#define LONG_KEY "job/0123456789012345678901234567890123456789012345678901234567890123456789"

TEST(a_pause_of_any_key_ends_when_it_would_have)
{
	domlock *dl = OPEN(.rules = "host:* limit=4\nip:* limit=4\nkin.example group=kin");
	const struct domlock_target *targets[] = {
		SITE(HOST),
		SITE("kin.example"),
		RAW("a\x01\xff"),
		RAW(LONG_KEY),
		TARGET(DOMLOCK_HOST, "www.example.org"),
		TARGET(DOMLOCK_ADDRESS, "2001:db8::1"),
	};

	for (int i = 0; i < 6; i++)
		assert_ok(domlock_pause(dl, targets[i], (7 + i) * DAY));
	assert_ok(domlock_pause(dl, SITE("brief.example"), HOUR));
	dl = reboot(dl, DAY);
	for (int i = 0; i < 6; i++)
		ck_assert_int_eq(wait_for(dl, targets[i]), (6 + i) * DAY);
	ck_assert_int_eq(count_keys(dl, DOMLOCK_IDLE_TOO | DOMLOCK_SCOPES_TOO), 6);
	ck_assert_int_eq(wait_for(dl, RAW(LONG_KEY "x")), 0);

	clock_advance(6 * DAY - 1);
	assert_refused(dl, DOMLOCK_PAUSED, 1);
	clock_advance(1);
	visit(dl, SITE(HOST), 1);
	finish(dl);
}
END_TEST

TEST(a_pause_of_every_site_is_kept)
{
	domlock *dl = OPEN();

	assert_ok(domlock_pause(dl, SITE("*"), 3 * HOUR));
	dl = reboot(dl, HOUR);
	assert_refused(dl, DOMLOCK_PAUSED, 2 * HOUR);
	finish(dl);
}
END_TEST

TEST(a_clock_that_was_set_back_counts_as_no_time_gone)
{
	domlock *dl = OPEN(.rules = "raw:api rate=1/12h");

	assert_ok(domlock_pause(dl, SITE(HOST), HOUR));
	visit(dl, RAW("api"), 1);

	int64_t quota_ns = wait_for(dl, RAW("api"));

	dl = reboot(dl, -1000 * SECOND);
	assert_refused(dl, DOMLOCK_PAUSED, HOUR);
	ck_assert_int_eq(wait_for(dl, RAW("api")), quota_ns);
	finish(dl);
}
END_TEST

TEST(a_clock_that_was_behind_only_at_the_save_ends_nothing_sooner)
{
	domlock *dl = OPEN();

	assert_ok(domlock_pause(dl, SITE(HOST), HOUR));
	/* First a new table, and then a restored one. */
	for (int boot = 1; boot <= 2; boot++) {
		clock_advance(MINUTE);
		clock_reboot(clock_read(CLOCK_MONOTONIC), -2 * HOUR);
		dl = reboot(dl, 2 * HOUR + MINUTE);
		assert_refused(dl, DOMLOCK_PAUSED, HOUR - 2 * MINUTE * boot);
	}
	finish(dl);
}
END_TEST

TEST(an_interval_counts_from_a_grant_long_before_the_boot)
{
	domlock *dl = OPEN(.rules = "* interval=1d");

	visit(dl, SITE(HOST), 1);
	clock_advance(5 * HOUR);
	dl = reboot(dl, HOUR);
	assert_refused(dl, DOMLOCK_RESTING, 18 * HOUR);
	finish(dl);
}
END_TEST

TEST(each_permit_goes_on_resting_and_a_held_one_rests_from_the_restore)
{
	domlock *dl = OPEN(.rules = "* limit=20 gap=10h");

	for (int i = 0; i < 19; i++, clock_advance(MINUTE))
		visit(dl, SITE(HOST), 1);
	take(dl, HOST);
	dl = reboot(dl, HOUR);
	for (int i = 0; i < 20; i++) {
		int64_t wait_ns = i == 0 ? 9 * HOUR - 19 * MINUTE : i < 19 ? MINUTE : HOUR + MINUTE;

		assert_refused(dl, DOMLOCK_RESTING, wait_ns);
		clock_advance(wait_ns);
		take(dl, HOST);
	}
	finish(dl);
}
END_TEST

TEST(a_rest_that_follows_from_a_long_hold_is_kept)
{
	domlock *dl = OPEN(.rules = "* limit=1 gap_factor=5");
	domlock_permit permit = take(dl, HOST);

	clock_advance(4 * SECOND);
	assert_ok(domlock_release(dl, permit));

	int64_t wait_ns = wait_for(dl, SITE(HOST));

	assert_about(wait_ns, 20 * SECOND);
	dl = reboot(dl, SECOND);
	assert_refused(dl, DOMLOCK_RESTING, wait_ns - SECOND);
	finish(dl);
}
END_TEST

/* Spends at random for three days, and notes each answer. With `reboots`, a reboot comes between.
 */
static void spend_for_days(const struct domlock_target *target, bool reboots, int64_t *answers,
                           int count)
{
	domlock *dl = OPEN(.rules = "* rate=7/1h,60/1d interval=1m\nraw:* rate=7/1h,60/1d",
	                   .max_keys = 10, .max_members = 2, .max_leases = 2, .max_places = 2,
	                   .max_rules = 9, .max_values = 1);
	unsigned seed = 1;

	for (int i = 0; i < count; i++) {
		int64_t step_ns = rand_r(&seed) % 1800 * SECOND;
		struct domlock_result result =
			ask(dl, REQUEST(target, .cost = 1 + (unsigned)rand_r(&seed) % 3));

		answers[i] = result.status ? result.retry_ns : 0;
		if (result.permit)
			assert_ok(domlock_release(dl, result.permit));
		if (reboots)
			dl = reboot(dl, step_ns);
		else
			clock_advance(step_ns);
	}
	finish(dl);
	assert_ok(domlock_remove(NULL, 0));
}

TEST(a_quota_answers_through_many_reboots_just_as_it_does_without)
{
	enum { COUNT = 300 };
	const struct domlock_target *targets[] = {SITE(HOST), RAW(LONG_KEY)};
	int64_t steady[COUNT], rebooted[COUNT];

	for (int which = 0; which < 2; which++) {
		int refusals = 0;

		clock_reboot(UPTIME, 0);
		spend_for_days(targets[which], false, steady, COUNT);
		clock_reboot(UPTIME, 0);
		spend_for_days(targets[which], true, rebooted, COUNT);
		for (int i = 0; i < COUNT; i++) {
			ck_assert_int_eq(rebooted[i], steady[i]);
			refusals += steady[i] > HOUR;
		}
		ck_assert(refusals > COUNT / 10 && refusals < COUNT * 9 / 10);
	}
}
END_TEST

TEST(a_window_that_the_rules_have_dropped_is_there_when_they_have_it_again)
{
	domlock *dl = OPEN(.rules = "* rate=10/1d");

	visit(dl, SITE(HOST), 7);
	assert_ok(domlock_rules_set(dl, "* rate=none"));
	dl = reboot(dl, HOUR);
	assert_ok(domlock_rules_set(dl, "* rate=10/1d"));
	ck_assert_uint_eq(key_state(dl, HOST).rate[0].used, 7);
	finish(dl);
}
END_TEST

TEST(a_clock_that_has_run_for_years_is_put_back_and_nothing_ends_sooner)
{
	domlock *dl = OPEN(.rules = "raw:api rate=5/366d\nraw:slow interval=366d");

	for (int year = 0; year < 40; year++) {
		clock_advance(400 * DAY);
		assert_ok(domlock_pause(dl, SITE(HOST), 366 * DAY));
		visit(dl, RAW("api"), 5);
		visit(dl, RAW("slow"), 1);
		clock_advance(360 * DAY);

		int64_t quota_ns = wait_for(dl, RAW("api"));

		dl = reboot(dl, DAY);
		ck_assert_int_eq(wait_for(dl, SITE(HOST)), 5 * DAY);
		ck_assert_int_eq(wait_for(dl, RAW("slow")), 5 * DAY);
		ck_assert_int_ge(wait_for(dl, RAW("api")), quota_ns - DAY);
		ck_assert_int_le(wait_for(dl, RAW("api")), quota_ns + 31 * DAY);
	}
	finish(dl);
}
END_TEST

TEST(delays_of_sites_and_of_hosts_are_kept)
{
	domlock *dl = OPEN();

	assert_ok(domlock_learn_delay(dl, SITE(HOST), 10 * MINUTE, DAY));
	assert_ok(domlock_learn_delay(dl, TARGET(DOMLOCK_HOST, "a.example.org"), 20 * MINUTE, DAY));
	visit(dl, SITE(HOST), 1);
	visit(dl, SITE("a.example.org"), 1);

	int64_t left_ns = key_state(dl, HOST).delay_left_ns;

	dl = reboot(dl, MINUTE);
	ck_assert_int_eq(key_state(dl, HOST).delay_left_ns, left_ns - MINUTE);
	ck_assert_int_eq(wait_for(dl, SITE(HOST)), 9 * MINUTE);
	ck_assert_int_eq(wait_for(dl, SITE("a.example.org")), 19 * MINUTE);
	ck_assert_int_eq(wait_for(dl, SITE("b.example.org")), 0);
	finish(dl);
}
END_TEST

static int note_incident(const struct domlock_key_info *key, void *out)
{
	if (key->incident)
		*(struct domlock_incident *)out = *key->incident;
	return 0;
}

/* Each step is a failure, a refusal, an announced quota or a success. */
static void listen_for_hours(bool reboots, int64_t *seen, int count)
{
	domlock *dl = OPEN(.max_keys = 10, .max_members = 2, .max_leases = 2, .max_places = 2,
	                   .max_rules = 9, .max_values = 1);
	unsigned seed = 2;

	for (int i = 0; i < count; i += 5) {
		static const unsigned statuses[] = {502, 502, 502, 429, 429, 200, 200};
		struct domlock_incident incident = {0};
		unsigned status = statuses[(unsigned)(i / 15 + rand_r(&seed) % 2) % 7];
		bool announces = status == 200 && rand_r(&seed) % 2;

		seen[i] = fetch(dl, HOST, status,
		                announces ? "X-RateLimit-Remaining: 2\nX-RateLimit-Reset: 90" : "");
		if (reboots)
			dl = reboot(dl, 10 * MS);
		else
			clock_advance(10 * MS);

		struct domlock_key_info state = key_state(dl, HOST);

		assert_ok(domlock_list_keys(dl, SITE(HOST), 0, note_incident, &incident));
		seen[i + 1] = state.learnt_interval_ns;
		seen[i + 2] = state.failures;
		seen[i + 3] = state.allowance;
		seen[i + 4] = incident.status;
	}
	finish(dl);
	assert_ok(domlock_remove(NULL, 0));
}

TEST(lessons_go_on_through_many_reboots_just_as_they_do_without)
{
	enum { COUNT = 500 };
	int64_t steady[COUNT], rebooted[COUNT], most[5] = {0};

	clock_reboot(UPTIME, 0);
	listen_for_hours(false, steady, COUNT);
	clock_reboot(UPTIME, 0);
	listen_for_hours(true, rebooted, COUNT);
	for (int i = 0; i < COUNT; i++) {
		ck_assert_int_eq(rebooted[i], steady[i]);
		most[i % 5] = later(most[i % 5], steady[i]);
	}
	ck_assert(most[0] > SECOND && most[1] && most[2] >= 3 && most[3] == 2 && most[4] == 502);
}
END_TEST

static uint64_t token(domlock *dl)
{
	struct domlock_result result = ask(dl, REQUEST(SITE(HOST), .flags = DOMLOCK_TOKEN));

	assert_ok(domlock_release(dl, result.permit));
	return result.token;
}

TEST(tokens_and_versions_rise_past_those_that_came_after_the_save)
{
	/* Set back, then not moved, and then on by less than a token a microsecond. */
	const int64_t downs_ns[] = {-1000 * SECOND, 1000 * SECOND + MS, MS};
	domlock *dl = OPEN();

	assert_ok(domlock_save(dl, state_path(), 0));
	for (int crash = 0; crash < 3; crash++) {
		uint64_t last_token = 0, last_version = 0;

		for (int i = 0; i < 100; i++) {
			last_token = token(dl);
			last_version = write_value(dl, "cursor");
		}
		finish(dl);
		assert_ok(domlock_remove(NULL, 0));
		clock_reboot(UPTIME, downs_ns[crash]);
		assert_ok(RESTORE(&dl));
		ck_assert_uint_gt(token(dl), last_token);
		ck_assert_uint_gt(write_value(dl, "cursor"), last_version);
	}
	finish(dl);
}
END_TEST

TEST(permanent_values_keep_their_bytes_and_versions_and_ephemeral_ones_go)
{
	const struct domlock_write ephemeral = {.size = sizeof(ephemeral),
	                                        .flags = DOMLOCK_EPHEMERAL};
	char name[DOMLOCK_NAME_MAX + 1] = "", data[DOMLOCK_VALUE_MAX], read[DOMLOCK_VALUE_MAX];
	uint64_t written, version;
	size_t length = sizeof(read);
	domlock *dl = OPEN();

	memset(name, 'n', DOMLOCK_NAME_MAX);
	for (size_t i = 0; i < sizeof(data); i++)
		data[i] = (char)i;
	assert_ok(domlock_value_set(dl, "empty", NULL, 0, NULL, NULL));
	assert_ok(domlock_value_set(dl, name, data, sizeof(data), NULL, &written));
	assert_ok(domlock_value_set(dl, "leader", "me", 2, &ephemeral, NULL));
	dl = reboot(dl, HOUR);

	assert_ok(domlock_value_get(dl, name, read, &length, &version));
	ck_assert(length == sizeof(data) && version == written);
	ck_assert_mem_eq(read, data, length);
	assert_ok(domlock_value_get(dl, "empty", read, &length, NULL));
	ck_assert_uint_eq(length, 0);
	assert_code(domlock_value_get(dl, "leader", read, &length, NULL), -ENOENT);
	finish(dl);
}
END_TEST
