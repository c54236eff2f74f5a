/* SPDX-License-Identifier: MIT */
/* Rules that move a key between groups while it is held. No timer stands in for a wake. */
#include "core/fixture.h"

#define HOST "example.com"
#define PARTNER "example.org"

#define ALONE "* limit=1"
#define IN_OLD ALONE "\n" HOST " group=old\nformer.example group=old"
#define IN_NEW ALONE "\n" HOST " group=new\n" PARTNER " group=new"

static void load(domlock *dl, const char *rules)
{
	assert_ok(domlock_rules_load(dl, rules, strlen(rules), NULL));
}

/* Every way for HOST to move: out of a group, into one, and between two. */
static const struct move {
	const char *from, *to;
} moves[] = {{IN_OLD, ALONE}, {ALONE, IN_NEW}, {IN_OLD, IN_NEW}};

#define EACH_MOVE(move) \
	for (const struct move *(move) = moves; (move) < moves + sizeof(moves) / sizeof(*moves); \
	     (move)++)

static void finish_and_remove(domlock *dl)
{
	finish(dl);
	assert_ok(domlock_remove(NULL, 0));
}

TEST(key_that_changes_groups_never_has_two_sets_of_permits)
{
	domlock *dl = OPEN(.rules = "* limit=1");
	domlock_permit permit = take(dl, HOST);

	assert_ok(domlock_rules_set(dl, HOST " group=farm"));
	assert_ok(domlock_rules_set(dl, "example.org group=farm"));
	ck_assert_int_eq(free_permits(dl, HOST) + free_permits(dl, "example.org"), 0);
	assert_ok(domlock_release(dl, permit));

	permit = take(dl, HOST);
	assert_ok(domlock_rules_remove(dl, HOST));
	ck_assert_int_eq(free_permits(dl, HOST), 0);
	assert_ok(domlock_release(dl, permit));
	ck_assert_int_eq(free_permits(dl, HOST), 1);
	finish(dl);
}
END_TEST

TEST(pause_and_waiters_follow_a_key_into_a_group)
{
	domlock *dl = OPEN(.rules = "* limit=1");

	assert_ok(domlock_pause(dl, SITE(HOST), 60 * SECOND));

	domlock_ticket waiter = queue_for(dl, HOST);

	assert_ok(domlock_rules_set(dl, HOST " group=farm"));
	assert_refused(dl, DOMLOCK_PAUSED, 60 * SECOND);
	assert_code(outcome(dl, waiter, 0).status, -EINPROGRESS);
	assert_ok(domlock_resume(dl, SITE(HOST)));
	assert_ok(outcome(dl, waiter, DOMLOCK_FOREVER).status);
	finish(dl);
}
END_TEST

TEST(key_paused_on_its_own_does_not_hold_up_its_group)
{
	domlock *dl = OPEN(.rules = "* limit=1"), *other = OPEN();

	assert_ok(domlock_pause(dl, SITE(HOST), 60 * SECOND));
	assert_ok(domlock_rules_set(dl, HOST " group=farm"));
	assert_ok(domlock_rules_set(dl, "example.org group=farm"));

	domlock_ticket waiter = queue_for(other, HOST);

	clock_advance(2 * MS);

	domlock_permit sibling = take(dl, "example.org");

	/* Once the pause is over, the waiter is back in the group's line. */
	assert_ok(domlock_resume(dl, SITE(HOST)));
	await_waiting(dl, HOST, 1);
	assert_ok(domlock_release(dl, sibling));
	assert_ok(outcome(other, waiter, DOMLOCK_FOREVER).status);
	finish(other);
	finish(dl);
}
END_TEST

TEST(permit_from_an_old_group_counts_against_its_key_and_can_be_revoked)
{
	static const char moved[] = "* limit=1\n" HOST " group=new\nexample.org group=new";
	domlock *dl = OPEN(.rules = "* limit=1\n" HOST " group=old"), *other = OPEN();
	size_t count;

	take(dl, HOST);
	assert_ok(domlock_rules_load(dl, moved, strlen(moved), NULL));

	domlock_ticket waiter = queue_for(other, HOST);

	clock_advance(2 * MS);
	ck_assert_int_eq(free_permits(dl, "example.org"), 1);
	assert_code(outcome(other, waiter, 0).status, -EINPROGRESS);
	assert_ok(domlock_revoke(dl, SITE(HOST), &count));
	ck_assert_uint_eq(count, 1);
	clock_advance(SECOND);
	assert_ok(outcome(other, waiter, DOMLOCK_FOREVER).status);
	finish(other);
	finish(dl);
}
END_TEST

