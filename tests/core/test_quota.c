/* SPDX-License-Identifier: MIT */
/* Quotas (G12), on a clock that the test moves. */
#include "api/handle.h"
#include "table/index.h"

#include "core/fixture.h"

#include <stdlib.h>

#define HOST "example.com"
#define DAY (86400 * SECOND)

static struct domlock_result spend(domlock *dl, uint64_t cost)
{
	struct domlock_result result = ask(dl, REQUEST(SITE(HOST), .cost = cost));

	if (result.permit)
		assert_ok(domlock_release(dl, result.permit));
	return result;
}

static uint64_t used(domlock *dl, int window)
{
	return key_state(dl, HOST).rate[window].used;
}

enum { LOG_MOST = 20000 };

struct log {
	int64_t times[LOG_MOST];
	uint64_t costs[LOG_MOST];
	size_t count;
};

/* The most that any span of this length holds, counting both its ends. */
static uint64_t busiest(const struct log *log, int64_t span_ns)
{
	uint64_t sum = 0, most = 0;

	for (size_t first = 0, last = 0; last < log->count; last++) {
		for (sum += log->costs[last]; log->times[last] - log->times[first] > span_ns;
		     first++)
			sum -= log->costs[first];
		most = sum > most ? sum : most;
	}
	return most;
}

TEST(no_span_of_any_window_holds_more_than_its_count)
{
	domlock *dl = OPEN(.rules = "* rate=500/1h,20/12s,7/700ms");
	static struct log log;
	unsigned seed = 1;

	for (int64_t now = 0, step; log.count < LOG_MOST; clock_advance(step), now += step) {
		uint64_t cost = 1 + (unsigned)rand_r(&seed) % 3;
		struct domlock_result result = spend(dl, cost);

		if (result.status == 0) {
			log.times[log.count] = now;
			log.costs[log.count++] = cost;
		}
		/* Bursts, lulls, and returns at the very moment that was promised. */
		step = rand_r(&seed) % 50 ? result.retry_ns : rand_r(&seed) % 20000 * MS;
	}
	ck_assert_uint_eq(busiest(&log, 700 * MS), 7);
	ck_assert_uint_eq(busiest(&log, 12 * SECOND), 20);
	ck_assert_uint_eq(busiest(&log, 3600 * SECOND), 500);
	finish(dl);
}
END_TEST

TEST(greedy_caller_gets_nine_tenths)
{
	static const int counts[] = {1, 20, 1000};
	enum { WINDOWS = 50 };

	for (size_t i = 0; i < sizeof(counts) / sizeof(*counts); i++) {
		domlock *dl = OPEN();
		int64_t grants = 0;

		assert_ok(domlock_rules_set(dl, numbered("* rate=%d/1m", counts[i])));
		for (int64_t now = 0; now < 60 * SECOND * WINDOWS;) {
			struct domlock_result result = spend(dl, 1);

			grants += result.status == 0;
			clock_advance(result.retry_ns);
			now += result.retry_ns;
		}
		ck_assert_int_ge(grants * 100, 92 * (int64_t)counts[i] * WINDOWS);
		finish(dl);
	}
}
END_TEST

TEST(refusal_names_the_window_and_the_moment_when_enough_is_free)
{
	domlock *dl = OPEN(.rules = "* rate=6/12s,8/1d");

	for (int i = 0; i < 3; i++, clock_advance(2 * SECOND))
		assert_ok(spend(dl, 2).status);

	struct domlock_result cheap = spend(dl, 1), dear = spend(dl, 3);

	ck_assert(cheap.reason == DOMLOCK_RESTING && cheap.window_ns == 12 * SECOND);
	ck_assert(cheap.retry_ns > 6 * SECOND && cheap.retry_ns <= 7 * SECOND);
	ck_assert(dear.window_ns == DAY && dear.retry_ns > DAY - 6 * SECOND);
	ck_assert_int_eq(key_state(dl, HOST).rest_left_ns, cheap.retry_ns);
	clock_advance(cheap.retry_ns - 1);
	assert_refused(dl, DOMLOCK_RESTING, 1);
	clock_advance(1);
	assert_ok(spend(dl, 2).status);
	ck_assert(used(dl, 0) == 6 && used(dl, 1) == 8);
	finish(dl);
}
END_TEST

