/* SPDX-License-Identifier: MIT */
/* The quotas that sites announce, on a clock that the test moves. */
#include "core/answers.h"

#define HOST "example.com"
#define LEFT(count, seconds) "RateLimit: a;r=" #count ";t=" #seconds

/* Takes and releases, with no report, until it is refused. */
static int drain(domlock *dl)
{
	domlock_permit permit;
	int grants = 0;

	for (; grants < 1000 && domlock_acquire(dl, HOST, 0, &permit) == 0; grants++)
		assert_ok(domlock_release(dl, permit));
	return grants;
}

TEST(no_more_grants_than_remain_happen_before_the_reset)
{
	domlock *dl = OPEN(), *other = OPEN();

	fetch(dl, HOST, 200, LEFT(5, 60));
	ck_assert_int_eq(key_state(dl, HOST).allowance, 5);
	assert_about(key_state(dl, HOST).allowance_left_ns, MINUTE);
	ck_assert_int_eq(drain(other), 5);
	ck_assert_int_eq(peek(dl, HOST).reason, DOMLOCK_PAUSED);
	assert_about(fetch(dl, HOST, 200, LEFT(0, 30)), MINUTE);
	assert_about(fetch(dl, HOST, 200, LEFT(7, 30)), 30 * SECOND);
	ck_assert_int_eq(drain(other), 7);
	domlock_close(other);
	finish(dl);
}
END_TEST

TEST(requests_in_flight_count_but_answered_ones_do_not)
{
	domlock *dl = OPEN(.rules = "* limit=8");
	domlock_permit reading = take(dl, HOST), permit = take(dl, HOST);

	take(dl, HOST);
	take(dl, HOST);
	assert_ok(domlock_report(dl, reading, ANSWER(200, LEFT(100, 60))));
	ck_assert_int_eq(key_state(dl, HOST).allowance, 97);
	answer(dl, permit, 200, LEFT(6, 60));
	ck_assert_int_eq(drain(dl), 4);
	finish(dl);
}
END_TEST

TEST(late_answer_does_not_raise_the_allowance_or_bring_its_reset_forward)
{
	domlock *dl = OPEN(.rules = "* limit=8");
	domlock_permit older = take(dl, HOST), oldest = take(dl, HOST);

	fetch(dl, HOST, 200, LEFT(4, 60));
	answer(dl, older, 200, LEFT(50, 3000));
	ck_assert_int_eq(drain(dl), 2);
	answer(dl, oldest, 200, LEFT(0, 1));
	assert_about(peek(dl, HOST).retry_ns, MINUTE);
	finish(dl);
}
END_TEST

/* Of `count` remaining, three requests go at once. */
static void send_three(domlock *dl, const char *count, domlock_permit sent[3])
{
	fetch(dl, HOST, 200, count);
	for (int i = 0; i < 3; i++)
		sent[i] = take(dl, HOST);
}

TEST(newest_answer_gives_back_what_was_counted_twice_and_wakes_the_line)
{
	domlock *dl = OPEN(.rules = "* limit=8"), *other = OPEN();
	domlock_permit sent[3];

	send_three(dl, LEFT(4, 60), sent);
	answer(dl, sent[1], 200, LEFT(2, 60));

	domlock_ticket ticket = queue_for(other, HOST);

	answer(dl, sent[0], 200, LEFT(3, 60));
	await_keepers_asleep();
	ck_assert_int_eq(outcome(other, ticket, 0).status, -EINPROGRESS);
	assert_ok(domlock_report(dl, sent[2], ANSWER(200, LEFT(1, 5))));
	await_keepers_asleep();
	assert_ok(outcome(other, ticket, 0).status);
	ck_assert_int_eq(drain(dl), 0);
	assert_about(peek(dl, HOST).retry_ns, MINUTE);
	domlock_close(other);
	finish(dl);
}
END_TEST

TEST(overtaken_answers_give_nothing_back)
{
	domlock *dl = OPEN(.rules = "* limit=8");
	domlock_permit sent[3];

	send_three(dl, LEFT(10, 60), sent);
	answer(dl, sent[2], 200, LEFT(7, 60));
	answer(dl, sent[1], 200, LEFT(8, 60));
	answer(dl, sent[0], 200, LEFT(9, 60));
	ck_assert_int_eq(drain(dl), 5);
	finish(dl);
}
END_TEST

TEST(grant_that_was_never_reported_is_not_given_back)
{
	domlock *dl = OPEN(.rules = "* limit=8");
	domlock_permit sent[3];

	send_three(dl, LEFT(10, 60), sent);
	answer(dl, sent[1], 200, LEFT(8, 60));
	answer(dl, sent[0], 200, LEFT(9, 60));
	assert_ok(domlock_release(dl, take(dl, HOST)));
	answer(dl, sent[2], 200, LEFT(7, 60));
	ck_assert_int_eq(drain(dl), 5);
	finish(dl);
}
END_TEST

TEST(count_that_shows_another_user_of_the_quota_gives_nothing_back)
{
	domlock *dl = OPEN(.rules = "* limit=8");
	domlock_permit sent[3];

	send_three(dl, LEFT(10, 60), sent);

	domlock_permit fourth = take(dl, HOST);

	answer(dl, sent[0], 200, LEFT(6, 60));
	assert_ok(domlock_release(dl, sent[2]));
	assert_ok(domlock_release(dl, fourth));
	answer(dl, sent[1], 200, LEFT(5, 60));
	ck_assert_int_eq(drain(dl), 3);
	finish(dl);
}
END_TEST

