/* SPDX-License-Identifier: MIT */
/* The saver: amid members at work, when it stops or is killed, and what it refuses. */
#include "core/saved.h"

#include <unistd.h>

static void churn(int line, void *argument)
{
	domlock *dl = child_open("churn");
	domlock_permit permit;

	(void)argument;
	line_send(line, 0);
	for (int i = 0;; i++) {
		const char *site = numbered("site%d.example", i);

		if (domlock_acquire(dl, site, 0, &permit) == 0) {
			REQUIRE(domlock_report(dl, permit, ANSWER(i % 3 ? 200 : 429, "")) == 0);
			REQUIRE(domlock_release(dl, permit) == 0);
		}
		REQUIRE(domlock_value_set(dl, "cursor", site, strlen(site), NULL, NULL) == 0);
	}
}

TEST(a_save_amid_recycling_has_all_that_was_there_throughout)
{
	domlock *dl = OPEN(.max_keys = 100, .max_members = 4, .max_leases = 4, .max_places = 4,
	                   .max_rules = 9, .max_values = 1, .rules = "raw:* rate=9/1d");

	for (int i = 0; i < 10; i++) {
		assert_ok(domlock_pause(dl, SITE(numbered("paused%d.example", i)), DAY));
		visit(dl, RAW(numbered("%d", i)), 9);
	}
	write_value(dl, "cursor");

	struct child child = child_start(churn, NULL);

	line_receive(child.line);
	for (int round = 0; round < 200; round++) {
		domlock *copy;

		assert_ok(domlock_save(dl, state_path(), 0));
		assert_ok(RESTORE(&copy, .flags = DOMLOCK_NO_TABLE));
		for (int i = 0; i < 10; i++) {
			ck_assert(wait_for(copy, SITE(numbered("paused%d.example", i))) == DAY);
			ck_assert(state_of(copy, RAW(numbered("%d", i))).rate[0].used == 9);
		}
		assert_code(domlock_value_get(copy, "cursor", NULL, &(size_t){0}, NULL), -ERANGE);
		domlock_close(copy);
	}
	child_kill(&child);
	finish(dl);
}
END_TEST

static void work_during_the_save(void *dl)
{
	clock_on_read(NULL, NULL);
	visit(dl, RAW("api"), 1);
	write_value(dl, "cursor");
	assert_ok(domlock_rules_set(dl, "example.org limit=1"));
	clock_on_read(work_during_the_save, dl);
}

/* The saver is held at each of its reads of the clock, which it makes amid the scan too. */
TEST(a_saver_that_stops_holds_up_no_member)
{
	domlock *dl = OPEN(.rules = "raw:api rate=1000/1d");
	domlock *reader = OPEN(.flags = DOMLOCK_READ_ONLY);

	visit(dl, RAW("api"), 1);
	clock_on_read(work_during_the_save, dl);
	assert_ok(domlock_save(reader, state_path(), 0));
	clock_on_read(NULL, NULL);
	ck_assert_uint_gt(state_of(dl, RAW("api")).rate[0].used, 5);
	domlock_close(reader);
	finish(dl);
}
END_TEST

static void save_for_ever(int line, void *argument)
{
	domlock *dl = child_open("saver");

	(void)argument;
	for (;;) {
		REQUIRE(domlock_save(dl, state_path(), 0) == 0);
		line_send(line, 0);
	}
}

TEST(the_file_is_whole_while_it_is_replaced_and_after_its_saver_is_killed)
{
	domlock *dl = OPEN(), *copy;

	assert_ok(domlock_pause(dl, SITE(HOST), DAY));
	for (int round = 0; round < 20; round++) {
		struct child child = child_start(save_for_ever, NULL);

		line_receive(child.line);
		for (int look = 0; look < 10; look++) {
			if (look == 1 + round % 9)
				child_kill(&child);
			assert_ok(RESTORE(&copy, .flags = DOMLOCK_NO_TABLE));
			ck_assert_int_eq(wait_for(copy, SITE(HOST)), DAY);
			domlock_close(copy);
		}
	}
	finish(dl);
}
END_TEST

TEST(save_refuses_what_it_cannot_do)
{
	domlock *dl = OPEN(), *none = OPEN(.flags = DOMLOCK_NO_TABLE);

	assert_code(domlock_save(dl, NULL, 0), -EINVAL);
	assert_cause(domlock_save(dl, state_path(), 1), -EINVAL, "flags");
	assert_cause(domlock_save(none, state_path(), 0), -EINVAL, "no table");
	assert_ok(domlock_remove(NULL, DOMLOCK_FORCE));
	assert_code(domlock_save(dl, state_path(), 0), -EIDRM);
	ck_assert_int_eq(access(state_path(), F_OK), -1);
	domlock_close(none);
	domlock_close(dl);
}
END_TEST
