/* SPDX-License-Identifier: MIT */
/* Order, wakes, timeouts and cancelling. The clock stands still, so no timer can stand in for a
 * wake. */
#include "core/fixture.h"

#include <dirent.h>
#include <pthread.h>
#include <signal.h>

#define HOST "substack.com" /* limit 1 */

TEST(release_wakes_a_waiter_in_another_process)
{
	domlock *dl = OPEN();
	struct child holder = start_holder(HOST);
	domlock_ticket waiter = queue_for(dl, HOST);

	await_keepers_asleep();
	line_send(holder.line, 0);
	assert_ok(outcome(dl, waiter, DOMLOCK_FOREVER).status);
	child_finish(&holder);
	finish(dl);
}
END_TEST

TEST(release_alone_wakes_the_waiter)
{
	domlock *dl = OPEN(), *other = OPEN();

	/* The first round's keeper is surely asleep. Later ones race the release. */
	for (int i = 0; i < 50; i++) {
		domlock_permit permit = take(dl, HOST);
		domlock_ticket waiter = queue_for(other, HOST);

		if (i == 0)
			await_keepers_asleep();
		assert_ok(domlock_release(dl, permit));
		assert_ok(domlock_release(other, outcome(other, waiter, DOMLOCK_FOREVER).permit));
	}
	finish(other);
	finish(dl);
}
END_TEST

TEST(death_wakes_the_waiters_of_every_member)
{
	domlock *members[4];
	domlock_ticket waiters[4];

	finish(OPEN());

	struct child holder = start_holder(HOST);

	for (int i = 0; i < 4; i++) {
		members[i] = OPEN();
		waiters[i] = queue_for(members[i], HOST);
		clock_advance(2 * MS);
	}
	await_keepers_asleep();
	child_kill(&holder);
	for (int i = 0; i < 4; i++) {
		struct domlock_result grant = outcome(members[i], waiters[i], DOMLOCK_FOREVER);

		ck_assert_uint_eq(grant.previous, i ? DOMLOCK_RELEASED : DOMLOCK_DIED);
		assert_ok(domlock_release(members[i], grant.permit));
		finish(members[i]);
	}
}
END_TEST

TEST(waiters_go_in_order_of_arrival_across_members)
{
	enum { MEMBERS = 20, WAITERS = 60 };
	domlock *dl = OPEN(), *members[MEMBERS];
	domlock_permit permit = take(dl, HOST);
	domlock_ticket waiters[WAITERS];

	for (int i = 0; i < MEMBERS; i++)
		members[i] = OPEN();
	for (int i = 0; i < WAITERS; i++) {
		waiters[i] = queue_for(members[i * 7 % MEMBERS], HOST);
		clock_advance(1000);
	}
	clock_advance(MS);
	ck_assert_uint_eq(key_state(dl, HOST).waiting, WAITERS);
	assert_ok(domlock_release(dl, permit));

	for (int i = 0; i < WAITERS; i++) {
		domlock *member = members[i * 7 % MEMBERS];

		assert_code(domlock_acquire(dl, HOST, 0, &permit), -EAGAIN);
		permit = outcome(member, waiters[i], DOMLOCK_FOREVER).permit;
		clock_advance(1000);
		assert_ok(domlock_release(member, permit));
	}
	for (int i = 0; i < MEMBERS; i++)
		domlock_close(members[i]);
	finish(dl);
}
END_TEST

TEST(newcomer_overtakes_for_a_millisecond_and_no_longer)
{
	domlock *dl = OPEN();
	domlock_permit permit = take(dl, HOST);
	struct child waiter = start_waiters(HOST, 1);

	child_stop(&waiter);
	assert_ok(domlock_release(dl, permit));
	clock_advance(MS - 1);
	ck_assert_int_eq(free_permits(dl, HOST), 1);
	clock_advance(1);
	ck_assert_int_eq(free_permits(dl, HOST), 0);
	ck_assert_uint_eq(peek(dl, HOST).reason, DOMLOCK_BUSY);
	child_kill(&waiter);
	ck_assert_int_eq(free_permits(dl, HOST), 1);
	finish(dl);
}
END_TEST

TEST(stopped_waiters_together_delay_the_line_under_100_ms)
{
	domlock *dl = OPEN();
	domlock_permit permit = take(dl, HOST);
	struct child stopped[5];

	for (int i = 0; i < 5; i++) {
		stopped[i] = start_waiters(HOST, 300);
		child_stop(&stopped[i]);
	}
	clock_advance(MS);

	domlock_ticket last = queue_for(dl, HOST);

	assert_ok(domlock_release(dl, permit));
	clock_advance(98 * MS);
	assert_ok(domlock_release(dl, outcome(dl, last, DOMLOCK_FOREVER).permit));

	child_continue(&stopped[3]);
	await_waiting(dl, HOST, 1499);
	for (int i = 0; i < 5; i++)
		child_kill(&stopped[i]);
	finish(dl);
}
END_TEST

