/* SPDX-License-Identifier: MIT */
/* Who is granted a key next: turns among members, and priorities (G6). */
#include "core/fixture.h"

#include <poll.h>
#include <sched.h>

#define HOST "substack.com" /* limit 1 */

#define LOW DOMLOCK_PRIORITY_LOW
#define NORMAL DOMLOCK_PRIORITY_NORMAL
#define HIGH DOMLOCK_PRIORITY_HIGH

enum { MEMBERS = 3 };

static domlock *members[MEMBERS], *holder;
static domlock_permit held;

/* The first member holds the permit. */
static void begin(enum domlock_priority default_of_last)
{
	for (int i = 0; i < MEMBERS; i++)
		members[i] = OPEN(.priority = i == MEMBERS - 1 ? default_of_last : 0);
	held = take(holder = members[0], HOST);
}

static void end(void)
{
	for (int i = 0; i < MEMBERS; i++)
		finish(members[i]);
}

/* Submits requests that are known by a letter. */
static void queue(int member, char letter, enum domlock_priority priority, int count)
{
	domlock_ticket ticket;

	for (int i = 0; i < count; i++) {
		clock_advance(1);
		assert_ok(
			domlock_submit(members[member],
		                       REQUEST(SITE(HOST), .timeout_ns = DOMLOCK_FOREVER,
		                               .user_data = (uint64_t)letter, .priority = priority),
		                       &ticket));
	}
}

static int has_silent_place(const struct domlock_key_info *key, void *context)
{
	(void)context;
	for (size_t i = 0; i < key->place_count; i++)
		if (key->places[i]->is_silent)
			return true;
	return false;
}

/* A leap of the clock makes every keeper look stopped until it has run again. */
static void time_pass(int64_t span_ns)
{
	clock_advance(span_ns);
	while (domlock_list_keys(members[0], SITE(HOST), 0, has_silent_place, NULL))
		sched_yield();
}

static char hand_over(void)
{
	struct pollfd fds[MEMBERS];
	int winner = 0;

	for (int i = 0; i < MEMBERS; i++)
		fds[i] = (struct pollfd){domlock_fd(members[i]), POLLIN, 0};
	assert_ok(domlock_release(holder, held));
	assert_code(poll(fds, MEMBERS, -1), 1);
	while (!fds[winner].revents)
		winner++;

	struct domlock_result result = next_result(holder = members[winner]);

	assert_ok(result.status);
	held = result.permit;
	return (char)result.user_data;
}

/* The letters of the next grants, each after a hold of this length. */
static void assert_grants(int64_t hold_ns, const char *expected)
{
	char found[64] = {0};

	for (size_t i = 0; expected[i]; i++) {
		time_pass(hold_ns);
		found[i] = hand_over();
	}
	ck_assert_str_eq(found, expected);
}

TEST(one_request_waits_one_turn_behind_another_members_300)
{
	begin(0);
	queue(1, 'b', 0, 300);
	assert_grants(MS, "bbb");
	queue(2, 'f', 0, 1);
	assert_grants(MS, "bfbb");
	end();
}
END_TEST

TEST(members_take_turns_whatever_the_lengths_of_their_queues)
{
	begin(0);
	queue(0, 'a', 0, 300);
	queue(1, 'b', 0, 3);
	queue(2, 'c', 0, 30);
	assert_grants(MS, "abcabcabcacac");
	/* The moment that newcomers are allowed is not for those who have just had a turn. */
	assert_grants(10 * MICROSECOND, "acacacac");
	end();
}
END_TEST

TEST(member_that_asks_again_just_after_its_release_keeps_its_turn)
{
	begin(0);
	queue(1, 'a', 0, 1);
	queue(2, 'b', 0, 300);
	for (int i = 0; i < 3; i++) {
		assert_grants(20 * MS, "ab");
		time_pass(5 * MS);
		queue(1, 'a', 0, 1);
	}
	/* But it gets no turn twice, however soon it asks. */
	assert_grants(MICROSECOND, "a");
	queue(1, 'a', 0, 1);
	assert_grants(MICROSECOND, "ba");
	end();
}
END_TEST

