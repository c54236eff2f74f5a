/* SPDX-License-Identifier: MIT */
/* Gaps, intervals, pauses, expiry and rule changes, on a clock that the test moves. */
#include "core/fixture.h"

#define HOST "example.com"

TEST(each_permit_rests_for_the_gap)
{
	domlock *dl = OPEN(.rules = "* limit=2 gap=10s");
	domlock_permit first = take(dl, HOST), second = take(dl, HOST);

	assert_refused(dl, DOMLOCK_BUSY, -1);
	assert_ok(domlock_release(dl, first));
	clock_advance(3 * SECOND);
	assert_ok(domlock_release(dl, second));
	assert_refused(dl, DOMLOCK_RESTING, 7 * SECOND);
	clock_advance(7 * SECOND - 1);
	assert_refused(dl, DOMLOCK_RESTING, 1);
	clock_advance(1);
	take(dl, HOST);
	assert_refused(dl, DOMLOCK_RESTING, 3 * SECOND);
	finish(dl);
}
END_TEST

TEST(dead_holders_gap_starts_when_the_death_is_noticed)
{
	domlock *dl = OPEN(.rules = "* limit=1 gap=10s");
	struct child holder = start_holder(HOST);

	child_kill(&holder);
	clock_advance(60 * SECOND);
	assert_refused(dl, DOMLOCK_RESTING, 10 * SECOND);
	clock_advance(10 * SECOND);
	ck_assert_uint_eq(ask(dl, REQUEST(SITE(HOST))).previous, DOMLOCK_DIED);
	finish(dl);
}
END_TEST

TEST(polling_peek_outlasts_the_gap_of_a_dead_or_late_holder)
{
	domlock *dl = OPEN(.rules = "* limit=1 gap=10s");
	struct child holder = start_holder("dead.example");
	static const char *const sites[] = {"dead.example", "late.example"};

	ask(dl, REQUEST(SITE("late.example"), .ttl_ns = MS));
	child_kill(&holder);
	clock_advance(SECOND);
	for (int64_t left = 10 * SECOND; left; left -= SECOND, clock_advance(SECOND))
		for (int i = 0; i < 2; i++)
			ck_assert_int_eq(peek(dl, sites[i]).retry_ns, left);
	for (int i = 0; i < 2; i++) {
		ck_assert_uint_eq(peek(dl, sites[i]).reason, DOMLOCK_READY);
		take(dl, sites[i]);
	}
	finish(dl);
}
END_TEST

TEST(reader_counts_an_unnoticed_gap_from_the_earliest_it_can_have_begun)
{
	domlock *dl = OPEN(.rules = "* limit=1 gap=10s"),
		*reader = OPEN(.flags = DOMLOCK_READ_ONLY);
	struct child holder = start_holder("dead.example");

	ask(dl, REQUEST(SITE("late.example"), .ttl_ns = 2 * SECOND));
	child_kill(&holder);
	clock_advance(3 * SECOND);
	ck_assert_int_eq(peek(reader, "dead.example").retry_ns, 7 * SECOND);
	ck_assert_int_eq(key_state(dl, "dead.example").rest_left_ns, 7 * SECOND);
	ck_assert_int_eq(peek(reader, "late.example").retry_ns / MS, 9000);
	clock_advance(10 * SECOND);
	ck_assert_uint_eq(peek(reader, "dead.example").reason, DOMLOCK_READY);
	ck_assert_uint_eq(key_state(dl, "late.example").reason, DOMLOCK_READY);
	/* That is only a hint: the site still gets its whole gap. */
	ck_assert_int_eq(ask(dl, REQUEST(SITE("dead.example"))).retry_ns, 10 * SECOND);
	domlock_close(reader);
	finish(dl);
}
END_TEST

TEST(interval_spaces_grants_whoever_holds)
{
	domlock *dl = OPEN(.rules = "* limit=5 interval=2s");

	for (int i = 0; i < 4; i++) {
		take(dl, HOST);
		assert_refused(dl, DOMLOCK_RESTING, 2 * SECOND);
		clock_advance(2 * SECOND);
	}
	finish(dl);
}
END_TEST

