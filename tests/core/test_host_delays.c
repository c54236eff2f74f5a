/* SPDX-License-Identifier: MIT */
/* Delays that bind one host, and a table that has learnt more than it holds. */
#include "core/answers.h"

#define HOST_KEY(name) TARGET(DOMLOCK_HOST, name)
#define SLOW "slow.example.com"
#define QUICK "quick.example.com"

static const char *const layouts[] = {
	"* limit=4",
	"* limit=4\nhost:* limit=3\ntotal:* limit=9",
	"example.com limit=4 group=g",
	"* limit=4\nhost:*.example.com group=g",
	"example.com limit=4 group=g\nhost:*.example.com group=g",
};

static domlock *open_with_layout(size_t index)
{
	domlock_remove(test_table(), 0);
	return OPEN(.rules = layouts[index]);
}

TEST(delay_binds_its_host_and_spares_the_siblings_under_any_rules)
{
	for (size_t i = 0; i < sizeof(layouts) / sizeof(*layouts); i++) {
		domlock *dl = open_with_layout(i), *other = OPEN();
		struct domlock_target *prepared;

		assert_ok(domlock_prepare(other, SITE("https://" SLOW "/feed"), &prepared));
		assert_ok(domlock_release(other, granted(other, REQUEST(prepared))));
		assert_ok(domlock_learn_delay(dl, HOST_KEY(SLOW), 30 * SECOND, DAY));
		assert_ok(domlock_learn_delay(dl, HOST_KEY("https://" QUICK "/robots.txt"), SECOND,
		                              DAY));
		assert_ok(domlock_release(other, granted(other, REQUEST(prepared))));

		struct domlock_result refused = ask(other, REQUEST(prepared));

		ck_assert(refused.reason == DOMLOCK_RESTING && refused.scope == DOMLOCK_HOST);
		ck_assert_int_eq(refused.retry_ns, 30 * SECOND);
		ck_assert_int_eq(state_of(dl, HOST_KEY(SLOW)).delay_ns, 30 * SECOND);
		ck_assert_int_ge(free_permits(dl, "www.example.com"), 3);
		ck_assert_int_eq(fetch(dl, QUICK, 200, ""), 0);
		ck_assert_int_eq(fetch(dl, QUICK, 200, ""), SECOND);
		ck_assert_int_eq(fetch(dl, SLOW, 200, ""), 29 * SECOND);

		assert_ok(domlock_learn_delay(dl, HOST_KEY(SLOW), 0, 0));
		ck_assert_int_eq(fetch(dl, SLOW, 200, ""), 0);
		domlock_free(prepared);
		domlock_close(other);
		finish(dl);
	}
}
END_TEST

TEST(waiter_for_a_slow_host_holds_up_no_sibling)
{
	for (size_t i = 0; i < sizeof(layouts) / sizeof(*layouts); i++) {
		domlock *dl = open_with_layout(i);
		domlock_permit robots = take(dl, SLOW);

		/* It counts from the fetch of robots.txt. */
		assert_ok(domlock_learn_delay(dl, HOST_KEY(SLOW), 30 * SECOND, DAY));
		assert_ok(domlock_release(dl, robots));

		domlock_ticket slow = queue_for(dl, SLOW);

		clock_advance(10 * MS);
		assert_ok(outcome(dl, queue_for(dl, QUICK), DOMLOCK_FOREVER).status);
		await_keepers_asleep();
		ck_assert_int_eq(outcome(dl, slow, 0).status, -EINPROGRESS);
		assert_ok(domlock_forget(dl, HOST_KEY(SLOW)));
		assert_ok(outcome(dl, slow, DOMLOCK_FOREVER).status);
		finish(dl);
	}
}
END_TEST

TEST(delay_binds_each_host_of_a_request_for_several)
{
	domlock *dl = OPEN(.rules = "* limit=8\nhost:* group=g\nip:* limit=4\ntotal:* limit=9");
	char names[DOMLOCK_ALL_MAX][32], addresses[DOMLOCK_ALL_MAX][16];
	const char *at[DOMLOCK_ALL_MAX];
	struct domlock_target targets[DOMLOCK_ALL_MAX];
	struct domlock_request all = {.size = sizeof(all),
	                              .targets = targets,
	                              .count = DOMLOCK_ALL_MAX,
	                              .flags = DOMLOCK_ALL,
	                              .addresses = at};

	for (int i = 0; i < DOMLOCK_ALL_MAX; i++) {
		snprintf(names[i], sizeof(names[i]), "www.s%d.example", i);
		snprintf(addresses[i], sizeof(addresses[i]), "192.0.2.%d", i);
		at[i] = addresses[i];
		targets[i] = *SITE(names[i]);
		assert_ok(domlock_learn_delay(dl, HOST_KEY(names[i]), (i + 1) * SECOND, DAY));
	}
	assert_ok(domlock_release(dl, granted(dl, &all)));
	for (int i = 0; i < DOMLOCK_ALL_MAX; i++)
		ck_assert_int_eq(peek(dl, names[i]).retry_ns, (i + 1) * SECOND);
	ck_assert_uint_eq(ask(dl, &all).index, DOMLOCK_ALL_MAX - 1);
	finish(dl);
}
END_TEST