TEST(held_key_that_joins_a_group_uses_one_of_its_permits)
{
	domlock *dl = OPEN(.rules = "example.org group=farm limit=5");
	domlock_permit permit = take(dl, HOST);

	assert_ok(domlock_rules_set(dl, HOST " group=farm"));
	ck_assert_int_eq(free_permits(dl, "example.org"), 4);
	ck_assert_int_eq(free_permits(dl, HOST), 4);
	assert_ok(domlock_release(dl, permit));
	ck_assert_int_eq(free_permits(dl, HOST), 5);
	finish(dl);
}
END_TEST

TEST(late_permit_is_ended_before_its_keys_new_group_grants)
{
	domlock *dl = OPEN(.rules = "* limit=1");

	ask(dl, REQUEST(SITE(HOST), .ttl_ns = MS));
	assert_ok(domlock_rules_set(dl, HOST " group=farm"));
	clock_advance(SECOND);
	take(dl, HOST);
	ck_assert_uint_eq(stats_of(dl).expired, 1);
	finish(dl);
}
END_TEST

TEST(pause_at_release_goes_to_where_the_key_is_now)
{
	EACH_MOVE (move) {
		domlock *dl = OPEN(.rules = move->from);
		domlock_permit permit = take(dl, HOST);

		load(dl, move->to);
		assert_ok(domlock_release_and_pause(dl, permit, 60 * SECOND));
		ck_assert_uint_eq(peek(dl, HOST).reason, DOMLOCK_PAUSED);
		ck_assert_int_eq(peek(dl, HOST).retry_ns, 60 * SECOND);
		ck_assert_uint_eq(peek(dl, "former.example").reason, DOMLOCK_READY);
		ck_assert_uint_eq(peek(dl, PARTNER).reason,
		                  strstr(move->to, PARTNER) ? DOMLOCK_PAUSED : DOMLOCK_READY);
		finish_and_remove(dl);
	}
}
END_TEST

TEST(pause_at_release_follows_a_long_key_out_of_its_group)
{
	static const char key[] = "job/a-name-far-too-long-to-be-kept-whole-in-an-entry";
	domlock *dl = OPEN(.rules = "raw:job* group=jobs");
	domlock_permit permit = ask(dl, REQUEST(RAW(key))).permit;

	load(dl, "raw:job group=jobs");
	assert_ok(domlock_release_and_pause(dl, permit, 60 * SECOND));
	ck_assert_uint_eq(ask(dl, REQUEST(RAW(key))).reason, DOMLOCK_PAUSED);
	assert_ok(ask(dl, REQUEST(RAW("job"))).status);
	finish(dl);
}
END_TEST

TEST_WITHIN(release_of_a_long_key_pauses_and_rings_the_group_that_it_has_joined, 20)
{
	static const char key[] = "job/a-name-far-too-long-to-be-kept-whole-in-an-entry";
	domlock *dl = OPEN(.rules = "raw:job* limit=2");
	domlock_permit first = ask(dl, REQUEST(RAW(key))).permit;
	domlock_permit second = ask(dl, REQUEST(RAW(key))).permit;
	domlock_ticket waiter;

	load(dl, "raw:job* group=jobs limit=3");
	assert_ok(ask(dl, REQUEST(RAW("job"))).status);
	assert_ok(domlock_submit(dl, REQUEST(RAW(key), .timeout_ns = DOMLOCK_FOREVER), &waiter));
	await_keepers_asleep();
	assert_ok(domlock_release(dl, first));
	assert_ok(next_result(dl).status);
	assert_ok(domlock_release_and_pause(dl, second, 60 * SECOND));
	ck_assert_uint_eq(ask(dl, REQUEST(RAW("job"))).reason, DOMLOCK_PAUSED);
	finish(dl);
}
END_TEST

TEST(pause_at_release_stays_with_the_group_after_an_unrelated_change)
{
	domlock *dl = OPEN(.rules = IN_OLD);
	domlock_permit permit = take(dl, HOST);

	assert_ok(domlock_rules_set(dl, "raw:other limit=2"));
	assert_ok(domlock_release_and_pause(dl, permit, 60 * SECOND));
	ck_assert_uint_eq(peek(dl, "former.example").reason, DOMLOCK_PAUSED);
	finish(dl);
}
END_TEST

TEST(pause_at_release_that_finds_no_room_says_so_and_still_releases)
{
	domlock *dl = OPEN(.rules = IN_OLD, .max_keys = 2);
	domlock_permit permit = take(dl, HOST);

	for (int i = 0; domlock_pause(dl, SITE(numbered("%d.example", i)), SECOND) == 0; i++)
		;
	load(dl, ALONE);
	assert_cause(domlock_release_and_pause(dl, permit, SECOND), -ENOSPC, "another key");
	ck_assert_uint_eq(stats_of(dl).leases.used, 0);
	finish(dl);
}
END_TEST

enum loss { RELEASE, DEATH, EXPIRY, REVOCATION };

