/* SPDX-License-Identifier: MIT */
/*
 * What changes with size: a member with more queues than one patrol visits, a line of
 * hundreds, and a key that once had hundreds of holders. The clock stands still.
 */
#include "api/handle.h"
#include "permit/array.h"

#include "core/fixture.h"

#include <pthread.h>

#define HOST "substack.com" /* limit 1 */

enum { SITES = 2000, CROWD = 300 };

static const char *site(int number)
{
	return numbered("site%d.example", number);
}

/* Tries every site, and waits for those that it cannot have. */
static void ask_for_every_site(domlock *dl)
{
	domlock_ticket ticket;

	for (int i = 0; i < SITES; i++)
		REQUIRE(domlock_submit(dl,
		                       REQUEST(SITE(site(i)), .timeout_ns = DOMLOCK_FOREVER,
		                               .user_data = (uint64_t)i),
		                       &ticket) == 0);
}

static void ask_in_a_child(int line, void *argument)
{
	(void)argument;
	ask_for_every_site(child_open("crawler"));
	line_send(line, 0);
	line_receive(line);
}

static struct child start_crawler(void)
{
	struct child child = child_start(ask_in_a_child, NULL);

	line_receive(child.line);
	return child;
}

static domlock *open_for_sites(void)
{
	return OPEN(.max_keys = 4 * SITES, .rules = "* limit=1");
}

static void assert_every_site_is_granted(domlock *dl)
{
	for (int i = 0; i < SITES; i++)
		assert_ok(next_result(dl).status);
}

TEST(release_wakes_the_one_waiter_among_thousands)
{
	static domlock_permit permits[SITES];
	domlock *dl = open_for_sites(), *other = OPEN();

	for (int i = 0; i < SITES; i++)
		permits[i] = take(other, site(i));
	ask_for_every_site(dl);
	await_keepers_asleep();
	for (int i = 0; i < SITES; i++) {
		int number = i * 7 % SITES;

		assert_ok(domlock_release(other, permits[number]));
		assert_code((int)next_result(dl).user_data, number);
	}
	finish(other);
	finish(dl);
}
END_TEST

TEST(death_frees_thousands_of_keys_at_once)
{
	domlock *dl = open_for_sites();
	struct child holder = start_crawler();

	ask_for_every_site(dl);
	await_keepers_asleep();
	child_kill(&holder);
	assert_every_site_is_granted(dl);
	finish(dl);
}
END_TEST

/* Every ring goes to a stopped member ahead of `dl`, which has no reason to listen to that one. */
static struct child lose_thousands_of_rings(domlock *dl)
{
	domlock *holder = OPEN();

	for (int i = 0; i < SITES; i++)
		take(holder, site(i));

	struct child first = start_crawler();

	child_stop(&first);
	clock_advance(MS);
	ask_for_every_site(dl);
	await_keepers_asleep();
	domlock_close(holder);
	await_keepers_asleep();
	ck_assert(!is_readable(dl));
	return first;
}

TEST(thousands_of_rings_that_went_to_the_dead_are_made_up_within_100_ms)
{
	domlock *dl = open_for_sites();
	struct child first = lose_thousands_of_rings(dl);

	child_kill(&first);
	clock_advance(70 * MS);
	assert_every_site_is_granted(dl);
	finish(dl);
}
END_TEST

TEST(stopped_member_is_passed_over_on_thousands_of_keys_within_100_ms)
{
	domlock *dl = open_for_sites();
	struct child first = lose_thousands_of_rings(dl);

	clock_advance(98 * MS);
	assert_every_site_is_granted(dl);
	child_kill(&first);
	finish(dl);
}
END_TEST

TEST(waiter_behind_one_that_may_have_stopped_is_rung_too)
{
	domlock *dl = OPEN();
	domlock_permit permit = take(dl, HOST);
	struct child first = start_waiters(HOST, 1);

	child_stop(&first);
	clock_advance(80 * MS);

	/* Its own next look is at 140 ms, which would be too late. */
	domlock_ticket second = queue_for(dl, HOST);

	await_keepers_asleep();
	assert_ok(domlock_release(dl, permit));
	await_keepers_asleep();
	clock_advance(15 * MS);
	assert_ok(outcome(dl, second, DOMLOCK_FOREVER).status);
	child_kill(&first);
	finish(dl);
}
END_TEST

