/* SPDX-License-Identifier: MIT */
/* Where a request for several keys waits, and that it gets through. */
#include "core/fixture.h"

/* Lets time pass, and then every keeper look at its queues and go back to sleep. */
static void time_pass(domlock *dl, int64_t span_ns)
{
	clock_advance(span_ns);
	assert_ok(domlock_rules_set(dl, "raw:unused limit=1"));
	await_keepers_asleep();
}

static void queue_as(domlock *dl, struct domlock_request *request, uint64_t user_data)
{
	domlock_ticket ticket;

	clock_advance(1);
	request->timeout_ns = DOMLOCK_FOREVER;
	request->user_data = user_data;
	assert_ok(domlock_submit(dl, request, &ticket));
}

TEST(waiters_for_a_paused_site_use_up_none_of_the_total)
{
	domlock *dl = OPEN(.rules = "total:* limit=2"), *other = OPEN();
	domlock_permit permits[] = {take(other, "b.example"), take(other, "b.example")};

	for (int i = 0; i < 20; i++)
		queue_as(dl, REQUEST(SITE("a.example")), 0);
	await_waiting_for(dl, TOTAL, 20);
	assert_ok(domlock_pause(dl, SITE("a.example"), 60 * SECOND));
	for (int i = 0; i < 2; i++)
		assert_ok(domlock_release(other, permits[i]));
	await_waiting(dl, "a.example", 20);
	time_pass(dl, 10 * MS);
	ck_assert_int_eq(free_permits(other, "b.example"), 2);
	assert_ok(domlock_resume(dl, SITE("a.example")));
	assert_ok(next_result(dl).status);
	finish(dl);
	finish(other);
}
END_TEST

TEST(waiter_with_no_room_for_its_site_does_not_block_the_total)
{
	domlock *dl = OPEN(.rules = "total:* limit=1", .max_keys = 2), *other = OPEN();
	domlock_permit permit = take(other, "b.example");

	queue_as(dl, REQUEST(SITE("a.example")), 0);
	assert_ok(domlock_learn_delay(other, SITE("b.example"), 1, 60 * SECOND));
	for (int i = 0; domlock_pause(other, SITE(numbered("%d.example", i)), 60 * SECOND) == 0;
	     i++)
		;
	time_pass(dl, 10 * MS);
	assert_ok(domlock_release(other, permit));
	/* Its two keys take the last entry from each other, which must not keep it awake. */
	for (int i = 0; i < 4; i++) {
		time_pass(dl, 20 * MS);
		assert_ok(domlock_release(other, take(other, "b.example")));
	}
	ck_assert(!is_readable(dl));
	assert_ok(domlock_resume(other, SITE("0.example")));
	clock_advance(20 * MS);
	assert_ok(next_result(dl).status);
	finish(dl);
	finish(other);
}
END_TEST

TEST(waiter_keeps_its_age_when_it_changes_line)
{
	domlock *first = OPEN(), *second = OPEN();
	domlock_permit a = granted(first, ALL_OF("a")), b = granted(first, ALL_OF("b"));

	queue_as(first, ALL_OF("ab"), 0);
	queue_as(second, ALL_OF("b"), 0);
	assert_ok(domlock_release(first, a));
	await_waiting_for(first, RAW("b"), 2);
	assert_ok(domlock_release(first, b));
	assert_ok(next_result(first).status);
	ck_assert(!is_readable(second));
	finish(first);
	finish(second);
}
END_TEST

TEST(members_take_turns_at_the_total_whatever_their_sites)
{
	domlock *members[] = {OPEN(.rules = "total:* limit=1"), OPEN()};
	domlock_permit permit = take(members[1], "first.example");

	for (int i = 0; i < 44; i++)
		queue_as(members[i >= 40], REQUEST(SITE(numbered("%d.example", i))), 0);
	for (int turn = 0; turn < 8; turn++) {
		clock_advance(MS);
		assert_ok(domlock_release(members[(turn + 1) % 2], permit));
		permit = next_result(members[turn % 2]).permit;
	}
	finish(members[0]);
	finish(members[1]);
}
END_TEST

enum { KEYS = 4 };

/*
 * Each key always has a holder and a waiter of `busy`, and they come free one at a time.
 * Returns the number of holds of each key that the request for them all has waited.
 */
static int rounds_waited(domlock *dl, domlock *busy, int64_t hold_ns)
{
	static const char *const keys[KEYS] = {"a", "b", "c", "d"};
	struct domlock_result result = {.size = sizeof(result)};
	domlock_permit permits[KEYS];

	for (uint64_t key = 0; key < KEYS; key++) {
		permits[key] = granted(busy, ALL_OF(keys[key]));
		queue_as(busy, ALL_OF(keys[key]), key);
	}
	queue_as(dl, ALL_OF("abcd"), KEYS);
	for (int step = 0; step < 100 * KEYS; step++) {
		time_pass(dl, hold_ns / KEYS);
		domlock_release(busy, permits[step % KEYS]);
		await_keepers_asleep();
		while (domlock_next_result(dl, &result) == 0 ||
		       domlock_next_result(busy, &result) == 0) {
			assert_ok(result.status);
			if (result.user_data == KEYS)
				return step / KEYS + 1;
			permits[result.user_data] = result.permit;
			queue_as(busy, ALL_OF(keys[result.user_data]), result.user_data);
		}
	}
	return INT32_MAX;
}

TEST(request_gets_through_keys_that_others_keep_busy)
{
	domlock *dl = OPEN(), *busy = OPEN();

	ck_assert_int_le(rounds_waited(dl, busy, 40 * MS), 8);
	finish(dl);
	finish(busy);
}
END_TEST