TEST(waiter_holds_nothing_until_the_rest_is_over)
{
	domlock *dl = OPEN(.rules = "* limit=1 gap=5s interval=8s");

	assert_ok(domlock_release(dl, take(dl, HOST)));

	domlock_ticket waiter = queue_for(dl, HOST);

	clock_advance(7 * SECOND);
	ck_assert_uint_eq(key_state(dl, HOST).holder_count, 0);
	clock_advance(SECOND);
	ck_assert_int_eq(outcome(dl, waiter, DOMLOCK_FOREVER).waited_ns, 8 * SECOND);
	finish(dl);
}
END_TEST

TEST(changed_gap_applies_to_permits_already_out_or_resting)
{
	domlock *dl = OPEN(.rules = "* limit=1");
	domlock_permit permit = take(dl, HOST);

	assert_ok(domlock_rules_set(dl, "* gap=1h"));
	assert_ok(domlock_release(dl, permit));
	assert_refused(dl, DOMLOCK_RESTING, 3600 * SECOND);
	assert_ok(domlock_rules_set(dl, "* gap=1s"));
	assert_refused(dl, DOMLOCK_RESTING, SECOND);
	finish(dl);
}
END_TEST

TEST(pause_outlives_its_setter_and_is_never_shortened)
{
	domlock *dl = OPEN(), *setter = OPEN();

	assert_ok(domlock_pause(setter, SITE(HOST), 30 * SECOND));
	assert_ok(domlock_pause(setter, SITE(HOST), SECOND));
	domlock_close(setter);
	assert_refused(dl, DOMLOCK_PAUSED, 30 * SECOND);
	assert_ok(domlock_pause(dl, SITE(HOST), 40 * SECOND));
	assert_refused(dl, DOMLOCK_PAUSED, 40 * SECOND);
	clock_advance(40 * SECOND);
	ck_assert_int_eq(free_permits(dl, HOST), 2);
	assert_cause(domlock_pause(dl, SITE(HOST), INT64_MAX), -EINVAL, "366 days");
	finish(dl);
}
END_TEST

TEST(release_with_a_pause_lets_no_waiter_in_until_resumed)
{
	domlock *dl = OPEN(.rules = "* limit=1"), *other = OPEN();
	domlock_permit permit = take(dl, HOST);
	domlock_ticket waiter = queue_for(other, HOST);

	assert_ok(domlock_release_and_pause(dl, permit, 60 * SECOND));
	assert_refused(dl, DOMLOCK_PAUSED, 60 * SECOND);
	assert_code(outcome(other, waiter, 0).status, -EINPROGRESS);
	assert_ok(domlock_resume(dl, SITE(HOST)));
	assert_ok(outcome(other, waiter, DOMLOCK_FOREVER).status);
	assert_code(domlock_release_and_pause(dl, permit, 60 * SECOND), -ESTALE);
	assert_refused(dl, DOMLOCK_BUSY, -1);
	finish(other);
	finish(dl);
}
END_TEST

TEST(learnt_delay_raises_the_interval_for_a_time)
{
	domlock *dl = OPEN(.rules = "* limit=100 interval=2s");

	take(dl, HOST);
	assert_ok(domlock_learn_delay(dl, SITE(HOST), SECOND, 60 * SECOND));
	assert_refused(dl, DOMLOCK_RESTING, 2 * SECOND);
	assert_ok(domlock_learn_delay(dl, SITE(HOST), 10 * SECOND, 60 * SECOND));
	assert_refused(dl, DOMLOCK_RESTING, 10 * SECOND);
	clock_advance(61 * SECOND);
	take(dl, HOST);
	assert_refused(dl, DOMLOCK_RESTING, 2 * SECOND);
	finish(dl);
}
END_TEST

TEST(delay_learnt_while_fetching_robots_txt_spaces_the_next_fetch)
{
	domlock *dl = OPEN();
	domlock_permit robots = take(dl, HOST);

	assert_ok(domlock_learn_delay(dl, SITE(HOST), 10 * SECOND, 3600 * SECOND));
	assert_ok(domlock_release(dl, robots));
	assert_refused(dl, DOMLOCK_RESTING, 10 * SECOND);
	assert_ok(domlock_learn_delay(dl, SITE(HOST), 0, 0));
	ck_assert_int_eq(free_permits(dl, HOST), 2);
	finish(dl);
}
END_TEST

