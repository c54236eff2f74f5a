/* SPDX-License-Identifier: MIT */
/* What refusals and failures teach (G13), on a clock that the test moves. */
#include "core/answers.h"

#include <stdlib.h>

#define HOST "example.com"

static int64_t learnt(domlock *dl)
{
	return key_state(dl, HOST).learnt_interval_ns;
}

TEST(success_teaches_nothing_and_takes_no_room)
{
	domlock *dl = OPEN();

	fetch(dl, HOST, 200, "Retry-After: 60");
	fetch(dl, HOST, 403, "X-RateLimit-Remaining: 9");
	fetch(dl, HOST, 500, "");
	ck_assert(free_permits(dl, HOST) == 2 && count_keys(dl, 0) == 0);
	fetch(dl, "other.example", 200, "Server: x");
	ck_assert_uint_eq(key_state(dl, "other.example").entries, 1);
	finish(dl);
}
END_TEST

TEST(stated_wait_pauses_every_member_up_to_the_cap)
{
	domlock *dl = OPEN(.rules = "capped.example max_pause=10s\nnever.example max_pause=0");
	domlock *other = OPEN();

	fetch(dl, HOST, 429, "Retry-After: 120");
	assert_refused(other, DOMLOCK_PAUSED, 120 * SECOND);
	ck_assert_int_gt(learnt(other), 0);
	ck_assert_int_eq(fetch(dl, HOST, 503, "Retry-After: 99999999999999999999"), 120 * SECOND);
	assert_refused(other, DOMLOCK_PAUSED, HOUR);

	for (int i = 0; i < 40; i++) {
		ck_assert_int_le(fetch(dl, "capped.example", 429, i % 2 ? "" : "Retry-After: 600"),
		                 10 * SECOND);
		ck_assert_int_eq(fetch(dl, "never.example", 429, "Retry-After: 600"), 0);
	}
	domlock_close(other);
	finish(dl);
}
END_TEST

TEST(cap_holds_for_a_long_key_a_group_and_a_host)
{
	const char *long_site = "a-name-that-is-much-longer-than-any-entry-keeps-whole.example";
	domlock *dl = OPEN(.rules = "* max_pause=2h\na.example group=g\nb.example group=g\n"
	                            "host:api.c.example limit=1\nhost:own.c.example max_pause=1h");
	const char *const sites[] = {long_site, "a.example", "api.c.example", "own.c.example"};

	for (size_t i = 0; i < 4; i++) {
		fetch(dl, sites[i], 429, "Retry-After: 86400");
		ck_assert_int_eq(peek(dl, sites[i]).retry_ns, i == 3 ? HOUR : 2 * HOUR);
	}
	ck_assert_int_eq(peek(dl, "b.example").reason, DOMLOCK_PAUSED);
	ck_assert_int_eq(peek(dl, "www.c.example").reason, DOMLOCK_READY);
	finish(dl);
}
END_TEST

TEST(refusals_that_arrive_together_are_one_incident)
{
	domlock *dl = OPEN(.rules = "* limit=8");
	domlock_permit permits[8];

	for (int i = 0; i < 8; i++)
		permits[i] = take(dl, HOST);
	for (int i = 0; i < 7; i++, clock_advance(5 * SECOND))
		answer(dl, permits[i], 429, "");
	assert_about(learnt(dl), 15 * MS);
	ck_assert_int_eq(peek(dl, HOST).reason, DOMLOCK_READY);
	/* But the wait that a late one states is obeyed. */
	answer(dl, permits[7], 429, "Retry-After: 3");
	assert_refused(dl, DOMLOCK_PAUSED, 3 * SECOND);
	assert_about(learnt(dl), 15 * MS);
	finish(dl);
}
END_TEST

