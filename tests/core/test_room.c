/* SPDX-License-Identifier: MIT */
/* Waiting in a table that has no leases, places or entries left (G14). The clock stands still. */
#include "core/fixture.h"

#include <pthread.h>

#define FOR_ROOM .flags = DOMLOCK_WAIT_FOR_ROOM

static void assert_pending(domlock *dl, domlock_ticket ticket)
{
	await_keepers_asleep();
	assert_code(outcome(dl, ticket, 0).status, -EINPROGRESS);
}

TEST(accepted_requests_outlast_the_leases_and_get_each_that_comes_back)
{
	enum { WAITERS = 500 };
	domlock *dl = OPEN(.max_leases = 1, .rules = "*.example limit=0"), *other = OPEN();
	domlock_permit permit = take(other, "other.org");
	domlock_ticket ticket;

	for (int i = 0; i < WAITERS; i++) {
		const char *site = numbered("%d.example", i);

		assert_ok(domlock_submit(dl, REQUEST(SITE(site), .timeout_ns = DOMLOCK_FOREVER),
		                         &ticket));
	}
	assert_ok(domlock_rules_remove(dl, "*.example"));
	await_keepers_asleep();
	ck_assert(!is_readable(dl));
	ck_assert_uint_eq(stats_of(dl).full, 1);
	assert_ok(domlock_release(other, permit));
	for (int i = 0; i < WAITERS; i++) {
		struct domlock_result result = next_result(dl);

		assert_ok(result.status);
		assert_ok(domlock_release(dl, result.permit));
	}
	finish(other);
	finish(dl);
}
END_TEST

TEST(call_that_finds_no_lease_fails_at_once_unless_it_asks_to_wait)
{
	domlock *dl = OPEN(.max_leases = 1);
	struct child holder = start_holder("a.example");
	domlock_ticket ticket;

	assert_cause(domlock_submit(dl, REQUEST(SITE("b.example"), .timeout_ns = SECOND), &ticket),
	             -ENOSPC, "another lease");
	assert_cause(ask(dl, REQUEST(SITE("b.example"), FOR_ROOM)).status, -ENOSPC,
	             "another lease");
	ticket = queue_request(dl, REQUEST(SITE("b.example"), FOR_ROOM));
	assert_pending(dl, ticket);
	line_send(holder.line, 0);
	assert_ok(outcome(dl, ticket, DOMLOCK_FOREVER).status);
	ck_assert_uint_eq(stats_of(dl).full, 3);
	child_finish(&holder);
	finish(dl);
}
END_TEST

TEST(timeout_for_want_of_a_lease_says_so_to_those_who_asked_for_room)
{
	domlock *dl = OPEN(.max_leases = 1);
	domlock_ticket ticket;

	assert_ok(domlock_pause(dl, SITE("a.example"), SECOND));
	assert_ok(domlock_pause(dl, SITE("paused.example"), SECOND));
	take(dl, "held.example");
	assert_ok(domlock_submit(dl, REQUEST(SITE("a.example"), .timeout_ns = MS), &ticket));
	assert_ok(domlock_resume(dl, SITE("a.example")));
	assert_ok(domlock_submit(dl, REQUEST(SITE("b.example"), .timeout_ns = MS, FOR_ROOM),
	                         &ticket));
	assert_ok(domlock_submit(dl, REQUEST(SITE("paused.example"), .timeout_ns = MS, FOR_ROOM),
	                         &ticket));
	await_keepers_asleep();
	clock_advance(MS);

	const uint32_t reasons[] = {DOMLOCK_BUSY, DOMLOCK_FULL, DOMLOCK_PAUSED};

	for (int i = 0; i < 3; i++) {
		struct domlock_result result = next_result(dl);

		assert_code(result.status, -ETIMEDOUT);
		ck_assert_uint_eq(result.reason, reasons[i]);
	}
	finish(dl);
}
END_TEST

