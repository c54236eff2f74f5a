/* SPDX-License-Identifier: MIT */
/* A thread that asks for one host again and again takes short cuts, which must change nothing. */
#include "api/handle.h"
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

static void wait_briefly(int line, void *argument)
{
	const struct domlock_request *request =
		REQUEST(SITE(HOST), .timeout_ns = MS / 2, .flags = DOMLOCK_BY_TICKET);
	struct domlock_result result = {.size = sizeof(result)};
	domlock *dl = child_open("brief");
	domlock_ticket ticket;

	(void)argument;
	REQUIRE(domlock_submit(dl, request, &ticket) == 0);
	await_keepers_asleep();
	line_send(line, 0);
	line_send(line, domlock_wait(dl, ticket, DOMLOCK_FOREVER, &result));
}

TEST(short_wait_does_not_time_out_on_a_permit_that_a_run_left_free)
{
	domlock *dl = OPEN(.rules = "* limit=1");
	domlock_permit permit = take(dl, HOST);
	struct child waiter = child_start(wait_briefly, NULL);

	line_receive(waiter.line);
	child_stop(&waiter);
	assert_ok(domlock_release(dl, permit));
	make_pairs(dl, HOST);
	make_pairs(dl, HOST);
	clock_advance(MS / 2);
	child_continue(&waiter);
	ck_assert_int_eq(line_receive(waiter.line), 0);
	child_finish(&waiter);
	finish(dl);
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
	clock_advance(MS / 4 - 1);
	make_pairs(dl, HOST);
	clock_advance(1);
	ck_assert_int_eq(free_permits(dl, HOST), 0);
	for (int i = 0; i < WAITERS; i++)
		child_kill(&waiters[i]);
	make_pairs(dl, HOST);
	finish(dl);
}
END_TEST

TEST(waiter_does_not_pass_a_young_line)
{
	domlock *dl = OPEN(.rules = "* limit=1"), *last = OPEN();
	domlock_permit permit = take(dl, HOST);
	struct child first = start_waiters(HOST, 1);

	child_stop(&first);
	clock_advance(1000);

	domlock_ticket ticket = queue_for(last, HOST);

	assert_ok(domlock_release(dl, permit));
	/* New rules make its keeper try every queue. */
	assert_ok(domlock_rules_set(dl, "example.org limit=2"));
	await_keepers_asleep();
	assert_code(outcome(last, ticket, 0).status, -EINPROGRESS);
	child_kill(&first);
	assert_ok(outcome(last, ticket, DOMLOCK_FOREVER).status);
	domlock_close(last);
	finish(dl);
}
END_TEST

struct look {
	int64_t after_ns;    /* since the waiter came */
	int64_t deadline_ns; /* from then, or 0 */
	bool has_second_queue, may_doze;
};

/* Plays a waiter's keeper for one look after a run. Returns how long it would then sleep. */
static int64_t sleep_after_run(struct look look)
{
	domlock *dl = OPEN(.rules = "* limit=1"), *waiter = OPEN();
	struct server *server = &waiter->waits.server;
	domlock_permit permit = take(dl, HOST);

	queue_for(waiter, HOST);
	if (look.has_second_queue) {
		take(dl, "example.org");
		queue_for(waiter, "example.org");
	}
	await_keepers_asleep();
	wait_state_lock(&waiter->waits);
	cds_list_first_entry(&server->queues.agenda.all, struct queue, task.link)->may_doze =
		look.may_doze;
	assert_ok(domlock_release(dl, permit));
	for (int i = 0; i < 5; i++)
		make_pairs(dl, HOST);
	clock_advance(look.after_ns);

	int64_t now = table_now(waiter->waits.table);

	queues_take_rings(&server->queues, now, look.deadline_ns ? now + look.deadline_ns : NEVER);

	int64_t span_ns = later(serve_next_time(server) - now, 0);

	wait_state_unlock(&waiter->waits);
	domlock_close(waiter);
	finish(dl);
	return span_ns;
}

#define SLEEP_AFTER_RUN(...) sleep_after_run((struct look){__VA_ARGS__})

TEST(keeper_leaves_a_run_alone_only_while_that_costs_its_waiter_nothing)
{
	ck_assert_int_eq(SLEEP_AFTER_RUN(.after_ns = MS / 10), MS / 5);
	ck_assert_int_eq(SLEEP_AFTER_RUN(.after_ns = MS - 1), 1);
	ck_assert_int_eq(SLEEP_AFTER_RUN(.after_ns = MS), 0);
	ck_assert_int_eq(SLEEP_AFTER_RUN(.deadline_ns = SECOND), MS / 5);
	ck_assert_int_eq(SLEEP_AFTER_RUN(.deadline_ns = MS / 2), 0);
	ck_assert_int_eq(SLEEP_AFTER_RUN(.has_second_queue = true), 0);
	ck_assert_int_eq(SLEEP_AFTER_RUN(.may_doze = true), 0);
}
END_TEST