TEST(incident_adds_half_to_what_the_rules_allowed)
{
	domlock *dl = OPEN(.rules = "* interval=1s\ngap.example limit=2 gap=4s interval=0\n"
	                            "host:api.other.example limit=4");

	fetch(dl, HOST, 429, "Retry-After: 0");
	assert_about(fetch(dl, HOST, 200, ""), 1500 * MS);
	assert_about(fetch(dl, HOST, 429, ""), 1490 * MS);
	assert_about(learnt(dl), 2240 * MS);

	fetch(dl, "gap.example", 429, "");
	assert_about(key_state(dl, "gap.example").learnt_interval_ns, 3 * SECOND);
	fetch(dl, "api.other.example", 429, "");
	assert_about(state_of(dl, TARGET(DOMLOCK_HOST, "api.other.example")).learnt_interval_ns,
	             1500 * MS);
	ck_assert_int_eq(key_state(dl, "other.example").learnt_interval_ns, 0);
	finish(dl);
}
END_TEST

TEST(refusals_in_a_row_double_a_pause_up_to_the_cap)
{
	domlock *dl = OPEN();

	for (int i = 0; i < 100; i++)
		fetch(dl, HOST, 200, "");
	fetch(dl, HOST, 429, "");
	assert_about(fetch(dl, HOST, 429, ""), 15 * MS);
	for (int i = 0; i < 6; i++)
		ck_assert_int_eq(fetch(dl, HOST, 429, ""), 250 * MS << i);
	for (int i = 0; i < 20; i++)
		fetch(dl, HOST, 503, "");
	ck_assert_int_eq(fetch(dl, HOST, 200, ""), HOUR);
	ck_assert_int_ne(peek(dl, HOST).reason, DOMLOCK_PAUSED);
	finish(dl);
}
END_TEST

TEST(site_that_was_down_for_an_hour_is_back_to_speed_in_minutes)
{
	domlock *dl = OPEN();
	int64_t spent_ns = 0;

	for (int i = 0; i < 100; i++)
		fetch(dl, HOST, 200, "");
	while (spent_ns < HOUR)
		spent_ns += fetch(dl, HOST, 503, "");
	fetch(dl, HOST, 200, "");
	for (spent_ns = 0; learnt(dl);)
		spent_ns += fetch(dl, HOST, 200, "");
	ck_assert_int_lt(spent_ns, 15 * MINUTE);
	finish(dl);
}
END_TEST

TEST(time_alone_wears_an_interval_away_but_a_pause_does_not)
{
	domlock *dl = OPEN(.rules = "* interval=2s");

	fetch(dl, HOST, 429, "Retry-After: 3000");
	clock_advance(3000 * SECOND);
	assert_about(learnt(dl), 3 * SECOND);
	clock_advance(10 * MINUTE);
	assert_about(learnt(dl), 1500 * MS);
	/* What is learnt is never faster than the rules. */
	fetch(dl, HOST, 200, "");
	assert_refused(dl, DOMLOCK_RESTING, 2 * SECOND);
	clock_advance(2 * HOUR);
	ck_assert(learnt(dl) == 0 && count_keys(dl, 0) == 0);
	finish(dl);
}
END_TEST

TEST(three_failures_in_a_row_pause_and_then_one_request_probes)
{
	domlock *dl = OPEN(.rules = "* limit=8");
	domlock_permit permits[8];

	fetch(dl, HOST, 0, "");
	fetch(dl, HOST, 502, "");
	fetch(dl, HOST, 404, "");
	for (int i = 0; i < 8; i++)
		permits[i] = take(dl, HOST);
	for (int i = 0; i < 8; i++) {
		ck_assert_int_eq(peek(dl, HOST).reason == DOMLOCK_PAUSED, i >= 3);
		answer(dl, permits[i], i % 2 ? 504 : 0, "");
	}
	for (int i = 0; i < 12; i++) {
		int64_t pause_ns = peek(dl, HOST).retry_ns;

		assert_about(pause_ns, i < 9 ? SECOND << i : 5 * MINUTE);
		clock_advance(pause_ns);
		ck_assert_int_eq(free_permits(dl, HOST), 1);
		fetch(dl, HOST, 0, "");
	}
	fetch(dl, HOST, 200, "");
	ck_assert(free_permits(dl, HOST) == 8 && key_state(dl, HOST).failures == 0);
	finish(dl);
}
END_TEST