TEST(resume_ends_a_wait_for_the_reset_whatever_was_counted_twice)
{
	domlock *dl = OPEN(.rules = "* limit=8");
	domlock_permit sent[3];

	send_three(dl, LEFT(4, 60), sent);
	answer(dl, sent[2], 200, LEFT(1, 60));
	ck_assert_int_eq(peek(dl, HOST).reason, DOMLOCK_PAUSED);
	assert_ok(domlock_resume(dl, SITE(HOST)));
	ck_assert_int_gt(free_permits(dl, HOST), 0);
	finish(dl);
}
END_TEST

TEST(slow_answer_is_not_taken_for_an_earlier_reset)
{
	domlock *dl = OPEN();

	fetch(dl, HOST, 200, LEFT(5, 10));

	domlock_permit permit = take(dl, HOST);

	clock_advance(5 * SECOND);
	answer(dl, permit, 200, LEFT(0, 10));
	assert_about(peek(dl, HOST).retry_ns, 10 * SECOND);
	finish(dl);
}
END_TEST

TEST(tighter_quota_brings_its_own_reset)
{
	domlock *dl = OPEN();

	fetch(dl, HOST, 200, LEFT(900, 3000));
	fetch(dl, HOST, 200, LEFT(0, 30));
	assert_about(fetch(dl, HOST, 200, LEFT(5, 10)), 30 * SECOND);
	fetch(dl, HOST, 200, LEFT(0, 999999999));
	assert_about(peek(dl, HOST).retry_ns, HOUR);
	ck_assert_int_le(peek(dl, HOST).retry_ns, HOUR);
	finish(dl);
}
END_TEST

TEST(after_the_reset_one_request_asks_for_the_new_count)
{
	domlock *dl = OPEN(.rules = "* limit=8"), *other = OPEN();

	fetch(dl, HOST, 200, LEFT(0, 1));
	clock_advance(SECOND);

	domlock_permit probe = take(dl, HOST);
	domlock_ticket ticket = queue_for(other, HOST);

	await_keepers_asleep();
	ck_assert_int_eq(outcome(other, ticket, 0).status, -EINPROGRESS);
	/* The answer wakes the others, although the probe has yet to read its body. */
	assert_ok(domlock_report(dl, probe, ANSWER(200, LEFT(3, 1))));
	assert_ok(outcome(other, ticket, DOMLOCK_FOREVER).status);
	ck_assert_int_eq(drain(dl), 2);
	domlock_close(other);
	finish(dl);
}
END_TEST

TEST(probe_that_is_never_reported_holds_up_nobody_for_long)
{
	domlock *dl = OPEN(.rules = "* limit=8");

	fetch(dl, HOST, 200, LEFT(0, 1));
	clock_advance(SECOND);
	take(dl, HOST);
	ck_assert_int_eq(free_permits(dl, HOST), 0);
	clock_advance(2 * SECOND);
	ck_assert(free_permits(dl, HOST) == 7 && drain(dl) == 1000);
	finish(dl);
}
END_TEST

TEST(ample_quota_with_a_near_reset_slows_nobody)
{
	domlock *dl = OPEN(.rules = "* limit=8");

	fetch(dl, HOST, 200,
	      "x-ratelimit-remaining-requests: 4999\nx-ratelimit-reset-requests: 12ms");
	clock_advance(SECOND);
	ck_assert_int_eq(free_permits(dl, HOST), 8);
	fetch(dl, HOST, 200, LEFT(300000000, 60));
	ck_assert(key_state(dl, HOST).allowance == -1 && drain(dl) == 1000);
	finish(dl);
}
END_TEST

TEST(allowance_outlasts_a_flood_of_taught_sites)
{
	domlock *dl = OPEN(.max_keys = 100);

	fetch(dl, HOST, 200, LEFT(3, 600));
	for (int i = 0; i < 5000; i++)
		fetch(dl, numbered("s%d.example", i), 429, "");
	ck_assert_int_eq(drain(dl), 3);
	finish(dl);
}
END_TEST

TEST(pause_until_the_reset_follows_its_key_into_a_group)
{
	domlock *dl = OPEN();

	fetch(dl, HOST, 200, LEFT(0, 60));
	assert_ok(domlock_rules_set(dl, HOST " group=g"));
	ck_assert_int_eq(peek(dl, HOST).reason, DOMLOCK_PAUSED);
	assert_about(ask(dl, REQUEST(SITE(HOST))).retry_ns, MINUTE);
	assert_ok(domlock_resume(dl, SITE(HOST)));
	ck_assert_int_eq(free_permits(dl, HOST), 2);
	finish(dl);
}
END_TEST

struct intrusion {
	domlock *dl;
	int reads_left;
};

/* Commits on the key's entry, and changes nothing else. */
static void intrude(void *context)
{
	struct intrusion *intrusion = context;

	if (intrusion->reads_left--)
		return;
	assert_ok(domlock_learn_delay(intrusion->dl, SITE(HOST), 0, 0));
	await_keepers_asleep();
}

TEST(answer_to_a_probe_wakes_the_others_whatever_commits_meanwhile)
{
	for (int reads = 0; reads < 8; reads++) {
		domlock *dl = OPEN(.rules = "* limit=8"), *other = OPEN();

		fetch(dl, HOST, 200, LEFT(0, 1));
		clock_advance(SECOND);

		/* Its expiry makes whoever counts the holders read the clock. */
		domlock_permit probe = granted(dl, REQUEST(SITE(HOST), .ttl_ns = HOUR));
		domlock_ticket ticket = queue_for(other, HOST);

		await_keepers_asleep();
		clock_on_read(intrude, &(struct intrusion){other, reads});
		assert_ok(domlock_report(dl, probe, ANSWER(200, LEFT(9, 60))));
		clock_on_read(NULL, NULL);
		assert_ok(outcome(other, ticket, DOMLOCK_FOREVER).status);
		domlock_close(other);
		finish(dl);
		assert_ok(domlock_remove(test_table(), 0));
	}
}
END_TEST
