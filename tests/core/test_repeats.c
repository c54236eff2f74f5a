/* SPDX-License-Identifier: MIT */
/* A thread that asks for one host again and again takes short cuts, which must change nothing. */
#include "core/fixture.h"

#define HOST "www.example.com"

enum { RUN = 100 };

static void make_pairs(domlock *dl, const char *site)
{
	for (int i = 0; i < RUN; i++)
		assert_ok(domlock_release(dl, take(dl, site)));
}

TEST(repeated_host_follows_the_rules)
{
	domlock *dl = OPEN(.rules = "* limit=2"), *other = OPEN();

	make_pairs(dl, HOST);
	assert_ok(domlock_rules_set(other, "example.com limit=3"));
	ck_assert_int_eq(free_permits(dl, HOST), 3);
	assert_ok(domlock_rules_set(other, "host:" HOST " limit=1"));
	ck_assert_int_eq(free_permits(dl, HOST), 1);
	assert_ok(domlock_pause(other, SITE("example.com"), SECOND));
	ck_assert_int_eq(free_permits(dl, HOST), 0);
	domlock_close(other);
	finish(dl);
}
END_TEST

TEST(next_host_keeps_nothing_of_the_last)
{
	domlock *dl = OPEN(.rules = "* limit=2\nexample.org limit=5\nhost:api.example.com limit=1");
	domlock_permit permit;

	for (int lap = 0; lap < 2; lap++) {
		ck_assert_int_eq(free_permits(dl, HOST), 2);
		ck_assert_int_eq(free_permits(dl, "www.example.org"), 5);
		ck_assert_int_eq(free_permits(dl, "api.example.com"), 1);
		ck_assert_int_eq(free_permits(dl, "example.com"), 2);
		/* It is refused when much of it has been written over the last. */
		assert_code(domlock_acquire(dl, "example.c m", 0, &permit), -EINVAL);
		assert_code(domlock_acquire(dl, "example.c m", 0, &permit), -EINVAL);
		assert_code(domlock_acquire(dl, "", 0, &permit), -EINVAL);
	}
	finish(dl);
}
END_TEST

/* The new handle is likely to have the old one's address, and its rules the same generation. */
TEST(repeated_host_is_worked_out_again_for_a_new_table)
{
	for (int limit = 1; limit <= 4; limit++) {
		domlock *dl = OPEN(.rules = numbered("* limit=%d", limit));

		make_pairs(dl, HOST);

		domlock_permit permit = take(dl, HOST);

		ck_assert_uint_eq(key_state(dl, HOST).holder_count, 1);
		ck_assert_int_eq(free_permits(dl, HOST), limit - 1);
		assert_ok(domlock_release(dl, permit));
		finish(dl);
		assert_ok(domlock_remove(test_table(), 0));
	}
}
END_TEST

/* The clock stands still, so the waiter is always young enough to pass. */
TEST(waiter_is_served_when_a_run_of_newcomers_ends)
{
	domlock *dl = OPEN(.rules = "* limit=1");
	domlock_permit permit = take(dl, HOST);
	struct child waiter = start_waiters(HOST, 1);

	child_stop(&waiter);
	assert_ok(domlock_release(dl, permit));
	make_pairs(dl, HOST);
	child_continue(&waiter);
	await_waiting(dl, HOST, 0);
	ck_assert_int_eq(free_permits(dl, HOST), 0);
	child_kill(&waiter);
	finish(dl);
}
END_TEST

/* With three, the line has a block, and is read from its records. */
TEST(run_of_newcomers_passes_a_line_until_its_oldest_has_waited_a_millisecond)
{
	enum { WAITERS = 3 };
	domlock *dl = OPEN(.rules = "* limit=1");
	domlock_permit permit = take(dl, HOST);
	struct child waiters[WAITERS];

	for (int i = 0; i < WAITERS; i++) {
		waiters[i] = start_waiters(HOST, 1);
		child_stop(&waiters[i]);
		clock_advance(MS / 4);
	}
	assert_ok(domlock_release(dl, permit));
	for (int i = 0; i < WAITERS; i++) {
		clock_advance(MS / 4 - 1);
		make_pairs(dl, HOST);
		clock_advance(1);
		ck_assert_int_eq(free_permits(dl, HOST), 0);
		child_kill(&waiters[i]);
	}
	make_pairs(dl, HOST);
	finish(dl);
}
END_TEST