TEST(leases_that_come_back_together_reach_every_member_that_waits)
{
	enum { MEMBERS = 4 };
	domlock *dl = OPEN(.max_leases = MEMBERS), *members[MEMBERS];
	domlock_ticket tickets[MEMBERS];

	for (int i = 0; i < MEMBERS; i++)
		take(dl, numbered("held%d.example", i));
	for (int i = 0; i < MEMBERS; i++) {
		const char *site = numbered("%d.example", i);

		members[i] = OPEN();
		tickets[i] = queue_request(members[i], REQUEST(SITE(site), FOR_ROOM));
	}
	await_keepers_asleep();
	domlock_close(dl);
	for (int i = 0; i < MEMBERS; i++)
		assert_ok(outcome(members[i], tickets[i], DOMLOCK_FOREVER).status);
	for (int i = 0; i < MEMBERS; i++)
		finish(members[i]);
}
END_TEST

static void wait_for_a_lease(int line, void *argument)
{
	domlock_ticket ticket;

	(void)argument;
	REQUIRE(domlock_submit(
			child_open("waiter"),
			REQUEST(SITE("child.example"), .timeout_ns = DOMLOCK_FOREVER, FOR_ROOM),
			&ticket) == 0);
	await_keepers_asleep();
	line_send(line, 0);
	line_receive(line);
}

static struct child start_stopped_waiter(void)
{
	struct child child = child_start(wait_for_a_lease, NULL);

	line_receive(child.line);
	child_stop(&child);
	return child;
}

TEST(free_lease_is_owed_to_a_waiter_until_that_falls_silent)
{
	domlock *dl = OPEN(.max_leases = 1);
	domlock_permit permit = take(dl, "a.example");
	struct child waiter = start_stopped_waiter();

	assert_code(domlock_acquire(dl, "b.example", 0, &(domlock_permit){0}), -ENOSPC);
	assert_ok(domlock_release(dl, permit));
	assert_code(domlock_acquire(dl, "a.example", 0, &permit), -EAGAIN);
	clock_advance(90 * MS);
	take(dl, "a.example");
	child_kill(&waiter);
	finish(dl);
}
END_TEST

TEST(lease_is_owed_to_nobody_once_the_wait_for_it_has_ended)
{
	domlock *dl = OPEN(.max_leases = 1);

	for (int i = 0; i < 200; i++) {
		domlock_permit permit = take(dl, "a.example");
		domlock_ticket ticket = queue_request(dl, REQUEST(SITE("b.example"), FOR_ROOM));

		assert_pending(dl, ticket);
		if (i % 2)
			assert_ok(domlock_cancel(dl, ticket));
		assert_ok(domlock_release(dl, permit));
		permit = outcome(dl, ticket, DOMLOCK_FOREVER).permit;
		assert_code(domlock_release(dl, permit), i % 2 ? -ESTALE : 0);
	}
	finish(dl);
}
END_TEST

TEST(stopped_member_does_not_swallow_the_news_of_a_free_lease)
{
	domlock *dl = OPEN(.max_leases = 1);
	domlock_permit permit = take(dl, "a.example");
	struct child waiter = start_stopped_waiter();

	for (int i = 0; i < 10; i++) {
		domlock_ticket ticket = queue_request(dl, REQUEST(SITE("b.example"), FOR_ROOM));

		assert_pending(dl, ticket);
		assert_ok(domlock_release(dl, permit));
		permit = outcome(dl, ticket, DOMLOCK_FOREVER).permit;
	}
	child_kill(&waiter);
	finish(dl);
}
END_TEST

TEST(waiter_gets_the_lease_of_the_revoked_the_expired_and_the_dead)
{
	domlock *dl = OPEN(.max_leases = 1), *other = OPEN();

	take(other, "a.example");

	domlock_ticket ticket =
		queue_request(dl, REQUEST(SITE("b.example"), .ttl_ns = MS, FOR_ROOM));

	assert_pending(dl, ticket);
	assert_ok(domlock_revoke(other, SITE("a.example"), NULL));
	assert_ok(outcome(dl, ticket, DOMLOCK_FOREVER).status);

	ticket = queue_request(other, REQUEST(SITE("c.example"), FOR_ROOM));
	assert_pending(other, ticket);
	clock_advance(70 * MS);
	assert_ok(domlock_release(other, outcome(other, ticket, DOMLOCK_FOREVER).permit));

	struct child holder = start_holder("d.example");

	ticket = queue_request(dl, REQUEST(SITE("e.example"), FOR_ROOM));
	assert_pending(dl, ticket);
	child_kill(&holder);
	clock_advance(70 * MS);
	assert_ok(outcome(dl, ticket, DOMLOCK_FOREVER).status);
	finish(other);
	finish(dl);
}
END_TEST