TEST(delay_learnt_on_an_idle_key_lets_the_first_fetch_go)
{
	domlock *dl = OPEN();

	assert_ok(domlock_learn_delay(dl, SITE(HOST), 10 * SECOND, 3600 * SECOND));
	take(dl, HOST);
	clock_advance(4 * SECOND);
	assert_ok(domlock_learn_delay(dl, SITE(HOST), 20 * SECOND, 3600 * SECOND));
	assert_refused(dl, DOMLOCK_RESTING, 16 * SECOND);
	finish(dl);
}
END_TEST

TEST(long_key_is_not_recycled_while_it_rests)
{
	static const char key[] = "thumb/a-name-far-too-long-to-be-kept-whole-in-an-entry.png";
	domlock *dl = OPEN(.max_keys = 2, .rules = "raw:thumb/* gap=1h");

	assert_ok(domlock_release(dl, ask(dl, REQUEST(RAW(key))).permit));
	for (int i = 0; i < 100; i++)
		free_permits(dl, numbered("site%d.example", i));
	ck_assert_uint_eq(ask(dl, REQUEST(RAW(key))).reason, DOMLOCK_RESTING);
	finish(dl);
}
END_TEST

TEST(lowered_limit_evicts_nobody_and_grants_nothing)
{
	domlock *dl = OPEN(.rules = "* limit=6");
	domlock_permit permits[6];

	for (int i = 0; i < 6; i++)
		permits[i] = take(dl, HOST);
	assert_ok(domlock_rules_set(dl, "* limit=2"));
	for (int i = 0; i < 5; i++) {
		assert_refused(dl, DOMLOCK_BUSY, -1);
		assert_ok(domlock_release(dl, permits[i]));
	}
	ck_assert_int_eq(free_permits(dl, HOST), 1);
	finish(dl);
}
END_TEST

TEST(raised_limit_wakes_waiters)
{
	domlock *dl = OPEN(.rules = "* limit=0"), *other = OPEN();
	domlock_ticket first = queue_for(other, HOST), second = queue_for(dl, HOST);

	assert_refused(dl, DOMLOCK_BLOCKED, -1);
	assert_ok(domlock_rules_set(dl, HOST " limit=2"));
	assert_ok(outcome(other, first, DOMLOCK_FOREVER).status);
	assert_ok(outcome(dl, second, DOMLOCK_FOREVER).status);
	finish(other);
	finish(dl);
}
END_TEST

TEST(refused_change_leaves_the_old_rules)
{
	static const char many[] = "a.example limit=1\nb.example limit=1\nc.example limit=1";
	domlock *dl = OPEN(.max_rules = 2, .rules = "* limit=3");

	assert_cause(domlock_rules_load(dl, many, strlen(many), "many"), -ENOSPC, "3 rules");
	assert_code(domlock_rules_set(dl, "* limit=1 gap=soon"), -EINVAL);
	assert_code(domlock_rules_remove(dl, HOST), -ENOENT);
	ck_assert_int_eq(free_permits(dl, HOST), 3);
	ck_assert_uint_eq(stats_of(dl).rules_generation, 1);
	finish(dl);
}
END_TEST

TEST(default_table_has_room_for_ten_thousand_rules)
{
	static char text[10000 * 64];
	domlock *dl = OPEN();
	size_t length = 0;

	for (int i = 0; i < 10000; i++)
		length += (size_t)sprintf(text + length, "a-fairly-long-name-%d.example limit=%d\n",
		                          i, i % 5);
	assert_ok(domlock_rules_load(dl, text, length, NULL));
	ck_assert_int_eq(free_permits(dl, "a-fairly-long-name-9998.example"), 3);
	finish(dl);
}
END_TEST

TEST(group_shares_permits_and_pauses)
{
	domlock *dl = OPEN(.rules = HOST " group=farm limit=3\nexample.org group=farm");

	take(dl, "example.org");
	ck_assert_int_eq(free_permits(dl, HOST), 2);
	assert_ok(domlock_pause(dl, SITE("example.org"), SECOND));
	assert_refused(dl, DOMLOCK_PAUSED, SECOND);
	ck_assert_uint_eq(key_state(dl, HOST).kind, DOMLOCK_GROUP);
	finish(dl);
}
END_TEST