TEST(refused_request_uses_none_of_it)
{
	domlock *dl = OPEN(.rules = "* limit=1 rate=9/1s,10/1h");
	domlock_permit permit = take(dl, HOST);

	ck_assert(spend(dl, 1).reason == DOMLOCK_BUSY && spend(dl, 1).window_ns == 0);
	assert_ok(domlock_release(dl, permit));
	assert_ok(spend(dl, 8).status);
	clock_advance(2 * SECOND);
	ck_assert_int_eq(spend(dl, 2).window_ns, 3600 * SECOND);
	ck_assert(used(dl, 0) == 0 && used(dl, 1) == 9);
	finish(dl);
}
END_TEST

TEST(counts_reach_a_billion_in_the_same_room)
{
	domlock *dl = OPEN(.rules = "* rate=1000000000/1s");

	/* Far enough for the running sum to wrap several times. */
	for (int i = 0; i < 60; i++, clock_advance(1084 * MS)) {
		assert_ok(spend(dl, DOMLOCK_COST_MAX - 1).status);
		assert_code(spend(dl, 2).status, -EAGAIN);
		assert_ok(spend(dl, 1).status);
		assert_code(spend(dl, 1).status, -EAGAIN);
	}
	ck_assert_uint_eq(key_state(dl, HOST).entries, 4);
	finish(dl);
}
END_TEST

TEST(mark_so_old_that_its_stamp_recurs_lets_nothing_through)
{
	domlock *dl = OPEN(.rules = "* rate=100/12ms");
	int grants = 0;

	assert_ok(spend(dl, 1).status);
	clock_advance(MS << 27);
	for (int ms = 0; ms < 12; ms++, clock_advance(MS))
		for (int i = 0; i < (ms ? 100 : 90) && (ms == 0 || ms > 4); i++)
			grants += spend(dl, 1).status == 0;
	ck_assert(grants >= 99 && grants <= 100);
	finish(dl);
}
END_TEST

TEST(cost_that_can_never_fit_is_an_error_and_changes_nothing)
{
	domlock *dl = OPEN(.rules = "* rate=20/12s,5000/1d");
	domlock_ticket ticket;

	assert_cause(spend(dl, 21).status, -EINVAL,
	             "21 never fits the quota of example.com, which is 20/12s");
	assert_cause(spend(dl, DOMLOCK_COST_MAX + 1).status, -EINVAL, "at most 1000000000");
	assert_code(domlock_submit(dl,
	                           REQUEST(SITE(HOST), .cost = 21, .timeout_ns = DOMLOCK_FOREVER),
	                           &ticket),
	            -EINVAL);
	ck_assert_int_eq(count_keys(dl, DOMLOCK_IDLE_TOO), 0);
	/* A waiter hears it too, and does not block the line for good. */
	assert_ok(spend(dl, 20).status);
	ticket = queue_request(dl, REQUEST(SITE(HOST), .cost = 15));
	assert_ok(domlock_rules_set(dl, "* rate=10/12s"));
	assert_cause(outcome(dl, ticket, DOMLOCK_FOREVER).status, -EINVAL, "which is 10/12s");
	finish(dl);
}
END_TEST

TEST(charge_adds_to_every_window_and_may_overdraw)
{
	domlock *dl = OPEN(.rules = "* rate=10/1m,100/1h");

	assert_ok(spend(dl, 2).status);
	assert_ok(domlock_charge(dl, REQUEST(SITE(HOST)), 0));
	assert_ok(domlock_charge(dl, REQUEST(SITE(HOST)), 30));
	ck_assert(used(dl, 0) == 32 && used(dl, 1) == 32);
	clock_advance(spend(dl, 1).retry_ns);
	assert_ok(spend(dl, 10).status);
	ck_assert_uint_eq(used(dl, 1), 42);
	for (int i = 0; i < 40; i++) {
		assert_ok(domlock_charge(dl, REQUEST(SITE(HOST)), DOMLOCK_COST_MAX));
		assert_code(spend(dl, 1).status, -EAGAIN);
	}
	assert_cause(domlock_charge(dl, ANY_OF("ab"), 1), -EINVAL, "charge that one");
	assert_code(domlock_charge(dl, REQUEST(SITE(HOST)), DOMLOCK_COST_MAX + 1), -EINVAL);
	finish(dl);
}
END_TEST