/* The second call is answered from what the first remembered. */
static void assert_no_lease(domlock *dl)
{
	for (int i = 0; i < 2; i++)
		assert_cause(ask(dl, REQUEST(SITE("wanted.example"))).status, -ENOSPC,
		             "another lease");
}

TEST(handle_that_found_no_lease_finds_one_as_soon_as_there_is_one)
{
	domlock *dl = OPEN(.max_leases = 2), *other = OPEN();
	const struct domlock_request *brief = REQUEST(SITE("a.example"), .ttl_ns = SECOND);
	domlock_permit permit;

	/* The lease that `dl` tries first stays taken, so that it has to search. */
	take(other, "kept.example");
	for (int way = 0; way < 4; way++) {
		permit = ask(other, brief).permit;
		assert_no_lease(dl);
		if (way == 0)
			assert_ok(domlock_release(other, permit));
		if (way == 1)
			assert_ok(domlock_revoke(other, SITE("a.example"), NULL));
		if (way == 2)
			assert_ok(domlock_renew(other, permit, MS));
		if (way >= 2)
			clock_advance(way == 2 ? 2 * MS : 2 * SECOND);
		finish(OPEN()); /* a member that leaves frees nothing */
		assert_ok(domlock_release(dl, take(dl, "wanted.example")));
	}
	finish(other);
	finish(dl);
}
END_TEST

static void *take_turns(void *dl)
{
	domlock_permit permit;

	for (int i = 0; i < 10000; i++) {
		assert_ok(domlock_acquire(dl, i % 2 ? "a.example" : "b.example", DOMLOCK_FOREVER,
		                          &permit));
		assert_ok(domlock_release(dl, permit));
	}
	return NULL;
}

/* A wake that races the start of a shortage is left to the heartbeat, so time must pass. */
static void *keep_time(void *is_over)
{
	while (!*(_Atomic bool *)is_over)
		clock_advance(1);
	return NULL;
}

TEST(exactly_enough_leases_fail_no_hand_over)
{
	enum { MEMBERS = 4 };
	domlock *members[MEMBERS];
	pthread_t threads[MEMBERS], clock;
	_Atomic bool is_over = false;

	assert_ok(pthread_create(&clock, NULL, keep_time, &is_over));
	for (int i = 0; i < MEMBERS; i++)
		members[i] = OPEN(.max_leases = 2, .rules = "* limit=1");
	for (int i = 0; i < MEMBERS; i++)
		assert_ok(pthread_create(&threads[i], NULL, take_turns, members[i]));
	for (int i = 0; i < MEMBERS; i++)
		pthread_join(threads[i], NULL);
	is_over = true;
	pthread_join(clock, NULL);
	for (int i = 0; i < MEMBERS; i++)
		finish(members[i]);
}
END_TEST

TEST(batch_with_more_keys_than_places_waits_for_them_all)
{
	const struct domlock_target batch[] = {*SITE("a.example"), *SITE("b.example"),
	                                       *SITE("c.example")};
	struct domlock_request request = {.size = sizeof(request), .targets = batch, .count = 3};
	domlock *dl = OPEN(.max_places = 2, .rules = "* limit=1");
	domlock_permit permits[3];
	uint32_t placeless = 0;

	for (int i = 0; i < 3; i++)
		permits[i] = take(dl, batch[i].data);

	domlock_ticket ticket = queue_request(dl, &request);

	ck_assert(stats_of(dl).places.used == 2 && stats_of(dl).full == 1);
	while (placeless < 2 && key_state(dl, batch[placeless].data).waiting)
		placeless++;
	assert_ok(domlock_release(dl, permits[placeless]));
	clock_advance(20 * MS);

	struct domlock_result result = outcome(dl, ticket, DOMLOCK_FOREVER);

	ck_assert(result.status == 0 && result.index == placeless);
	ck_assert(stats_of(dl).places.used == 0 && stats_of(dl).full == 1);
	finish(dl);
}
END_TEST