TEST(request_gets_through_keys_that_its_own_member_keeps_busy)
{
	domlock *dl = OPEN();

	ck_assert_int_le(rounds_waited(dl, dl, 40 * MS), 8);
	finish(dl);
}
END_TEST

TEST(patience_grows_until_it_outlasts_long_holds)
{
	domlock *dl = OPEN();

	ck_assert_int_le(rounds_waited(dl, dl, 20 * SECOND), 30);
	finish(dl);
}
END_TEST

/* Leaves the request waiting for the total, with a proxy at its site. */
static void send_back_once(domlock *dl, domlock *other)
{
	domlock_permit total = granted(other, REQUEST(TOTAL));

	queue_as(dl, REQUEST(SITE("a.example")), 0);
	assert_ok(domlock_pause(dl, SITE("a.example"), SECOND));
	assert_ok(domlock_release(other, total));
	await_waiting(dl, "a.example", 1);
	granted(other, REQUEST(TOTAL));
	assert_ok(domlock_resume(dl, SITE("a.example")));
	await_waiting_for(dl, TOTAL, 1);
	await_keepers_asleep();
	ck_assert_uint_eq(key_state(dl, "a.example").waiting, 1);
}

TEST(key_is_kept_idle_only_as_long_as_patience_lasts)
{
	domlock *dl = OPEN(.rules = "total:* limit=1"), *other = OPEN();

	send_back_once(dl, other);
	time_pass(dl, 249 * MS);
	ck_assert_uint_eq(key_state(dl, "a.example").waiting, 1);
	/* Then it is left to others for three times as long. */
	for (int i = 0; i < 2; i++) {
		time_pass(dl, i ? 749 * MS : MS);
		ck_assert_uint_eq(key_state(dl, "a.example").waiting, 0);
	}
	time_pass(dl, MS);
	ck_assert_uint_eq(key_state(dl, "a.example").waiting, 1);
	finish(dl);
	finish(other);
}
END_TEST

TEST(no_key_is_kept_idle_for_one_that_is_paused)
{
	domlock *dl = OPEN(.rules = "total:* limit=1"), *other = OPEN();

	send_back_once(dl, other);
	assert_ok(domlock_pause(dl, TOTAL, SECOND));
	time_pass(dl, MS);
	ck_assert_uint_eq(key_state(dl, "a.example").waiting, 0);
	finish(dl);
	finish(other);
}
END_TEST

TEST(backlog_that_waits_behind_its_own_member_keeps_no_other_from_its_site)
{
	domlock *bulk = OPEN(.rules = "ip:* limit=1"), *other = OPEN();
	const struct domlock_target *address = TARGET(DOMLOCK_ADDRESS, "192.0.2.1");
	domlock_permit permit = granted(other, REQUEST(address));

	/* The oldest is kept out of the way until the backlog has been sent back once. */
	assert_ok(domlock_pause(bulk, SITE("old.example"), 60 * SECOND));
	queue_as(bulk, REQUEST(SITE("old.example"), AT("192.0.2.1")), 0);
	for (int i = 0; i < 50; i++)
		queue_as(bulk, REQUEST(SITE("a.example"), AT("192.0.2.1")), 0);
	assert_ok(domlock_pause(bulk, SITE("a.example"), 60 * SECOND));
	assert_ok(domlock_release(other, permit));
	await_waiting(bulk, "a.example", 50);
	granted(other, REQUEST(address));
	assert_ok(domlock_resume(bulk, SITE("old.example")));
	await_waiting_for(bulk, address, 1);
	assert_ok(domlock_resume(bulk, SITE("a.example")));
	time_pass(bulk, 10 * MS);

	/* One goes ahead, and the rest are spared the journey. */
	ck_assert_uint_eq(state_of(bulk, address).waiting, 2);
	ck_assert_int_eq(free_permits(other, "a.example"), 2);
	finish(bulk);
	finish(other);
}
END_TEST

TEST(dear_waiter_for_a_paused_site_does_not_block_the_totals_quota)
{
	domlock *dl = OPEN(.rules = "total:* rate=100/1h"), *other = OPEN();

	granted(other, REQUEST(SITE("b.example"), .cost = 10));
	queue_as(dl, REQUEST(SITE("a.example"), .cost = 95), 0);
	time_pass(dl, 10 * MS);
	ck_assert_int_eq(free_permits(other, "c.example"), 0);
	assert_ok(domlock_pause(dl, SITE("a.example"), 86400 * SECOND));
	time_pass(dl, 10 * MS);
	ck_assert_int_eq(free_permits(other, "c.example"), 2);
	finish(dl);
	finish(other);
}
END_TEST

/* Its proxy comes shortly before the rest ends, and at first that is too late. */
TEST(request_gets_through_two_keys_whose_rests_never_end_together)
{
	domlock *dl = OPEN(.rules = "raw:a limit=99 interval=2s\nraw:b limit=99 interval=2s");
	struct domlock_result result = {.size = sizeof(result)};

	for (int key = 0; key < 2; key++, time_pass(dl, SECOND))
		for (int i = 0; i < 2; i++)
			queue_as(dl, ALL_OF(key ? "b" : "a"), (uint64_t)key);
	queue_as(dl, ALL_OF("ab"), 2);
	for (int step = 0; result.user_data != 2; step++, time_pass(dl, 100 * MS)) {
		ck_assert_int_lt(step, 300);
		while (domlock_next_result(dl, &result) == 0 && result.user_data != 2)
			queue_as(dl, ALL_OF(result.user_data ? "b" : "a"), result.user_data);
	}
	finish(dl);
}
END_TEST