TEST(higher_priority_goes_first_among_members)
{
	begin(0);
	queue(0, 'l', LOW, 1);
	queue(1, 'n', NORMAL, 2);
	queue(2, 'h', HIGH, 2);
	assert_grants(MS, "hhnnl");
	end();
}
END_TEST

TEST(within_a_member_waiters_go_by_priority_and_then_by_arrival)
{
	begin(0);
	for (const char *letter = "abcdefghi"; *letter; letter++)
		queue(1, *letter, LOW + (*letter - 'a') % 3, 1);
	assert_grants(MS, "cfibehadg");
	end();
}
END_TEST

TEST(request_has_its_members_priority_unless_it_names_one)
{
	begin(HIGH);
	queue(2, 'l', LOW, 1);
	queue(1, 'n', 0, 1);
	queue(2, 'h', 0, 1);
	assert_grants(MS, "hnl");
	end();
}
END_TEST

TEST(low_priority_is_passed_for_under_ten_seconds)
{
	begin(0);
	queue(1, 'l', LOW, 2);
	queue(2, 'h', HIGH, 100);
	assert_grants(1100 * MS, "hhhhhhlhhhhhhl");
	end();
}
END_TEST

TEST(low_priority_is_passed_for_under_ten_seconds_in_its_own_member)
{
	begin(0);
	queue(1, 'l', LOW, 2);
	queue(1, 'h', HIGH, 100);
	assert_grants(1100 * MS, "hhhhhhlhhhhhhl");
	end();
}
END_TEST

TEST(turn_that_its_own_member_uses_does_not_keep_a_low_request_ten_seconds)
{
	begin(0);
	queue(1, 'l', LOW, 1);
	queue(2, 'h', HIGH, 100);
	assert_grants(700 * MS, "hhhh");
	queue(1, 'n', NORMAL, 1);
	assert_grants(350 * MS, "hhhhhhhhhnhhhhhhhhhl"); /* 9.8 s in all */
	end();
}
END_TEST

TEST(old_backlog_holds_up_a_high_request_for_one_grant)
{
	begin(0);
	queue(1, 'b', 0, 300);
	time_pass(60 * SECOND);
	queue(1, 'h', HIGH, 2);
	assert_grants(MS, "bhhb");
	end();
}
END_TEST

TEST(member_with_waiters_of_two_priorities_gets_one_turn)
{
	begin(0);
	queue(1, 'l', LOW, 1);
	queue(1, 'n', NORMAL, 1);
	time_pass(60 * SECOND);
	queue(2, 'o', NORMAL, 1);
	assert_grants(MS, "nol");
	end();
}
END_TEST

TEST(grant_that_passes_the_turn_to_another_priority_serves_that_too)
{
	domlock *dl = OPEN(.rules = "* limit=2");

	assert_ok(domlock_pause(dl, SITE(HOST), DAY));

	domlock_ticket low = queue_request(dl, REQUEST(SITE(HOST), .priority = LOW));
	domlock_ticket normal = queue_for(dl, HOST);

	/* This one is next, until the first grant sets its lane back. */
	queue_for(dl, HOST);
	clock_advance(4 * SECOND);
	/* Past its heartbeat, which would make up for a missing try. */
	while (domlock_list_keys(dl, SITE(HOST), 0, has_silent_place, NULL))
		sched_yield();
	await_keepers_asleep();
	assert_ok(domlock_resume(dl, SITE(HOST)));
	assert_ok(outcome(dl, low, DOMLOCK_FOREVER).status);
	assert_ok(outcome(dl, normal, DOMLOCK_FOREVER).status);
	finish(dl);
}
END_TEST

static void wait_at_low_priority(int line, void *argument)
{
	const struct domlock_options options = {.size = sizeof(options), .priority = LOW};
	domlock_ticket ticket;
	domlock *dl;

	(void)argument;
	REQUIRE(domlock_open(NULL, &options, &dl) == 0);
	REQUIRE(domlock_submit(dl, REQUEST(SITE(HOST), .timeout_ns = DOMLOCK_FOREVER), &ticket) ==
	        0);
	line_send(line, 0);
	line_receive(line);
}