TEST(killed_waiter_does_not_strand_the_line)
{
	domlock *dl = OPEN();
	domlock_permit permit = take(dl, HOST);
	struct child first = start_waiters(HOST, 100);

	child_stop(&first);
	clock_advance(2 * MS);
	assert_ok(domlock_release(dl, permit));

	domlock_ticket second = queue_for(dl, HOST);

	assert_code(outcome(dl, second, 0).status, -EINPROGRESS);
	child_kill(&first);
	assert_ok(outcome(dl, second, DOMLOCK_FOREVER).status);
	finish(dl);
}
END_TEST

TEST(ring_that_went_to_a_waiter_who_then_died_is_made_up_within_100_ms)
{
	domlock *dl = OPEN();
	domlock_permit permit = take(dl, HOST);
	struct child first = start_waiters(HOST, 1);

	child_stop(&first);
	clock_advance(2 * MS);

	domlock_ticket second = queue_for(dl, HOST);

	assert_ok(domlock_release(dl, permit));
	child_kill(&first);
	clock_advance(70 * MS);
	assert_ok(outcome(dl, second, DOMLOCK_FOREVER).status);
	finish(dl);
}
END_TEST

TEST(timeout_says_why_and_leaves_the_line)
{
	static const int64_t timeouts[] = {3 * MS, INT64_MAX, MS, 2 * MS};
	domlock *dl = OPEN();
	domlock_ticket ticket;

	assert_ok(domlock_pause(dl, SITE(HOST), SECOND));
	for (uint64_t i = 0; i < 4; i++)
		assert_ok(domlock_submit(
			dl, REQUEST(SITE(HOST), .timeout_ns = timeouts[i], .user_data = i),
			&ticket));
	for (int64_t waited = MS; waited <= 3 * MS; waited += MS) {
		ck_assert(!is_readable(dl));
		clock_advance(MS);

		struct domlock_result result = next_result(dl);

		assert_code(result.status, -ETIMEDOUT);
		ck_assert(timeouts[result.user_data] == waited && result.waited_ns == waited);
		ck_assert(result.reason == DOMLOCK_PAUSED && result.retry_ns == SECOND - waited);
	}
	ck_assert_uint_eq(key_state(dl, HOST).waiting, 1);
	ck_assert_uint_eq(stats_of(dl).timeouts, 3);
	finish(dl);
}
END_TEST

TEST(cancel_before_the_wait_is_not_lost)
{
	domlock *dl = OPEN();

	take(dl, HOST);

	domlock_ticket ticket = queue_for(dl, HOST);

	assert_ok(domlock_cancel(dl, ticket));
	assert_code(outcome(dl, ticket, DOMLOCK_FOREVER).status, -ECANCELED);
	assert_code(domlock_cancel(dl, ticket), -ENOENT);
	ck_assert_uint_eq(stats_of(dl).places.used, 0);
	finish(dl);
}
END_TEST

TEST(cancel_after_the_grant_gives_the_permit_and_its_news_back)
{
	domlock *dl = OPEN();
	struct child holder = start_holder(HOST);

	child_kill(&holder);

	domlock_ticket ticket = queue_for(dl, HOST);

	assert_ok(domlock_cancel(dl, ticket));

	struct domlock_result result = outcome(dl, ticket, 0);

	ck_assert(result.status == -ECANCELED && result.permit == 0);
	ck_assert_uint_eq(ask(dl, REQUEST(SITE(HOST))).previous, DOMLOCK_DIED);
	finish(dl);
}
END_TEST

TEST(cancel_racing_the_grant_loses_no_permit)
{
	domlock *dl = OPEN(), *other = OPEN();

	for (int i = 0; i < 2000; i++) {
		domlock_permit permit = take(other, HOST);
		domlock_ticket ticket = queue_for(dl, HOST);

		assert_ok(domlock_release(other, permit));
		for (int spin = 0; spin < i % 50; spin++)
			peek(dl, HOST);
		assert_ok(domlock_cancel(dl, ticket));
		assert_code(outcome(dl, ticket, 0).status, -ECANCELED);
	}
	finish(other);
	finish(dl);
}
END_TEST

struct blocked {
	domlock *dl;
	pthread_t thread;
	int status;
};

static void *block(void *argument)
{
	struct blocked *blocked = argument;
	domlock_permit permit;

	blocked->status = domlock_acquire(blocked->dl, HOST, DOMLOCK_FOREVER, &permit);
	return NULL;
}