/* The waiter comes after the change, so that only the permit's return can wake it. */
static void assert_return_wakes_the_waiter(const struct move *move, enum loss loss)
{
	domlock *dl = OPEN(.rules = move->from);
	struct child holder = {0};
	domlock_permit permit = 0;

	if (loss == DEATH)
		holder = start_holder(HOST);
	else
		permit = ask(dl, REQUEST(SITE(HOST), .ttl_ns = loss == EXPIRY ? MS : 0)).permit;
	load(dl, move->to);

	domlock *other = OPEN();
	domlock_ticket waiter = queue_for(other, HOST);

	await_keepers_asleep();
	assert_code(outcome(other, waiter, 0).status, -EINPROGRESS);
	if (loss == RELEASE)
		assert_ok(domlock_release(dl, permit));
	else if (loss == DEATH)
		child_kill(&holder);
	else if (loss == EXPIRY)
		clock_advance(2 * MS);
	else
		assert_ok(domlock_revoke(dl, SITE(HOST), NULL));
	assert_ok(outcome(other, waiter, DOMLOCK_FOREVER).status);
	domlock_close(other);
	finish_and_remove(dl);
}

TEST_WITHIN(permit_from_before_a_move_wakes_the_waiter_however_it_returns, 20)
{
	EACH_MOVE (move)
		for (enum loss loss = RELEASE; loss <= REVOCATION; loss++)
			assert_return_wakes_the_waiter(move, loss);
}
END_TEST

TEST(waiter_whose_key_has_an_old_permit_out_is_not_overtaken)
{
	domlock *dl = OPEN(.rules = IN_OLD);

	take(dl, HOST);
	load(dl, IN_NEW " limit=2");

	domlock *other = OPEN();
	domlock_permit partners = take(dl, PARTNER);
	domlock_ticket waiter = queue_for(other, HOST);

	clock_advance(2 * MS);
	ck_assert_int_eq(free_permits(dl, PARTNER), 0);
	assert_ok(domlock_release(dl, partners));
	assert_ok(outcome(other, waiter, DOMLOCK_FOREVER).status);
	finish(other);
	finish(dl);
}
END_TEST

TEST(waiter_in_its_keys_own_line_is_not_overtaken_for_that_key)
{
	domlock *dl = OPEN(.rules = IN_OLD);
	domlock_permit permit = take(dl, HOST);

	load(dl, IN_NEW);

	struct child waiter = start_waiters(HOST, 1);

	child_stop(&waiter);
	clock_advance(2 * MS);
	assert_ok(domlock_release(dl, permit));
	ck_assert_int_eq(free_permits(dl, HOST), 0);
	child_kill(&waiter);
	ck_assert_int_eq(free_permits(dl, HOST), 1);
	finish(dl);
}
END_TEST

TEST(revoking_a_group_takes_the_permits_that_its_keys_brought_along)
{
	const struct domlock_target *targets[] = {&(struct domlock_target){"new", 3, DOMLOCK_GROUP},
	                                          SITE(PARTNER)};
	domlock *dl = OPEN();
	size_t count;

	for (int i = 0; i < 2; i++) {
		load(dl, ALONE);

		domlock_permit permit = take(dl, HOST);

		load(dl, IN_NEW);
		assert_ok(domlock_revoke(dl, targets[i], &count));
		ck_assert_uint_eq(count, 1);
		assert_code(domlock_release(dl, permit), -ESTALE);
	}
	finish(dl);
}
END_TEST

static int count_holders(const struct domlock_key_info *key, void *count)
{
	*(size_t *)count += key->holder_count;
	return 0;
}

TEST(key_that_is_busy_with_an_old_permit_shows_its_holder)
{
	EACH_MOVE (move) {
		domlock *dl = OPEN(.rules = move->from);
		size_t listed = 0;

		take(dl, HOST);
		load(dl, move->to);
		ck_assert_uint_eq(key_state(dl, HOST).reason, DOMLOCK_BUSY);
		ck_assert_uint_eq(key_state(dl, HOST).holder_count, 1);
		/* Sums over a listing count each permit once. */
		assert_ok(domlock_list_keys(dl, NULL, 0, count_holders, &listed));
		ck_assert_uint_eq(listed, 1);
		finish_and_remove(dl);
	}
}
END_TEST

TEST(each_of_many_old_permits_counts_against_its_own_key_alone)
{
	enum { KEYS = 900 };
	domlock *dl = OPEN(.rules = "* limit=2\n*.example group=all limit=1024");

	for (int i = 0; i < KEYS; i += 2)
		take(dl, numbered("%d.example", i));
	load(dl, "* limit=2");
	for (int i = 0; i < KEYS; i++)
		assert_code(free_permits(dl, numbered("%d.example", i)), 1 + i % 2);
	finish(dl);
}
END_TEST