/* Hundreds of the usual stacks and tables would not fit in a 32-bit process. */
static domlock *open_for_members(uint32_t max_members)
{
	pthread_attr_t attributes;

	assert_ok(pthread_attr_init(&attributes));
	assert_ok(pthread_attr_setstacksize(&attributes, 2 << 20));
	assert_ok(pthread_setattr_default_np(&attributes));
	assert_ok(pthread_attr_destroy(&attributes));
	return OPEN(.max_members = max_members, .max_leases = 16, .max_rules = 16, .max_values = 1);
}

static bool is_dozing(domlock *dl)
{
	const struct table *table = &dl->limiter.table;

	return member_heartbeat(table, table->self) > table_now(table);
}

TEST(crowd_is_served_in_order_although_it_dozes)
{
	static domlock *members[CROWD];
	static domlock_ticket tickets[CROWD];
	domlock *dl = open_for_members(2 * CROWD);
	domlock_permit permit = take(dl, HOST);

	for (int i = 0; i < CROWD; i++) {
		members[i] = OPEN();
		tickets[i] = queue_for(members[i], HOST);
		clock_advance(MICROSECOND);
	}
	await_keepers_asleep();
	ck_assert(!is_dozing(members[0]) && is_dozing(members[CROWD - 1]));
	ck_assert_uint_eq(key_state(dl, HOST).waiting, CROWD);
	assert_ok(domlock_release(dl, permit));
	for (int i = 0; i < CROWD; i++) {
		permit = outcome(members[i], tickets[i], DOMLOCK_FOREVER).permit;
		/* A dozer that is rung while it is awake can lose its turn. */
		if (i + 1 < CROWD && is_dozing(members[i + 1]))
			await_keepers_asleep();
		assert_ok(domlock_release(members[i], permit));
		domlock_close(members[i]);
	}
	finish(dl);
}
END_TEST

static void be_a_crowd(int line, void *argument)
{
	domlock_ticket ticket;

	(void)argument;
	for (int i = 0; i < CROWD; i++) {
		REQUIRE(domlock_submit(child_open("crowd"),
		                       REQUEST(SITE(HOST), .timeout_ns = DOMLOCK_FOREVER),
		                       &ticket) == 0);
		clock_advance(MICROSECOND);
	}
	await_keepers_asleep();
	line_send(line, 0);
	line_receive(line);
}

static void pass_a_stopped_crowd(bool is_released_at_once)
{
	domlock *dl = open_for_members(2 * CROWD);
	domlock_permit permit = take(dl, HOST);
	struct child crowd = child_start(be_a_crowd, NULL);

	line_receive(crowd.line);

	domlock_ticket last = queue_for(dl, HOST);

	await_keepers_asleep();
	ck_assert(is_dozing(dl));
	child_stop(&crowd);
	if (!is_released_at_once)
		clock_advance(98 * MS);
	assert_ok(domlock_release(dl, permit));
	if (is_released_at_once)
		clock_advance(98 * MS);
	assert_ok(outcome(dl, last, DOMLOCK_FOREVER).status);
	child_kill(&crowd);
	finish(dl);
}

TEST(ring_goes_past_stopped_dozers)
{
	pass_a_stopped_crowd(false);
}
END_TEST

TEST(dozer_makes_up_for_a_ring_that_went_to_the_stopped)
{
	pass_a_stopped_crowd(true);
}
END_TEST