static void ignore(int number)
{
	(void)number;
}

TEST(only_shutdown_ends_a_blocked_thread)
{
	domlock *dl = OPEN();
	domlock_permit permit = take(dl, HOST), other;
	struct blocked threads[3];

	sigaction(SIGUSR1, &(struct sigaction){.sa_handler = ignore}, NULL);
	for (int i = 0; i < 3; i++) {
		threads[i] = (struct blocked){.dl = dl};
		assert_ok(pthread_create(&threads[i].thread, NULL, block, &threads[i]));
	}
	await_waiting(dl, HOST, 3);
	pthread_kill(threads[0].thread, SIGUSR1);
	pthread_cancel(threads[1].thread);
	assert_ok(domlock_shutdown(dl));
	for (int i = 0; i < 3; i++) {
		pthread_join(threads[i].thread, NULL);
		assert_code(threads[i].status, -ECANCELED);
	}
	assert_code(domlock_acquire(dl, "example.com", DOMLOCK_FOREVER, &other), -ECANCELED);
	assert_ok(domlock_release(dl, permit));
	finish(dl);
}
END_TEST

static int count_files(const char *path)
{
	DIR *directory = opendir(path);
	int count = 0;

	while (directory && readdir(directory))
		count++;
	ck_assert(directory && closedir(directory) == 0);
	return count;
}

TEST(ten_thousand_requests_need_no_thread_or_descriptor)
{
	static bool is_answered[10000];
	domlock *dl = OPEN(.max_keys = 10000, .rules = "* limit=0");
	domlock_ticket ticket;

	ck_assert(!is_readable(dl));

	int before = count_files("/proc/self/fd") + count_files("/proc/self/task");

	for (int i = 0; i < 10000; i++) {
		const char *site = numbered("site%d.example", i);

		assert_ok(domlock_submit(
			dl, REQUEST(SITE(site), .timeout_ns = DOMLOCK_FOREVER, .user_data = i),
			&ticket));
	}
	ck_assert_int_eq(count_files("/proc/self/fd") + count_files("/proc/self/task"), before);
	ck_assert(!is_readable(dl));
	assert_ok(domlock_rules_set(dl, "* limit=1"));
	for (int i = 0; i < 10000; i++) {
		struct domlock_result result = next_result(dl);

		assert_code(is_answered[result.user_data], false);
		is_answered[result.user_data] = true;
		assert_ok(domlock_release(dl, result.permit));
	}
	ck_assert(!is_readable(dl));
	finish(dl);
}
END_TEST

TEST(batch_waits_for_whichever_comes_first)
{
	const struct domlock_target batch[] = {*SITE("a.example"), *SITE("b.example"),
	                                       *SITE("www.b.example"), *SITE("http://")};
	struct domlock_request request = {.size = sizeof(request),
	                                  .targets = batch,
	                                  .count = 4,
	                                  .timeout_ns = DOMLOCK_FOREVER};
	domlock *dl = OPEN(.rules = "* limit=1");
	domlock_permit a = take(dl, "a.example"), b = take(dl, "b.example");
	domlock_ticket ticket;

	assert_cause(domlock_submit(dl, &request, &ticket), -EINVAL, "target 3");
	request.count = 3;
	assert_ok(domlock_submit(dl, &request, &ticket));
	assert_ok(domlock_release(dl, b));

	struct domlock_result result = next_result(dl);

	ck_assert(result.status == 0 && result.ticket == ticket && result.index == 1);
	assert_ok(domlock_release(dl, a));
	ck_assert(stats_of(dl).places.used == 0 && stats_of(dl).leases.used == 1);
	finish(dl);
}
END_TEST

TEST(batch_favours_no_position)
{
	static const char *const sites[] = {"x.example", "x.example", "x.example",
	                                    "a.example", "b.example", "c.example"};
	struct domlock_target batch[6];
	const struct domlock_request request = {
		.size = sizeof(request), .targets = batch, .count = 6};
	domlock *dl = OPEN(.rules = "x.example limit=0");
	int wins[6] = {0};

	for (int i = 0; i < 6; i++)
		batch[i] = *SITE(sites[i]);
	for (int i = 0; i < 6000; i++) {
		struct domlock_result result = ask(dl, &request);

		wins[result.index]++;
		assert_ok(domlock_release(dl, result.permit));
		clock_advance(1);
	}
	/* 2,000 each is expected, with a deviation of 37. */
	for (int i = 3; i < 6; i++)
		ck_assert_int_gt(wins[i], 1700);
	finish(dl);
}
END_TEST
