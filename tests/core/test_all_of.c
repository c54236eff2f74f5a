/* SPDX-License-Identifier: MIT */
/* One permit for several keys (G11). Each letter is a raw key, whose limit is 1 by default. */
#include "core/fixture.h"

#include <pthread.h>

/* Those of the letters that have a holder. */
static const char *held(domlock *dl, const char *letters)
{
	static char found[16];
	size_t count = 0;

	for (; *letters; letters++)
		if (state_of(dl, &(struct domlock_target){letters, 1, DOMLOCK_RAW}).holder_count)
			found[count++] = *letters;
	found[count] = '\0';
	return found;
}

#define assert_held(dl, letters) ck_assert_str_eq(held(dl, "abcdefghi"), letters)

TEST(one_permit_holds_eight_keys_and_one_release_frees_them)
{
	domlock *dl = OPEN();
	domlock_permit permit = granted(dl, ALL_OF("hgfedcba"));

	assert_held(dl, "abcdefgh");
	ck_assert(stats_of(dl).leases.used == 8 && stats_of(dl).grants == 1);
	assert_ok(domlock_release(dl, permit));
	assert_held(dl, "");
	ck_assert_uint_eq(stats_of(dl).leases.used, 0);
	assert_code(domlock_release(dl, permit), -ESTALE);
	assert_cause(ask(dl, ALL_OF("abcdefghi")).status, -EINVAL, "at most 8 keys, not 9");
	finish(dl);
}
END_TEST

TEST(refusal_takes_nothing_and_names_the_key_that_refuses_longest)
{
	domlock *dl = OPEN(.rules = "raw:a interval=1h rate=5/1h");

	granted(dl, ALL_OF("b"));

	struct domlock_result result = ask(dl, ALL_OF("abc"));

	ck_assert(result.status == -EAGAIN && result.index == 1 && result.reason == DOMLOCK_BUSY);
	assert_ok(domlock_pause(dl, RAW("c"), 9 * SECOND));
	result = ask(dl, ALL_OF("abc"));
	ck_assert(result.index == 2 && result.reason == DOMLOCK_PAUSED &&
	          result.retry_ns == 9 * SECOND);
	assert_held(dl, "b");
	ck_assert_uint_eq(state_of(dl, RAW("a")).rate[0].used, 0);
	granted(dl, ALL_OF("a"));
	finish(dl);
}
END_TEST

TEST(grant_obeys_the_pacing_of_each_key_from_one_moment)
{
	domlock *dl = OPEN(.rules = "raw:a interval=5s\nraw:b limit=1 gap=2s\nraw:c interval=9s");
	domlock_permit permit = granted(dl, ALL_OF("abc"));

	clock_advance(SECOND);
	assert_ok(domlock_release(dl, permit));
	ck_assert_int_eq(ask(dl, ALL_OF("a")).retry_ns, 4 * SECOND);
	ck_assert_int_eq(ask(dl, ALL_OF("b")).retry_ns, 2 * SECOND);
	ck_assert_int_eq(ask(dl, ALL_OF("abc")).retry_ns, 8 * SECOND);
	finish(dl);
}
END_TEST

TEST(key_named_twice_or_through_its_group_takes_one_permit)
{
	domlock *dl = OPEN(.rules = "raw:a group=g limit=2\nraw:b group=g\nraw:c limit=2");

	granted(dl, ALL_OF("abccab"));
	granted(dl, ALL_OF("bc"));
	assert_code(ask(dl, ALL_OF("a")).status, -EAGAIN);
	assert_code(ask(dl, ALL_OF("c")).status, -EAGAIN);
	finish(dl);
}
END_TEST

TEST(permit_counts_against_each_key_that_leaves_its_group)
{
	domlock *dl = OPEN(.rules = "raw:* group=g limit=1");
	domlock_permit permit = granted(dl, ALL_OF("abc"));

	assert_ok(domlock_rules_load(dl, "raw:c group=h", 13, NULL));
	for (const char *const *key = (const char *const[]){"a", "b", "c", NULL}; *key; key++)
		assert_code(ask(dl, ALL_OF(*key)).status, -EAGAIN);
	assert_ok(domlock_release(dl, permit));
	granted(dl, ALL_OF("abc"));
	finish(dl);
}
END_TEST