TEST(expired_permit_goes_to_the_waiter)
{
	domlock *dl = OPEN(.rules = "* limit=1"), *other = OPEN();
	domlock_permit hung = ask(dl, REQUEST(SITE(HOST), .ttl_ns = 10 * SECOND)).permit;
	domlock_ticket waiter = queue_for(other, HOST);
	int64_t left;

	clock_advance(9 * SECOND);
	assert_ok(domlock_holds(dl, hung, &left));
	ck_assert(left >= SECOND && left < SECOND + MS);
	clock_advance(SECOND + MS);

	struct domlock_result next = outcome(other, waiter, DOMLOCK_FOREVER);

	ck_assert_uint_eq(next.previous, DOMLOCK_EXPIRED);
	assert_code(domlock_renew(dl, hung, SECOND), -ESTALE);
	assert_code(domlock_release(dl, hung), -ESTALE);
	assert_ok(domlock_holds(other, next.permit, &left));
	ck_assert_int_eq(left, DOMLOCK_FOREVER);
	finish(other);
	finish(dl);
}
END_TEST

TEST(permit_never_expires_early)
{
	domlock *dl = OPEN();

	for (int64_t ttl = 1; ttl < 3000; ttl += 7) {
		domlock_permit permit = ask(dl, REQUEST(SITE(HOST), .ttl_ns = ttl)).permit;

		clock_advance(ttl - 1);
		assert_ok(domlock_release(dl, permit));
	}
	finish(dl);
}
END_TEST

TEST(expiry_counts_although_nobody_noticed)
{
	domlock *dl = OPEN(.max_leases = 2);
	domlock_permit first = ask(dl, REQUEST(SITE(HOST), .ttl_ns = SECOND)).permit;
	domlock_permit second = ask(dl, REQUEST(SITE(HOST), .ttl_ns = SECOND)).permit;

	clock_advance(SECOND + MS);
	assert_code(domlock_release(dl, first), -ESTALE);
	assert_code(domlock_renew(dl, second, SECOND), -ESTALE);
	ck_assert_uint_eq(stats_of(dl).expired, 2);
	/* The second was never released, and its lease comes back all the same. */
	ck_assert_int_eq(free_permits(dl, HOST), 2);
	finish(dl);
}
END_TEST

TEST(renewal_works_in_a_full_table)
{
	domlock *dl = OPEN(.max_leases = 2, .max_keys = 1);
	domlock_permit permit = ask(dl, REQUEST(SITE(HOST), .ttl_ns = 2 * SECOND)).permit;
	domlock_permit plain = take(dl, HOST);

	for (int i = 0; i < 10; i++) {
		clock_advance(SECOND);
		assert_ok(domlock_renew(dl, permit, 2 * SECOND));
	}
	assert_ok(domlock_renew(dl, permit, INT64_MAX));
	clock_advance(86400 * SECOND);
	assert_ok(domlock_release(dl, permit));
	assert_cause(domlock_renew(dl, plain, SECOND), -EINVAL, "no time to live");
	finish(dl);
}
END_TEST

TEST(counters_tell_refusals_waits_and_holds)
{
	domlock *dl = OPEN(.rules = "* limit=1 gap=1s\nnone.example limit=0");
	domlock_permit permit = take(dl, HOST);

	free_permits(dl, HOST);
	free_permits(dl, "none.example");
	clock_advance(200 * MS);
	assert_ok(domlock_release(dl, permit));
	free_permits(dl, HOST);

	domlock_ticket waiter = queue_for(dl, HOST);

	clock_advance(SECOND);
	assert_ok(outcome(dl, waiter, DOMLOCK_FOREVER).status);

	struct domlock_stats stats = stats_of(dl);

	ck_assert(stats.refused_busy == 1 && stats.refused_blocked == 1);
	ck_assert(stats.refused_resting == 1 && stats.refused_paused == 0 && stats.grants == 2);
	ck_assert(stats.hold.bounds_ns[7] == 250 * MS && stats.hold.counts[7] == 1);
	ck_assert(stats.hold.sum_us == 200000 && stats.wait.sum_us == 1000000);
	ck_assert(stats.wait.counts[0] == 1 && stats.wait.counts[9] == 1);
	finish(dl);
}
END_TEST
