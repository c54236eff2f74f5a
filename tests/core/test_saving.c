/* SPDX-License-Identifier: MIT */
/* Saving and restoring, on a clock that the test moves and reboots. */
#include "api/handle.h"
#include "format/saved.h"
#include "sys/digest.h"
#include "sys/whole_file.h"

#include "core/answers.h"

#include <endian.h>
#include <stdlib.h>
#include <unistd.h>

#define HOST "example.com"
#define LONG_KEY "job/0123456789012345678901234567890123456789012345678901234567890123456789"
#define UPTIME (20 * SECOND) /* when the table is restored */

static const char *state_path(void)
{
	static char path[256];

	snprintf(path, sizeof(path), "%s/state", test_directory());
	return path;
}

static void save_and_remove(domlock *dl)
{
	assert_ok(domlock_save(dl, state_path(), 0));
	finish(dl);
	assert_ok(domlock_remove(NULL, 0));
}

#define RESTORE(out, ...) restore((struct domlock_options){.size = 0, __VA_ARGS__}, out)

static int restore(struct domlock_options options, domlock **out)
{
	options.size = sizeof(options);
	options.saved_state = state_path();
	options.rules_length = options.rules ? strlen(options.rules) : 0;
	return domlock_open(NULL, &options, out);
}

/* The wall clock moves by `down_ns`, which is negative if it is set back. */
static domlock *reboot(domlock *dl, int64_t down_ns)
{
	save_and_remove(dl);
	clock_reboot(UPTIME, down_ns);
	assert_ok(RESTORE(&dl));
	return dl;
}

static int64_t wait_for(domlock *dl, const struct domlock_target *target)
{
	struct domlock_result result = {.size = sizeof(result)};

	return domlock_peek(dl, target, &result) == 0 ? 0 : result.retry_ns;
}

static void visit(domlock *dl, const struct domlock_target *target, uint64_t cost)
{
	assert_ok(domlock_release(dl, granted(dl, REQUEST(target, .cost = cost))));
}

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