TEST(permit_from_before_the_pause_is_not_the_probe)
{
	domlock *dl = OPEN(.rules = "* limit=3 max_pause=10s");
	domlock_permit download = take(dl, HOST);

	assert_ok(domlock_report(dl, download, ANSWER(200, "")));
	for (int i = 0; i < 3; i++)
		fetch(dl, HOST, 502, "");
	clock_advance(10 * SECOND);
	ck_assert_int_eq(free_permits(dl, HOST), 1);

	/* The rules' limit still counts it. */
	assert_ok(domlock_rules_set(dl, "* limit=1"));
	ck_assert_int_eq(free_permits(dl, HOST), 0);
	assert_ok(domlock_rules_set(dl, "* limit=3"));

	domlock_permit probe = take(dl, HOST);

	assert_ok(domlock_release(dl, download));
	ck_assert_int_eq(free_permits(dl, HOST), 0);
	answer(dl, probe, 200, "");
	ck_assert_int_eq(free_permits(dl, HOST), 3);
	finish(dl);
}
END_TEST

TEST(success_ends_a_dead_sites_pause_and_wakes_its_waiters_but_ends_no_other)
{
	domlock *dl = OPEN(.rules = "* limit=8"), *other = OPEN();
	domlock_permit slow = take(dl, HOST), slower = take(dl, HOST);

	for (int i = 0; i < 3; i++)
		fetch(dl, HOST, 0, "");

	domlock_ticket ticket = queue_for(other, HOST);

	await_keepers_asleep();
	assert_ok(domlock_report(dl, slow, ANSWER(200, "")));
	assert_ok(outcome(other, ticket, DOMLOCK_FOREVER).status);

	assert_ok(domlock_pause(dl, SITE(HOST), MINUTE));
	answer(dl, slower, 200, "");
	assert_refused(dl, DOMLOCK_PAUSED, MINUTE);
	domlock_close(other);
	finish(dl);
}
END_TEST

TEST(resume_ends_every_pause_and_forget_every_lesson)
{
	static const char *const rules[] = {"* limit=4", "* limit=4\nhost:* limit=9"};

	for (size_t i = 0; i < 2; i++) {
		domlock *dl = OPEN();
		domlock_permit permits[4];

		assert_ok(domlock_rules_load(dl, rules[i], strlen(rules[i]), NULL));
		for (int j = 0; j < 4; j++)
			permits[j] = take(dl, HOST);
		assert_ok(domlock_learn_delay(dl, TARGET(DOMLOCK_HOST, HOST), SECOND, HOUR));
		answer(dl, permits[0], 429, "RateLimit: a;r=0;t=600");
		for (int j = 1; j < 4; j++)
			answer(dl, permits[j], 0, "");
		assert_ok(domlock_resume(dl, SITE(HOST)));
		ck_assert(peek(dl, HOST).reason == DOMLOCK_RESTING &&
		          peek(dl, HOST).retry_ns < 2 * SECOND);
		assert_ok(domlock_forget(dl, SITE(HOST)));
		ck_assert_int_eq(free_permits(dl, HOST), 4);
		ck_assert_int_eq(count_keys(dl, DOMLOCK_SCOPES_TOO), 0);

		fetch(dl, HOST, 429, "Retry-After: 9");
		assert_ok(domlock_forget(dl, SITE(HOST)));
		ck_assert_int_eq(fetch(dl, HOST, 200, ""), 9 * SECOND);
		finish(dl);
	}
}
END_TEST

TEST(report_finds_its_key_among_several_or_by_its_target)
{
	domlock *dl = OPEN(.rules = "host:*.b.example group=g\ntotal:* limit=9\nraw:* limit=2");
	struct domlock_target targets[] = {*SITE("x.b.example"), *RAW("db"), *SITE(HOST)};
	struct domlock_request all = {
		.size = sizeof(all), .targets = targets, .count = 3, .flags = DOMLOCK_ALL};
	domlock_permit permit = granted(dl, &all);

	assert_ok(domlock_report(dl, permit, ANSWER(429, "Retry-After: 1")));
	assert_ok(domlock_report(dl, permit, ANSWER(429, "Retry-After: 2", .target = &targets[1])));
	ck_assert_int_eq(peek(dl, "y.b.example").retry_ns, SECOND);
	ck_assert_int_eq(state_of(dl, RAW("db")).pause_left_ns, 2 * SECOND);
	ck_assert(peek(dl, "b.example").status == 0 && peek(dl, HOST).status == 0);
	finish(dl);
}
END_TEST