TEST(waiter_without_a_place_gets_the_one_that_the_dead_leave)
{
	domlock *dl = OPEN(.max_places = 1, .rules = "* limit=0");
	struct child other = start_waiters("a.example", 1);

	queue_for(dl, "b.example");
	ck_assert_uint_eq(key_state(dl, "b.example").waiting, 0);
	child_kill(&other);
	/* One heartbeat sweeps, and the next poll takes the place. */
	clock_advance(70 * MS);
	while (stats_of(dl).places.used && !key_state(dl, "b.example").waiting)
		continue;
	clock_advance(70 * MS);
	await_waiting(dl, "b.example", 1);
	finish(dl);
}
END_TEST

TEST(member_with_many_queues_leaves_places_for_those_with_few)
{
	enum { PLACES = 640 };
	domlock *crawler = OPEN(.max_places = PLACES, .rules = "* limit=0"), *fetcher = OPEN();

	for (int i = 0; i < 2 * PLACES; i++)
		queue_for(crawler, numbered("%d.example", i));
	ck_assert_int_eq(count_keys(crawler, 0), PLACES);
	queue_for(fetcher, "feed.example");
	ck_assert_uint_eq(key_state(fetcher, "feed.example").waiting, 1);

	struct domlock_room places = stats_of(crawler).places;

	ck_assert(places.used == PLACES && places.max == PLACES);
	finish(fetcher);
	finish(crawler);
}
END_TEST

static int fill_entries(domlock *dl, domlock_permit *permits)
{
	int count = 0;

	while (domlock_acquire(dl, numbered("%d.example", count), 0, &permits[count]) == 0)
		count++;
	return count;
}

TEST(request_waits_for_an_entry_if_it_asks_to_or_was_accepted)
{
	domlock *dl = OPEN(.max_keys = 4, .rules = "blocked.org limit=0");
	domlock_permit permits[16];
	domlock_ticket ticket;

	ck_assert_int_ge(fill_entries(dl, permits), 4);
	assert_ok(domlock_submit(dl, REQUEST(SITE("brief.org"), .timeout_ns = MS, FOR_ROOM),
	                         &ticket));

	domlock_ticket asked = queue_request(dl, REQUEST(SITE("new.org"), FOR_ROOM));
	domlock_ticket accepted = queue_for(dl, "blocked.org");

	assert_ok(domlock_rules_remove(dl, "blocked.org"));
	clock_advance(20 * MS);
	ck_assert_uint_eq(next_result(dl).reason, DOMLOCK_FULL);
	assert_pending(dl, asked);
	assert_pending(dl, accepted);

	assert_ok(domlock_release(dl, permits[0]));
	assert_ok(domlock_release(dl, permits[1]));
	clock_advance(20 * MS);
	assert_ok(outcome(dl, asked, DOMLOCK_FOREVER).status);
	assert_ok(outcome(dl, accepted, DOMLOCK_FOREVER).status);
	finish(dl);
}
END_TEST

TEST(operator_joins_a_table_whose_members_are_all_taken)
{
	domlock *dl = OPEN(.max_members = 1), *other;

	take(dl, "a.example");
	assert_cause(domlock_open(NULL, NULL, &other), -ENOSPC, "another member");
	other = OPEN(.flags = DOMLOCK_OPERATOR);
	assert_ok(domlock_pause(other, SITE("new.example"), SECOND));

	struct domlock_stats stats = stats_of(dl);

	ck_assert(stats.full == 1 && stats.members.used == 1 && stats.members.max == 1);
	finish(other);
	finish(dl);
}
END_TEST