TEST(cancelled_grant_passes_on_just_the_losses_that_it_found)
{
	domlock *dl = OPEN();

	granted(dl, ALL_OF("b"));
	assert_ok(domlock_revoke(dl, RAW("b"), NULL));
	assert_ok(domlock_cancel(dl, queue_request(dl, ALL_OF("abc"))));
	ck_assert_uint_eq(ask(dl, ALL_OF("ac")).previous, DOMLOCK_RELEASED);
	ck_assert_uint_eq(ask(dl, ALL_OF("b")).previous, DOMLOCK_REVOKED);
	finish(dl);
}
END_TEST

TEST(death_or_close_frees_every_key)
{
	domlock *dl = OPEN(), *other = OPEN();
	struct child holder = start_holder_of(ALL_OF("abc"));
	domlock_ticket ticket = queue_request(dl, ALL_OF("dcb"));

	granted(other, ALL_OF("ghi"));
	finish(other);
	assert_held(dl, "abc");
	child_kill(&holder);

	struct domlock_result result = outcome(dl, ticket, DOMLOCK_FOREVER);

	ck_assert(result.status == 0 && result.previous == DOMLOCK_DIED && result.index == 1);
	assert_held(dl, "bcd");
	ck_assert_uint_eq(stats_of(dl).reclaimed, 1);
	finish(dl);
}
END_TEST

TEST(expiry_and_renewal_are_of_the_whole_permit)
{
	for (const char *key = "abc"; *key; key++) {
		domlock *dl = OPEN();
		domlock_permit permit = granted(dl, ALL_OF("abc", .ttl_ns = SECOND));
		const char letter[] = {*key, '\0'};

		assert_ok(domlock_renew(dl, permit, 5 * SECOND));
		clock_advance(4 * SECOND);
		assert_code(ask(dl, ALL_OF(letter)).status, -EAGAIN);
		clock_advance(2 * SECOND);
		ck_assert_uint_eq(ask(dl, ALL_OF(letter)).previous, DOMLOCK_EXPIRED);
		assert_code(domlock_renew(dl, permit, SECOND), -ESTALE);
		assert_code(domlock_release(dl, permit), -ESTALE);
		assert_held(dl, letter);
		ck_assert_uint_eq(stats_of(dl).leases.used, 1);
		finish(dl);
	}
}
END_TEST

TEST(revoking_any_key_takes_the_whole_permit)
{
	domlock *dl = OPEN();
	size_t count;

	for (const char *key = "abc"; *key; key++) {
		domlock_permit permit = granted(dl, ALL_OF("abc"));

		assert_ok(
			domlock_revoke(dl, &(struct domlock_target){key, 1, DOMLOCK_RAW}, &count));
		ck_assert_uint_eq(count, 1);
		assert_code(domlock_holds(dl, permit, NULL), -ESTALE);
		assert_held(dl, "");
	}
	ck_assert_uint_eq(stats_of(dl).revoked, 3);
	finish(dl);
}
END_TEST

TEST(tokens_rise_for_each_key)
{
	domlock *dl = OPEN();
	struct domlock_result both = ask(dl, ALL_OF("ab", .flags = DOMLOCK_TOKEN));

	assert_ok(domlock_release(dl, both.permit));
	ck_assert_uint_gt(both.token, 0);
	ck_assert_uint_gt(ask(dl, ALL_OF("b", .flags = DOMLOCK_TOKEN)).token, both.token);
	finish(dl);
}
END_TEST