TEST(try_passes_a_recent_waiter_only_of_a_lower_priority)
{
	begin(LOW);

	struct child waiter = child_start(wait_at_low_priority, NULL);

	line_receive(waiter.line);
	child_stop(&waiter);
	assert_ok(domlock_release(holder, held));
	clock_advance(MS);
	ck_assert_int_eq(free_permits(members[1], HOST), 1);
	ck_assert_int_eq(free_permits(members[2], HOST), 0);
	ck_assert_uint_eq(peek(members[1], HOST).reason, DOMLOCK_READY);
	ck_assert_uint_eq(peek(members[2], HOST).reason, DOMLOCK_BUSY);
	assert_code(ask(members[1], REQUEST(SITE(HOST), .priority = LOW)).status, -EAGAIN);
	child_kill(&waiter);
	end();
}
END_TEST

static int copy_wait(const struct domlock_key_info *key, void *out)
{
	*(int64_t *)out = key->places[0]->waited_ns;
	return 0;
}

TEST(turn_leaves_the_next_waiter_its_age)
{
	domlock *dl = OPEN(.rules = HOST " limit=1");
	domlock_permit permit = take(dl, HOST);
	struct child waiters = start_waiters(HOST, 2);
	int64_t waited_ns;

	clock_advance(20 * MS);
	assert_ok(domlock_release(dl, permit));
	await_waiting(dl, HOST, 1);
	child_stop(&waiters);
	assert_ok(domlock_list_keys(dl, SITE(HOST), 0, copy_wait, &waited_ns));
	ck_assert_int_eq(waited_ns, 20 * MS);
	/* So a newcomer may not pass it, although its member's turn has only just begun. */
	assert_ok(domlock_revoke(dl, SITE(HOST), NULL));
	ck_assert_int_eq(free_permits(dl, HOST), 0);
	child_kill(&waiters);
	finish(dl);
}
END_TEST

TEST(next_in_line_takes_over_the_timer_of_an_interval)
{
	begin(0);
	assert_ok(domlock_rules_set(holder, HOST " interval=10ms"));
	queue(1, 'a', 0, 3);
	queue(2, 'b', 0, 3);
	assert_grants(10 * MS, "a");
	for (const char *letter = "babab"; *letter; letter++) {
		int next = *letter == 'a' ? 1 : 2;

		assert_ok(domlock_release(holder, held));
		await_keepers_asleep();
		clock_advance(10 * MS);
		held = next_result(holder = members[next]).permit;
	}
	end();
}
END_TEST

TEST(resumed_waiters_rest_in_the_line_of_their_busy_group)
{
	domlock *dl = OPEN(.rules = "* limit=1");
	domlock_ticket tickets[3];

	assert_ok(domlock_pause(dl, SITE("a.example"), SECOND));
	assert_ok(domlock_rules_set(dl, "*.example group=g limit=1"));

	domlock_permit permit = take(dl, "b.example");
	domlock_ticket served = queue_for(dl, "b.example");

	for (int i = 0; i < 3; i++) {
		tickets[i] = queue_for(dl, "a.example");
		clock_advance(MS);
	}

	struct child stopped = start_waiters("a.example", 1);

	child_stop(&stopped);
	/* A turn puts the group's queue behind all four. */
	queue_for(dl, "b.example");
	clock_advance(MS);
	assert_ok(domlock_release(dl, permit));
	permit = outcome(dl, served, DOMLOCK_FOREVER).permit;
	await_keepers_asleep();
	assert_ok(domlock_resume(dl, SITE("a.example")));
	await_keepers_asleep();
	child_kill(&stopped);
	for (int i = 0; i < 3; i++) {
		assert_ok(domlock_release(dl, permit));
		permit = outcome(dl, tickets[i], DOMLOCK_FOREVER).permit;
	}
	finish(dl);
}
END_TEST

TEST(unknown_priority_is_refused)
{
	const struct domlock_options options = {.size = sizeof(options), .priority = HIGH + 1};
	domlock *dl;

	assert_cause(domlock_open(NULL, &options, &dl), -EINVAL, "priority");
	dl = OPEN();
	assert_cause(ask(dl, REQUEST(SITE(HOST), .priority = HIGH + 1)).status, -EINVAL,
	             "priority");
	finish(dl);
}
END_TEST