TEST(keys_of_one_group_share_its_quota_and_pay_once)
{
	domlock *dl = OPEN(.rules = "raw:a group=g rate=10/1h\nraw:b group=g");

	assert_ok(domlock_release(dl, granted(dl, ALL_OF("ab", .cost = 3))));
	assert_ok(domlock_charge(dl, ALL_OF("ab"), 4));
	ck_assert_uint_eq(state_of(dl, RAW("b")).rate[0].used, 7);
	assert_code(ask(dl, ALL_OF("b", .cost = 4)).status, -EAGAIN);
	finish(dl);
}
END_TEST

TEST(cheap_requests_do_not_starve_a_dear_one)
{
	domlock *cheap = OPEN(.rules = "* limit=9 rate=10/12s"), *dear = OPEN();

	for (int i = 0; i < 10; i++, clock_advance(SECOND))
		assert_ok(spend(cheap, 1).status);

	domlock_ticket ticket = queue_request(dear, REQUEST(SITE(HOST), .cost = 10));

	/* In steps so short that its keeper never looks stopped. */
	while (used(cheap, 0)) {
		clock_advance(20 * MS);
		assert_ok(domlock_rules_set(cheap, "raw:wake limit=1"));
		await_keepers_asleep();
		assert_code(spend(cheap, 1).status, -EAGAIN);
		if (key_state(cheap, HOST).holder_count)
			break;
	}
	assert_ok(outcome(dear, ticket, DOMLOCK_FOREVER).status);
	finish(cheap);
	finish(dear);
}
END_TEST

TEST(what_was_used_survives_a_death_recycling_and_a_new_count)
{
	domlock *dl = OPEN(.rules = HOST " rate=10/1h", .max_keys = 8);
	struct child holder = start_holder_of(REQUEST(SITE(HOST), .cost = 6));

	child_kill(&holder);
	assert_ok(domlock_sweep(dl, NULL));
	clock_advance(3599 * SECOND);
	for (int i = 0; i < 500; i++)
		assert_ok(domlock_release(dl, take(dl, numbered("%d.example", i))));
	ck_assert_uint_gt(stats_of(dl).recycled, 400);
	ck_assert(used(dl, 0) == 6 && count_keys(dl, 0) == 1);
	assert_ok(domlock_rules_set(dl, HOST " rate=5/1h"));
	assert_code(spend(dl, 1).status, -EAGAIN);
	assert_ok(domlock_rules_set(dl, HOST " rate=none"));
	for (int i = 0; i < 500; i++)
		assert_ok(domlock_release(dl, take(dl, numbered("%d.example", i))));
	assert_ok(domlock_rules_set(dl, HOST " rate=2/1s,8/1h"));
	assert_ok(spend(dl, 2).status);
	ck_assert_uint_eq(used(dl, 1), 8);
	finish(dl);
}
END_TEST

TEST(spent_quotas_give_their_room_back)
{
	domlock *dl = OPEN(.rules = "* rate=1/1s,2/2s,3/3s", .max_keys = 8);
	domlock_permit permit;

	for (int i = 0; i < 200; i++, clock_advance(4 * SECOND))
		assert_ok(domlock_release(dl, take(dl, numbered("%d.example", i))));
	take(dl, "a.example");
	take(dl, "b.example");
	assert_cause(domlock_acquire(dl, "c.example", 0, &permit), -ENOSPC, "max_keys");
	finish(dl);
}
END_TEST

TEST(damaged_birth_is_loud)
{
	domlock *dl = OPEN(.rules = "* rate=100/1s");
	struct entry_ref ref;
	struct name name;

	assert_ok(spend(dl, 1).status);
	name_make(&dl->limiter.table, DOMLOCK_SITE, HOST, strlen(HOST), &name);
	ck_assert(index_find(&dl->limiter.table.keys, &name, &ref));
	ref.entry->identity ^= UINT64_C(1) << 60;
	assert_cause(spend(dl, 1).status, -EUCLEAN, "bad birth");
	domlock_close(dl);
}
END_TEST