TEST(delay_is_no_rule_so_the_site_hears_reports_and_the_delay_ends)
{
	domlock *dl = OPEN();

	assert_ok(domlock_learn_delay(dl, HOST_KEY(SLOW), DAY, MINUTE));
	fetch(dl, SLOW, 429, "Retry-After: 5");
	ck_assert_int_eq(peek(dl, QUICK).retry_ns, 5 * SECOND);
	ck_assert_int_eq(state_of(dl, HOST_KEY(SLOW)).delay_ns, DAY);
	assert_about(fetch(dl, SLOW, 200, ""), MINUTE);
	finish(dl);
}
END_TEST

static int check_binds(const struct domlock_key_info *key, void *dl)
{
	ck_assert(key->is_cached);
	if (key->kind == DOMLOCK_HOST)
		ck_assert_int_eq(peek(dl, key->name).reason, DOMLOCK_RESTING);
	return 0;
}

TEST(lessons_give_way_to_new_keys_the_least_used_first)
{
	domlock *dl = OPEN(.max_keys = 500, .rules = "host:*.ruled.example limit=2");

	assert_ok(domlock_pause(dl, SITE("paused.example"), DAY));
	assert_ok(domlock_learn_delay(dl, SITE("delayed.example"), SECOND, DAY));
	assert_ok(domlock_learn_delay(dl, HOST_KEY(SLOW), 10 * MS, DAY));
	for (int i = 0; i < 30000; i++, clock_advance(MS)) {
		const char *site =
			numbered(i % 3 == 2 ? "h%d.ruled.example" : "www.s%d.example", i);
		domlock_permit permit = take(dl, site);

		if (i % 3)
			assert_ok(domlock_learn_delay(dl, HOST_KEY(site), HOUR, DAY));
		answer(dl, permit, i % 3 ? 200 : 429, "");
		if (i % 20 == 0)
			fetch(dl, SLOW, 200, "");
	}
	ck_assert_int_eq(state_of(dl, HOST_KEY(SLOW)).delay_ns, 10 * MS);
	ck_assert_int_eq(peek(dl, "paused.example").reason, DOMLOCK_PAUSED);
	ck_assert_int_eq(key_state(dl, "delayed.example").delay_ns, SECOND);

	/* Whatever is still shown is still in force. */
	assert_ok(domlock_resume(dl, SITE("paused.example")));
	assert_ok(domlock_forget(dl, SITE("delayed.example")));
	assert_ok(domlock_forget(dl, SITE(SLOW)));
	ck_assert_int_gt(count_keys(dl, DOMLOCK_SCOPES_TOO), 200);
	assert_ok(domlock_list_keys(dl, NULL, DOMLOCK_SCOPES_TOO, check_binds, dl));
	finish(dl);
}
END_TEST

TEST(lessons_stay_while_the_table_has_room)
{
	domlock *dl = OPEN(.max_keys = 1000);

	for (int i = 0; i < 100; i++)
		fetch(dl, numbered("s%d.example", i), 429, "");
	for (int i = 0; i < 50000; i++)
		fetch(dl, numbered("t%d.example", i), 200, "");
	ck_assert_int_eq(count_keys(dl, 0), 100);
	finish(dl);
}
END_TEST

TEST(format_1_has_no_room_for_a_hosts_delay)
{
	domlock *dl = OPEN(.format = 1);

	assert_cause(domlock_learn_delay(dl, HOST_KEY(SLOW), SECOND, DAY), -EINVAL, "format 1");
	finish(dl);
}
END_TEST

TEST(delay_binds_a_request_that_names_the_host_itself)
{
	static const char *const rules[] = {"host:*.example.com limit=2",
	                                    "host:*.example.com limit=2 group=g"};

	for (size_t i = 0; i < 2; i++) {
		domlock *dl = OPEN(.rules = rules[i]);

		assert_ok(domlock_learn_delay(dl, HOST_KEY(SLOW), 30 * SECOND, DAY));
		assert_ok(domlock_release(dl, granted(dl, REQUEST(HOST_KEY(SLOW)))));
		ck_assert_int_eq(ask(dl, REQUEST(HOST_KEY(SLOW))).retry_ns, 30 * SECOND);
		ck_assert_int_eq(peek(dl, SLOW).retry_ns, 30 * SECOND);

		domlock_ticket slow = queue_request(dl, REQUEST(HOST_KEY(SLOW)));

		clock_advance(10 * MS);
		assert_ok(domlock_release(dl, granted(dl, REQUEST(HOST_KEY(QUICK)))));
		assert_ok(domlock_forget(dl, HOST_KEY(SLOW)));
		assert_ok(outcome(dl, slow, DOMLOCK_FOREVER).status);
		finish(dl);
		assert_ok(domlock_remove(test_table(), 0));
	}
}
END_TEST