TEST(nobody_dozes_in_a_table_of_the_default_size)
{
	static domlock *members[255];
	domlock *dl = open_for_members(0);

	take(dl, HOST);
	for (int i = 0; i < 255; i++) {
		queue_for(members[i] = OPEN(), HOST);
		clock_advance(MICROSECOND);
	}
	await_keepers_asleep();
	for (int i = 0; i < 255; i++)
		assert_code(is_dozing(members[i]), false);
	for (int i = 0; i < 255; i++)
		domlock_close(members[i]);
	finish(dl);
}
END_TEST

static uint32_t blocks_of(domlock *dl, enum array array)
{
	struct entry_ref ref;
	struct name name;

	name_make(&dl->limiter.table, DOMLOCK_SITE, HOST, strlen(HOST), &name);
	ck_assert(index_find(&dl->limiter.table.keys, &name, &ref));
	return array_blocks(&ref, array);
}

/* How many blocks a grant has to read. */
static uint32_t permit_blocks(domlock *dl)
{
	return blocks_of(dl, ARRAY_PERMITS);
}

TEST(line_stays_short_when_its_members_have_every_fourth_slot)
{
	enum { STRIDE = 4, WAITERS = 72 };
	static domlock *members[STRIDE * WAITERS];
	domlock_ticket tickets[WAITERS];
	domlock *dl = open_for_members(2 * CROWD);

	take(dl, HOST);
	for (int i = 0; i < STRIDE * WAITERS; i++)
		members[i] = OPEN();
	for (int turn = 0; turn < 3 * WAITERS; turn++) {
		size_t i = (size_t)turn % WAITERS;

		if (turn >= WAITERS)
			assert_ok(domlock_cancel(members[i * STRIDE], tickets[i]));
		await_keepers_asleep();
		tickets[i] = queue_for(members[i * STRIDE], HOST);
		clock_advance(MICROSECOND);
	}
	await_keepers_asleep();
	/* They fill 11 blocks. */
	ck_assert_uint_le(blocks_of(dl, ARRAY_LINE), 12);
	for (int i = 0; i < STRIDE * WAITERS; i++)
		domlock_close(members[i]);
	finish(dl);
}
END_TEST

TEST(key_drops_the_blocks_that_a_lower_limit_leaves_empty)
{
	static domlock_permit permits[1023];
	domlock *dl = OPEN(.rules = HOST " limit=1023");

	for (int i = 0; i < 1023; i++)
		permits[i] = take(dl, HOST);
	for (int i = 0; i < 1023; i++)
		if (i != 20)
			assert_ok(domlock_release(dl, permits[i]));
	ck_assert_int_eq(free_permits(dl, HOST), 1022);
	ck_assert_uint_eq(permit_blocks(dl), 146);

	assert_ok(domlock_rules_set(dl, HOST " limit=2"));
	ck_assert_int_eq(free_permits(dl, HOST), 1);
	ck_assert_uint_eq(permit_blocks(dl), 3);
	assert_ok(domlock_release(dl, permits[20]));
	ck_assert_int_eq(free_permits(dl, HOST), 2);
	ck_assert_uint_eq(permit_blocks(dl), 0);
	ck_assert_uint_eq(key_state(dl, HOST).entries, 147);

	assert_ok(domlock_rules_set(dl, HOST " limit=1023"));
	ck_assert_int_eq(free_permits(dl, HOST), 1023);
	finish(dl);
}
END_TEST

TEST(key_keeps_a_block_for_a_permit_that_rests_or_was_lost)
{
	domlock *dl = OPEN(.rules = HOST " limit=4 gap=1s");
	domlock_permit permits[3];

	for (int i = 0; i < 3; i++)
		permits[i] = take(dl, HOST);

	struct child holder = start_holder(HOST);

	for (int i = 0; i < 3; i++)
		assert_ok(domlock_release(dl, permits[i]));
	clock_advance(SECOND);
	child_kill(&holder);
	assert_ok(domlock_rules_set(dl, HOST " limit=2"));
	ck_assert_int_eq(free_permits(dl, HOST), 1);
	clock_advance(SECOND);
	ck_assert_uint_eq(ask(dl, REQUEST(SITE(HOST))).previous, DOMLOCK_DIED);
	finish(dl);
}
END_TEST