static uint64_t write_value(domlock *dl, const char *name)
{
	uint64_t version;

	assert_ok(domlock_value_set(dl, name, "x", 1, NULL, &version));
	return version;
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

TEST(a_table_that_was_filled_to_the_brim_restores_whole)
{
	for (int round = 0; round < 10; round++) {
		domlock *dl = OPEN(.max_keys = 500);
		int count = 0;

		for (int i = 0; i < 5000; i++)
			count += domlock_pause(dl, RAW(numbered("%d", i)), DAY) == 0;
		ck_assert_int_gt(count, 990);
		dl = reboot(dl, HOUR);
		ck_assert_int_eq(count_keys(dl, 0), count);
		ck_assert_uint_lt(dl->limiter.table.constants.max_keys, 1200);
		finish(dl);
		assert_ok(domlock_remove(NULL, 0));
	}
}
END_TEST

static int count_lessons(const struct domlock_key_info *key, void *count)
{
	*(int *)count += key->learnt_interval_ns || key->allowance;
	return 0;
}

/* Teaches that many sites the same in a table for 2,000, and then loses none in five reboots. */
static void assert_lessons_last(int sites, unsigned status, const char *headers)
{
	domlock *dl = OPEN(.max_keys = 2000);
	int before = 0, after = 0;

	for (int i = 0; i < sites; i++)
		fetch(dl, numbered("site%d.example", i), status, headers);
	assert_ok(domlock_list_keys(dl, NULL, DOMLOCK_IDLE_TOO, count_lessons, &before));
	for (int boot = 0; boot < 5; boot++)
		dl = reboot(dl, MS);
	assert_ok(domlock_list_keys(dl, NULL, DOMLOCK_IDLE_TOO, count_lessons, &after));
	ck_assert_int_gt(before, sites * 9 / 10);
	ck_assert_int_eq(after, before);
	finish(dl);
}

/* In so full a table one insert in a billion finds no room, and one in 200 none nearby. */
TEST(a_crowded_table_keeps_its_lessons)
{
	assert_lessons_last(1450, 429, "");
}
END_TEST

TEST(a_full_table_keeps_every_announced_quota)
{
	assert_lessons_last(2000, 200, "RateLimit-Remaining: 2\nRateLimit-Reset: 900");
}
END_TEST

TEST(in_a_smaller_table_lessons_give_way_and_pauses_and_quotas_do_not)
{
	domlock *dl = OPEN(.max_keys = 5000, .rules = "raw:* rate=1/1d");

	for (int i = 0; i < 1000; i++)
		fetch(dl, numbered("site%d.example", i), 429, "");
	for (int i = 0; i < 10; i++) {
		assert_ok(domlock_pause(dl, SITE(numbered("paused%d.example", i)), DAY));
		visit(dl, RAW(numbered("%d", i)), 1);
	}
	save_and_remove(dl);
	assert_cause(RESTORE(&dl, .max_keys = 20), -ENOSPC, "do not fit in room for 20");
	ck_assert_int_eq(access(test_table(), F_OK), -1);

	assert_ok(RESTORE(&dl, .max_keys = 100));
	for (int i = 0; i < 10; i++) {
		ck_assert_int_eq(wait_for(dl, SITE(numbered("paused%d.example", i))), DAY);
		ck_assert_int_gt(wait_for(dl, RAW(numbered("%d", i))), DAY);
	}
	finish(dl);
}
END_TEST

TEST(format_1_restores_as_format_2_unless_it_is_asked_for)
{
	domlock *dl = OPEN(.format = 1, .rules = "slow.example interval=1d");

	assert_ok(domlock_pause(dl, SITE(HOST), DAY));
	visit(dl, SITE("slow.example"), 1);
	dl = reboot(dl, HOUR);
	ck_assert_int_eq(wait_for(dl, SITE("slow.example")), 23 * HOUR);
	assert_ok(domlock_pause(dl, SITE("*"), MINUTE));
	clock_advance(MINUTE);
	fetch(dl, "strict.example", 429, "");
	save_and_remove(dl);

	/* It has only the host's clock, so a grant from before the boot counts from the boot. */
	assert_ok(RESTORE(&dl, .format = 1));
	ck_assert_int_eq(dl->limiter.table.constants.clock_lead_ns, 0);
	assert_refused(dl, DOMLOCK_PAUSED, 23 * HOUR - MINUTE);
	ck_assert_int_eq(wait_for(dl, SITE("slow.example")), DAY - UPTIME - MINUTE + 1);
	ck_assert_int_eq(key_state(dl, "strict.example").learnt_interval_ns, 0);
	finish(dl);
}
END_TEST

TEST(format_1_keeps_a_wait_that_was_learnt_as_a_pause)
{
	const char *const sites[] = {"spent.example", "strict.example", "dead.example", HOST};
	domlock *dl = OPEN();
	int64_t waits_ns[4];

	for (int i = 0; i < 3; i++)
		fetch(dl, sites[2], 502, "");
	fetch(dl, sites[0], 200, "RateLimit-Remaining: 0\nRateLimit-Reset: 900");
	fetch(dl, sites[1], 429, "");
	fetch(dl, sites[3], 200, "RateLimit-Remaining: 0\nRateLimit-Reset: 900");
	assert_ok(domlock_pause(dl, SITE(sites[3]), DAY));
	for (int i = 0; i < 4; i++)
		ck_assert_int_gt(waits_ns[i] = wait_for(dl, SITE(sites[i])), 0);
	save_and_remove(dl);
	assert_ok(RESTORE(&dl, .format = 1));
	for (int i = 0; i < 4; i++)
		ck_assert_int_eq(wait_for(dl, SITE(sites[i])), waits_ns[i]);
	finish(dl);
}
END_TEST

TEST(format_1_refuses_what_it_could_not_obey)
{
	static const char *const causes[] = {"the rule", "quotas", "a scope", "every site"};

	for (int i = 0; i < 4; i++) {
		domlock *dl = OPEN(.rules = "raw:api rate=5/1d\ntotal:* limit=9");

		if (i == 1)
			visit(dl, RAW("api"), 1);
		else if (i > 1)
			assert_ok(domlock_pause(dl, i == 2 ? TOTAL : SITE("*"), DAY));
		save_and_remove(dl);
		assert_cause(RESTORE(&dl, .format = 1, .rules = i ? "* limit=1" : NULL), -EINVAL,
		             causes[i]);
		ck_assert_int_eq(access(test_table(), F_OK), -1);
	}
}
END_TEST

static void churn(int line, void *argument)
{
	domlock *dl = child_open("churn");
	domlock_permit permit;

	(void)argument;
	line_send(line, 0);
	for (int i = 0;; i++) {
		const char *site = numbered("site%d.example", i);

		if (domlock_acquire(dl, site, 0, &permit) == 0) {
			REQUIRE(domlock_report(dl, permit, ANSWER(i % 3 ? 200 : 429, "")) == 0);
			REQUIRE(domlock_release(dl, permit) == 0);
		}
		REQUIRE(domlock_value_set(dl, "cursor", site, strlen(site), NULL, NULL) == 0);
	}
}

TEST(a_save_amid_recycling_has_all_that_was_there_throughout)
{
	domlock *dl = OPEN(.max_keys = 100, .max_members = 4, .max_leases = 4, .max_places = 4,
	                   .max_rules = 9, .max_values = 1, .rules = "raw:* rate=9/1d");

	for (int i = 0; i < 10; i++) {
		assert_ok(domlock_pause(dl, SITE(numbered("paused%d.example", i)), DAY));
		visit(dl, RAW(numbered("%d", i)), 9);
	}
	write_value(dl, "cursor");

	struct child child = child_start(churn, NULL);

	line_receive(child.line);
	for (int round = 0; round < 200; round++) {
		domlock *copy;

		assert_ok(domlock_save(dl, state_path(), 0));
		assert_ok(RESTORE(&copy, .flags = DOMLOCK_NO_TABLE));
		for (int i = 0; i < 10; i++) {
			ck_assert(wait_for(copy, SITE(numbered("paused%d.example", i))) == DAY);
			ck_assert(state_of(copy, RAW(numbered("%d", i))).rate[0].used == 9);
		}
		assert_code(domlock_value_get(copy, "cursor", NULL, &(size_t){0}, NULL), -ERANGE);
		domlock_close(copy);
	}
	child_kill(&child);
	finish(dl);
}
END_TEST

static void work_during_the_save(void *dl)
{
	clock_on_read(NULL, NULL);
	visit(dl, RAW("api"), 1);
	write_value(dl, "cursor");
	assert_ok(domlock_rules_set(dl, "example.org limit=1"));
	clock_on_read(work_during_the_save, dl);
}

/* The saver is held at each of its reads of the clock, which it makes amid the scan too. */
TEST(a_saver_that_stops_holds_up_no_member)
{
	domlock *dl = OPEN(.rules = "raw:api rate=1000/1d");
	domlock *reader = OPEN(.flags = DOMLOCK_READ_ONLY);

	visit(dl, RAW("api"), 1);
	clock_on_read(work_during_the_save, dl);
	assert_ok(domlock_save(reader, state_path(), 0));
	clock_on_read(NULL, NULL);
	ck_assert_uint_gt(state_of(dl, RAW("api")).rate[0].used, 5);
	domlock_close(reader);
	finish(dl);
}
END_TEST

static void save_for_ever(int line, void *argument)
{
	domlock *dl = child_open("saver");

	(void)argument;
	for (;;) {
		REQUIRE(domlock_save(dl, state_path(), 0) == 0);
		line_send(line, 0);
	}
}

TEST(the_file_is_whole_while_it_is_replaced_and_after_its_saver_is_killed)
{
	domlock *dl = OPEN(), *copy;

	assert_ok(domlock_pause(dl, SITE(HOST), DAY));
	for (int round = 0; round < 20; round++) {
		struct child child = child_start(save_for_ever, NULL);

		line_receive(child.line);
		for (int look = 0; look < 10; look++) {
			if (look == 1 + round % 9)
				child_kill(&child);
			assert_ok(RESTORE(&copy, .flags = DOMLOCK_NO_TABLE));
			ck_assert_int_eq(wait_for(copy, SITE(HOST)), DAY);
			domlock_close(copy);
		}
	}
	finish(dl);
}
END_TEST

TEST(a_file_that_is_cut_or_changed_anywhere_is_refused)
{
	static char bytes[1 << 20];
	domlock *dl = OPEN();

	assert_ok(domlock_pause(dl, SITE(HOST), DAY));
	save_and_remove(dl);

	FILE *file = fopen(state_path(), "r+");
	size_t size = fread(bytes, 1, sizeof(bytes), file);

	/* Every one of the last bytes, and fewer and fewer before them. */
	for (size_t back = 1; back <= size; back += 1 + back / 64) {
		off_t at = (off_t)(size - back);

		ck_assert(pwrite(fileno(file), &(char){(char)(bytes[at] ^ 4)}, 1, at) == 1);
		assert_code(RESTORE(&dl), -EBADMSG);
		ck_assert(ftruncate(fileno(file), at) == 0);
		assert_code(RESTORE(&dl), -EBADMSG);
		ck_assert(pwrite(fileno(file), bytes + at, back, at) == (ssize_t)back);
	}
	fclose(file);
	ck_assert_int_eq(access(test_table(), F_OK), -1);
	assert_ok(RESTORE(&dl));
	finish(dl);
}
END_TEST

TEST(a_file_of_a_table_with_a_later_feature_asks_for_an_upgrade)
{
	struct whole_file file;
	struct stat like;
	domlock *dl = OPEN();

	save_and_remove(dl);
	assert_ok(whole_file_read("", state_path(), SIZE_MAX, &file));
	/* After the version, and the first item's type and count. */
	file.bytes[strlen(SAVED_MAGIC) + 3 + TABLE_FEATURES] = 0x40;

	size_t length = file.size - SAVED_CHECKSUM_SIZE;
	uint64_t checksum = htole64(checksum_of(file.bytes, length));

	memcpy(file.bytes + length, &checksum, sizeof(checksum));
	ck_assert_int_eq(stat(state_path(), &like), 0);
	assert_ok(whole_file_replace(state_path(), &file, &like));
	assert_cause(RESTORE(&dl), -EBADMSG, "upgrade domlock");
	free(file.bytes);
}
END_TEST

TEST(save_refuses_what_it_cannot_do)
{
	domlock *dl = OPEN(), *none = OPEN(.flags = DOMLOCK_NO_TABLE);

	assert_code(domlock_save(dl, NULL, 0), -EINVAL);
	assert_cause(domlock_save(dl, state_path(), 1), -EINVAL, "flags");
	assert_cause(domlock_save(none, state_path(), 0), -EINVAL, "no table");
	assert_ok(domlock_remove(NULL, DOMLOCK_FORCE));
	assert_code(domlock_save(dl, state_path(), 0), -EIDRM);
	ck_assert_int_eq(access(state_path(), F_OK), -1);
	domlock_close(none);
	domlock_close(dl);
}
END_TEST
