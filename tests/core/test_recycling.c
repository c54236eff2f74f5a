/* SPDX-License-Identifier: MIT */
/* What survives when keys outnumber the entries. */
#include "core/fixture.h"

TEST(idle_keys_are_recycled_and_busy_ones_never)
{
	domlock *dl =
		OPEN(.max_keys = 8, .rules = "* limit=12\nrests.example limit=1 gap=1h\n"
	                                     "paced.example interval=1h\nnone.example limit=0");
	domlock_permit held[12];

	for (int i = 0; i < 12; i++)
		held[i] = take(dl, "held.example");
	assert_ok(domlock_release(dl, take(dl, "rests.example")));
	assert_ok(domlock_release(dl, take(dl, "paced.example")));
	assert_ok(domlock_pause(dl, SITE("paused.example"), SECOND));
	assert_ok(domlock_learn_delay(dl, SITE("slow.example"), SECOND, SECOND));
	queue_for(dl, "none.example");

	for (int i = 0; i < 20000; i++)
		assert_code(free_permits(dl, numbered("site%d.example", i)), 12);

	ck_assert_uint_ge(stats_of(dl).recycled, 19000);
	ck_assert_int_eq(count_keys(dl, 0), 6);
	ck_assert_int_eq(free_permits(dl, "held.example"), 0);
	for (int i = 0; i < 12; i++)
		assert_ok(domlock_release(dl, held[i]));
	finish(dl);
}
END_TEST

TEST(full_table_says_so_and_its_permits_stay_good)
{
	domlock *dl = OPEN(.max_keys = 8);
	domlock_permit permits[64];
	int count = 0, error;

	while (!(error = domlock_acquire(dl, numbered("%d.example", count), 0, &permits[count])))
		count++;
	assert_cause(error, -ENOSPC, "another key");
	ck_assert_int_ge(count, 8);
	for (int i = 0; i < count; i++)
		assert_ok(domlock_release(dl, permits[i]));
	finish(dl);
}
END_TEST

TEST(news_of_a_death_outlasts_recycling_around_it)
{
	domlock *dl = OPEN(.max_keys = 8);
	struct child holder = start_holder("substack.com");

	child_kill(&holder);
	for (int i = 0; i < 1000; i++)
		free_permits(dl, numbered("site%d.example", i));
	ck_assert_uint_eq(ask(dl, REQUEST(SITE("substack.com"))).previous, DOMLOCK_DIED);
	finish(dl);
}
END_TEST

TEST(news_of_deaths_outlasts_probes_of_the_keys_blocks)
{
	enum { HOLDERS = 5 };
	domlock *dl = OPEN(.max_keys = 8, .rules = "wide.example limit=5");
	struct child holders[HOLDERS];

	for (int i = 0; i < HOLDERS; i++)
		holders[i] = start_holder("wide.example");
	for (int i = 0; i < HOLDERS; i++)
		child_kill(&holders[i]);
	for (int i = 0; i < 1000; i++)
		free_permits(dl, numbered("site%d.example", i));
	ck_assert_uint_eq(ask(dl, REQUEST(SITE("wide.example"))).previous, DOMLOCK_DIED);
	finish(dl);
}
END_TEST

TEST(tokens_rise_through_recycling)
{
	domlock *dl = OPEN(.max_keys = 2);
	uint64_t last = 0;

	for (int i = 0; i < 100; i++) {
		struct domlock_result grant =
			ask(dl, REQUEST(RAW("leader"), .flags = DOMLOCK_TOKEN));

		ck_assert_uint_gt(grant.token, last);
		last = grant.token;
		assert_ok(domlock_release(dl, grant.permit));
		for (int j = 0; j < 20; j++)
			free_permits(dl, numbered("site%d.example", i * 20 + j));
	}
	finish(dl);
}
END_TEST

TEST(long_keys_are_not_kept_for_an_unrelated_rules_pacing)
{
	static const char kept[] = "nightly/a-name-far-too-long-to-be-kept-whole-in-an-entry";
	domlock *dl = OPEN(.max_keys = 8, .flags = DOMLOCK_EXACT_HOST,
	                   .rules = "raw:https* interval=1ms\nraw:nightly* interval=24h\n"
	                            "* interval=1ms\nslow.example interval=24h");

	assert_ok(domlock_release(dl, ask(dl, REQUEST(RAW(kept))).permit));
	for (int i = 0; i < 100; i++) {
		const char *url = numbered(
			"https://site%d.a-name-far-too-long-to-be-kept-whole-in-an-entry.example",
			i);
		struct domlock_result grant = ask(dl, REQUEST(RAW(url)));

		assert_ok(grant.status);
		assert_ok(domlock_release(dl, grant.permit));
		assert_ok(domlock_release(dl, take(dl, url)));
		clock_advance(MS);
	}
	ck_assert_uint_eq(ask(dl, REQUEST(RAW(kept))).reason, DOMLOCK_RESTING);
	finish(dl);
}
END_TEST