TEST(report_follows_a_key_that_the_rules_have_moved)
{
	domlock *dl =
		OPEN(.rules = "a.example group=g\nb.example group=g\nhost:x.c.example limit=1");
	domlock_permit grouped = take(dl, "a.example"), of_host = take(dl, "x.c.example");

	assert_ok(domlock_rules_remove(dl, "a.example"));
	assert_ok(domlock_rules_remove(dl, "host:x.c.example"));
	answer(dl, grouped, 429, "Retry-After: 1");
	answer(dl, of_host, 429, "Retry-After: 2");
	ck_assert(peek(dl, "a.example").retry_ns == SECOND && peek(dl, "b.example").status == 0);
	ck_assert_int_eq(peek(dl, "c.example").retry_ns, 2 * SECOND);
	finish(dl);
}
END_TEST

TEST(lost_permit_needs_a_target)
{
	domlock *dl = OPEN();
	domlock_permit permit = granted(dl, REQUEST(SITE(HOST), .ttl_ns = SECOND));

	clock_advance(2 * SECOND);
	assert_cause(domlock_report(dl, permit, ANSWER(429, "Retry-After: 5")), -ESTALE, "target");
	ck_assert_int_eq(peek(dl, HOST).status, 0);
	assert_ok(domlock_report(dl, permit, ANSWER(429, "Retry-After: 5", .target = SITE(HOST))));
	assert_refused(dl, DOMLOCK_PAUSED, 5 * SECOND);
	finish(dl);
}
END_TEST

TEST(permit_for_another_key_does_not_date_the_request)
{
	domlock *dl = OPEN();
	domlock_permit permit = take(dl, "other.example");

	fetch(dl, HOST, 429, "");
	clock_advance(MINUTE);
	assert_ok(domlock_report(dl, permit, ANSWER(429, "", .target = SITE(HOST))));
	assert_refused(dl, DOMLOCK_PAUSED, 250 * MS);
	assert_ok(domlock_report(dl, permit, ANSWER(429, "", .target = SITE("new.example"))));
	assert_about(key_state(dl, "new.example").learnt_interval_ns, 15 * MS);
	finish(dl);
}
END_TEST

TEST(refusals_with_no_permit_are_one_incident_for_a_second)
{
	domlock *dl = OPEN();

	for (int i = 0; i < 8; i++, clock_advance(100 * MS))
		assert_ok(domlock_report(dl, 0, ANSWER(429, "", .target = SITE(HOST))));
	ck_assert_int_eq(peek(dl, HOST).status, 0);
	clock_advance(SECOND);
	assert_ok(domlock_report(dl, 0, ANSWER(429, "", .target = SITE(HOST))));
	ck_assert_int_eq(peek(dl, HOST).reason, DOMLOCK_PAUSED);
	finish(dl);
}
END_TEST

TEST(bad_report_changes_nothing)
{
	domlock *dl = OPEN();
	domlock_permit permit = take(dl, HOST);
	char *head = calloc(DOMLOCK_HEADERS_MAX + 2, 1);

	memset(head, '\n', DOMLOCK_HEADERS_MAX + 1);
	memcpy(head + DOMLOCK_HEADERS_MAX - 14, "Retry-After: 7", 14);
	assert_cause(domlock_report(dl, permit, ANSWER(429, head)), -EMSGSIZE, "65536");
	assert_cause(domlock_report(dl, permit, ANSWER(42, "")), -EINVAL, "100 to 999");
	assert_cause(domlock_report(dl, 0, ANSWER(429, "", .target = SITE("*.com"))), -EINVAL,
	             "pattern");
	assert_code(domlock_report(dl, permit, NULL), -EINVAL);
	ck_assert(peek(dl, HOST).status == 0 && learnt(dl) == 0);
	head[DOMLOCK_HEADERS_MAX] = '\0';
	answer(dl, permit, 429, head);
	assert_refused(dl, DOMLOCK_PAUSED, 7 * SECOND);
	free(head);
	finish(dl);
}
END_TEST