TEST(release_and_pause_pauses_the_first_target_alone)
{
	domlock *dl = OPEN();

	assert_ok(domlock_release_and_pause(dl, granted(dl, ALL_OF("ab")), SECOND));
	assert_ok(domlock_release_and_pause(dl, granted(dl, ALL_OF("cb")), SECOND));
	ck_assert_uint_eq(state_of(dl, RAW("a")).reason, DOMLOCK_PAUSED);
	ck_assert_uint_eq(state_of(dl, RAW("b")).reason, DOMLOCK_READY);
	ck_assert_uint_eq(state_of(dl, RAW("c")).reason, DOMLOCK_PAUSED);
	finish(dl);
}
END_TEST

TEST(waiter_holds_nothing_and_can_time_out_or_be_cancelled)
{
	domlock *dl = OPEN();
	domlock_permit permit = granted(dl, ALL_OF("b"));
	domlock_ticket cancelled = queue_request(dl, ALL_OF("ab")), timed;

	assert_ok(domlock_submit(
		dl, ALL_OF("cab", .timeout_ns = 50 * MS, .flags = DOMLOCK_BY_TICKET), &timed));
	assert_ok(domlock_release(dl, granted(dl, ALL_OF("ac"))));
	clock_advance(50 * MS);

	struct domlock_result result = outcome(dl, timed, DOMLOCK_FOREVER);

	ck_assert(result.status == -ETIMEDOUT && result.index == 2 &&
	          result.reason == DOMLOCK_BUSY);
	assert_ok(domlock_cancel(dl, cancelled));
	assert_code(outcome(dl, cancelled, 0).status, -ECANCELED);
	assert_ok(domlock_release(dl, permit));
	assert_held(dl, "");
	ck_assert_uint_eq(stats_of(dl).places.used, 0);
	finish(dl);
}
END_TEST

static void *dine(void *letters)
{
	domlock *dl = child_open("diner");

	for (int i = 0; i < 2000; i++) {
		struct domlock_result result = {.size = sizeof(result)};

		REQUIRE(domlock_acquire_any(dl, ALL_OF(letters, .timeout_ns = DOMLOCK_FOREVER),
		                            &result) == 0);
		sched_yield();
		clock_advance(1);
		REQUIRE(domlock_release(dl, result.permit) == 0);
	}
	domlock_close(dl);
	return NULL;
}

/* No timer comes due on this clock, so a lost wake would hang it as surely as a deadlock. */
TEST(no_order_of_naming_deadlocks)
{
	static char orders[][4] = {"ab", "ba", "bc", "ca", "cba", "abc"};
	enum { DINERS = sizeof(orders) / sizeof(*orders) };
	domlock *dl = OPEN();
	pthread_t threads[DINERS];

	for (int i = 0; i < DINERS; i++)
		assert_ok(pthread_create(&threads[i], NULL, dine, orders[i]));
	for (int i = 0; i < DINERS; i++)
		pthread_join(threads[i], NULL);
	ck_assert_uint_eq(stats_of(dl).grants, 2000 * (uint64_t)DINERS);
	finish(dl);
}
END_TEST

TEST(request_waits_for_as_many_leases_as_it_needs)
{
	domlock *dl = OPEN(.max_leases = 4);
	domlock_permit first = granted(dl, ALL_OF("ab")), second = granted(dl, ALL_OF("c"));

	assert_cause(ask(dl, ALL_OF("defgh")).status, -EINVAL, "needs 5 leases");
	assert_cause(ask(dl, ALL_OF("de")).status, -ENOSPC, "max_leases");

	domlock_ticket ticket = queue_request(dl, ALL_OF("defg", .flags = DOMLOCK_WAIT_FOR_ROOM));

	assert_ok(domlock_release(dl, first));
	assert_ok(domlock_release(dl, second));
	assert_ok(outcome(dl, ticket, DOMLOCK_FOREVER).status);
	assert_held(dl, "defg");
	finish(dl);
}
END_TEST

TEST(keys_that_do_not_fit_together_are_refused_and_not_chased)
{
	domlock *dl = OPEN(.max_keys = 2);

	assert_cause(ask(dl, ALL_OF("abcdefgh")).status, -ENOSPC, "max_keys");
	granted(dl, ALL_OF("abcd"));
	finish(dl);
}
END_TEST