TEST(where_nothing_can_be_learnt_a_report_still_pauses)
{
	for (int format = 1; format <= 2; format++) {
		domlock *dl = OPEN(.format = format, .max_keys = 1);
		int error = format == 1 ? 0 : -ENOSPC;
		const domlock_permit permits[] = {take(dl, "a.example"), take(dl, "b.example"),
		                                  take(dl, "c.example")};

		assert_code(domlock_report(dl, permits[0], ANSWER(429, "Retry-After: 9")), error);
		assert_code(domlock_report(dl, permits[1], ANSWER(429, "")), error);
		assert_code(domlock_report(dl, permits[2], ANSWER(200, "RateLimit: a;r=0;t=7")),
		            error);
		ck_assert_int_eq(peek(dl, "a.example").retry_ns, 9 * SECOND);
		ck_assert_int_eq(peek(dl, "b.example").retry_ns, 5 * SECOND);
		ck_assert_int_eq(peek(dl, "c.example").retry_ns, 7 * SECOND);
		finish(dl);
		assert_ok(domlock_remove(test_table(), 0));
	}
}
END_TEST

TEST(gap_factor_rests_a_permit_for_a_multiple_of_its_hold)
{
	static const int64_t holds[] = {100 * MS, 2 * SECOND, 20 * SECOND, 48 * HOUR};
	static const int64_t rests[] = {SECOND, 5 * SECOND, 30 * SECOND, 30 * SECOND};
	domlock *dl = OPEN(.rules = "* limit=1 gap=1s gap_factor=2.5", .max_keys = 1);

	for (size_t i = 0; i < 4; i++) {
		domlock_permit permit = take(dl, HOST);

		clock_advance(holds[i]);
		assert_ok(domlock_release(dl, permit));

		int64_t rest_ns = peek(dl, HOST).retry_ns;

		ck_assert_int_ge(rest_ns, rests[i]);
		assert_about(rest_ns, rests[i]);
		/* It is kept for just that long, however many keys want its entry. */
		clock_advance(rest_ns - 1);
		for (int j = 0; j < 20; j++)
			assert_ok(domlock_learn_delay(dl, SITE(numbered("s%d.example", j)), 0, 0));
		assert_refused(dl, DOMLOCK_RESTING, 1);
		clock_advance(1);
	}
	for (int i = 0; i < 3; i++)
		take(dl, numbered("t%d.example", i));
	finish(dl);
}
END_TEST

TEST(gap_factor_does_not_punish_a_death_and_goes_with_its_rule)
{
	domlock *dl = OPEN(.rules = "* limit=1 gap_factor=5");
	struct child holder = start_holder(HOST);

	clock_advance(SECOND);
	child_kill(&holder);

	domlock_permit permit = take(dl, HOST);

	clock_advance(SECOND);
	assert_ok(domlock_release(dl, permit));
	assert_about(peek(dl, HOST).retry_ns, 5 * SECOND);
	assert_ok(domlock_rules_set(dl, "* gap_factor=0"));
	ck_assert_int_eq(free_permits(dl, HOST), 1);
	finish(dl);
}
END_TEST

TEST(success_is_heard_by_a_group_that_has_both_the_site_and_its_host)
{
	domlock *dl = OPEN(.rules = "example.com limit=4 group=g\nhost:example.com group=g");

	for (int i = 0; i < 3; i++) {
		fetch(dl, HOST, 0, "");
		fetch(dl, HOST, 200, "");
		ck_assert_uint_eq(key_state(dl, HOST).failures, 0);
	}
	finish(dl);
}
END_TEST
