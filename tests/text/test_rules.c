/* SPDX-License-Identifier: MIT */
/* What a set of rules gives each key. */
#include "format/ruleset_hash.h"
#include "support/runner.h"
#include "text/rule_checks.h"
#include "text/system_sites.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

TEST(the_built_in_limits_have_no_pacing)
{
	ck_assert(!ruleset_has_groups(load(NULL)));
	expect_dump("* limit=2\nblogspot.com limit=8\ngithub.io limit=8\nneocities.org limit=8\n"
	            "substack.com limit=1\ntumblr.com limit=8\nwordpress.com limit=16\n");
	expect_settings(DOMLOCK_SITE, "wordpress.com", "16 0 0 -");
	expect_settings(DOMLOCK_RAW, "wordpress.com", "1 0 0 -");
}
END_TEST

TEST(without_rules_sites_get_two_permits_and_raw_keys_one)
{
	load("");
	expect_settings(DOMLOCK_SITE, "wordpress.com", "2 0 0 -");
	expect_settings(DOMLOCK_RAW, "job", "1 0 0 -");
	expect_sources("wordpress.com", "", "", "", "");
}
END_TEST

TEST(each_setting_comes_from_the_most_specific_pattern_that_has_it)
{
	load("* limit=9 gap=9ms interval=9ms\n*.uk gap=5ms interval=5ms\n*.ac.uk interval=3ms\n"
	     "ox.ac.uk limit=1\n");
	expect_settings(DOMLOCK_SITE, "ox.ac.uk", "1 5 3 -");
	expect_sources("ox.ac.uk", "ox.ac.uk", "*.uk", "*.ac.uk", "");
	expect_settings(DOMLOCK_SITE, "fox.ac.uk", "9 5 3 -");
	expect_settings(DOMLOCK_SITE, "mac.uk", "9 5 5 -");
	expect_settings(DOMLOCK_SITE, "ac.uk", "9 5 5 -");
	expect_settings(DOMLOCK_SITE, "a.fuk", "9 9 9 -");
	expect_settings(DOMLOCK_RAW, "ox.ac.uk", "1 0 0 -");
}
END_TEST

TEST(a_raw_key_gets_its_exact_rule_then_the_longest_prefix)
{
	static char longest[DOMLOCK_RAW_MAX + 1] = "img/";
	struct settings settings;

	const struct ruleset *set = load("raw:* gap=7ms\nraw:img/* limit=4\nraw:img/big/* limit=2\n"
	                                 "raw:img/ interval=1ms\nraw:a\\x00b limit=9");

	expect_settings(DOMLOCK_RAW, "img/a", "4 7 0 -");
	expect_settings(DOMLOCK_RAW, "img/", "4 7 1 -");
	expect_settings(DOMLOCK_RAW, "img/big/", "2 7 0 -");
	expect_settings(DOMLOCK_RAW, "img", "1 7 0 -");
	expect_settings(DOMLOCK_RAW, "IMG/a", "1 7 0 -");
	expect_settings(DOMLOCK_SITE, "img", "2 0 0 -");
	memset(longest + 4, 'x', DOMLOCK_RAW_MAX - 4);
	expect_settings(DOMLOCK_RAW, longest, "4 7 0 -");
	ruleset_match(set, DOMLOCK_RAW, "a\0b", 3, &settings);
	ck_assert_uint_eq(settings.limit, 9);
}
END_TEST

TEST(a_setting_on_any_line_of_a_group_is_the_groups)
{
	ck_assert(
		ruleset_has_groups(load("* limit=1 gap=9ms\na.com group=G limit=5\nb.com group=g\n"
	                                "*.edu group=g gap=2ms\nraw:x group=g limit=5")));
	expect_settings(DOMLOCK_SITE, "a.com", "5 2 0 g");
	expect_settings(DOMLOCK_SITE, "b.com", "5 2 0 g");
	expect_settings(DOMLOCK_SITE, "mit.edu", "5 2 0 g");
	expect_settings(DOMLOCK_RAW, "x", "5 2 0 g");
	expect_settings(DOMLOCK_GROUP, "G", "5 2 0 g");
	expect_settings(DOMLOCK_GROUP, "unknown", "1 9 0 -");
	expect_settings(DOMLOCK_SITE, "g", "1 9 0 -");
	expect_sources("b.com", "a.com", "*.edu", "", "b.com");
	expect_refused("a.com group=g limit=1\nb.com group=g\nb.com limit=2",
	               "f:3: ", "\"b.com limit=2\" conflicts with \"a.com limit=1\" on line 1");
	expect_refused("a.com group=g\na.com group=none", "f:2: ", "conflicts");
}
END_TEST

TEST(an_unstated_setting_of_a_group_is_the_strictest_that_its_patterns_inherit)
{
	load("* limit=8 gap=5ms\n*.org limit=3 gap=1ms\n*.net interval=4ms\n"
	     "a.com group=g\na.net group=g\na.org group=g\nb.org group=h");
	expect_settings(DOMLOCK_SITE, "a.com", "3 5 4 g");
	expect_sources("a.org", "*.org", "*", "*.net", "a.org");
	expect_settings(DOMLOCK_GROUP, "h", "3 1 0 h");

	load("* limit=1024\na.com group=g\nb.com group=h\nraw:b group=h");
	expect_settings(DOMLOCK_GROUP, "g", "1024 0 0 g");
	expect_settings(DOMLOCK_GROUP, "h", "1 0 0 h");
	expect_sources("a.com", "*", "", "", "a.com");
}
END_TEST

TEST(a_rule_inside_a_group_says_whether_it_belongs_unless_it_only_blocks)
{
	load("*.uk group=uk limit=6\na.uk group=none gap=1ms\nb.uk limit=0\nc.uk group=other\n"
	     "*.ac.uk limit=0\nox.ac.uk limit=1\n*.co.uk group=none\nbbc.co.uk limit=3");
	expect_settings(DOMLOCK_SITE, "z.uk", "6 0 0 uk");
	expect_settings(DOMLOCK_SITE, "a.uk", "6 1 0 -");
	expect_settings(DOMLOCK_SITE, "b.uk", "0 0 0 -");
	expect_settings(DOMLOCK_SITE, "c.uk", "6 0 0 other");
	expect_settings(DOMLOCK_SITE, "cam.ac.uk", "0 0 0 -");
	expect_settings(DOMLOCK_SITE, "ox.ac.uk", "1 0 0 -");
	expect_settings(DOMLOCK_SITE, "bbc.co.uk", "3 0 0 -");

	ck_assert_int_eq(change(ruleset_without, "*.co.uk"), -EINVAL);
	ck_assert_int_eq(change(ruleset_with, "b.uk limit=1"), -EINVAL);
	expect_refused("*.uk group=uk\na.uk limit=1", "f:2: ", "add group=none");
	expect_refused("a.uk limit=0 gap=1s\n* group=all", "f:1: ", "or group=all");
	expect_refused("raw:a* group=g\nraw:a gap=1s", "f:2: ", "\"raw:a*\"");
}
END_TEST

TEST(a_change_works_a_group_out_afresh)
{
	load("* limit=4\na.com group=g gap=1ms\nb.com group=g");
	ck_assert_int_eq(change(ruleset_with, "* limit=6"), 0);
	ck_assert_int_eq(change(ruleset_with, "a.com gap=2ms"), 0);
	expect_settings(DOMLOCK_SITE, "b.com", "6 2 0 g");
	ck_assert_int_eq(change(ruleset_with, "b.com gap=3ms"), -EINVAL);
	ck_assert_int_eq(change(ruleset_without, "a.com"), 0);
	expect_settings(DOMLOCK_SITE, "b.com", "6 0 0 g");
}
END_TEST

static struct settings settings_under(const char *rules, enum domlock_kind kind)
{
	struct settings settings;

	ruleset_match(load(rules), kind, "a.com", 5, &settings);
	return settings;
}

TEST(any_setting_but_a_limit_keeps_a_key_from_being_plain)
{
	struct settings raw = settings_under("", DOMLOCK_RAW), made = settings_plain(7);

	ck_assert(settings_are_plain(&raw) && settings_are_plain(&made) && made.limit == 7);
	for (enum setting setting = 0; setting < SETTINGS; setting++) {
		char rule[64];

		snprintf(rule, sizeof(rule), "* %s=7%s", setting_descriptors[setting].name,
		         setting == SETTING_RATE ? "/s" : "");

		struct settings settings = settings_under(rule, DOMLOCK_SITE);

		ck_assert_msg(settings_are_plain(&settings) == (setting == SETTING_LIMIT), "%s",
		              rule);
	}
}
END_TEST

TEST(a_gap_counts_from_a_return_and_an_interval_from_a_grant)
{
	struct settings paced = settings_under("* limit=9 gap=3ns interval=5ns", DOMLOCK_SITE);
	struct settings plain = settings_plain(9);

	ck_assert_int_eq(settings_lookback(&paced, SINCE_RETURN), 3);
	ck_assert_int_eq(settings_lookback(&paced, SINCE_GRANT), 5);
	ck_assert_int_eq(settings_lookback(&plain, SINCE_RETURN), 0);
	ck_assert_int_eq(settings_lookback(&plain, SINCE_GRANT), 0);
}
END_TEST

TEST(the_slowest_pacing_is_known_for_each_kind_of_key)
{
	const struct ruleset *set = load("* gap=1ns\na.com gap=5ns\nb.com group=g\n"
	                                 "raw:a group=g interval=3ns\nraw:b interval=9ns");
	static const int64_t expected[][2] = {
		[DOMLOCK_SITE] = {5, 3}, [DOMLOCK_RAW] = {1, 9}, [DOMLOCK_GROUP] = {1, 3}};

	for (enum domlock_kind kind = DOMLOCK_SITE; kind <= DOMLOCK_GROUP; kind++) {
		ck_assert_int_eq(set->slowest[kind].gap_ns, expected[kind][0]);
		ck_assert_int_eq(set->slowest[kind].interval_ns, expected[kind][1]);
	}
}
END_TEST

static int64_t slowest_interval(const struct ruleset *set, enum domlock_kind kind,
                                const char *start, size_t length)
{
	struct slowest_suffixes suffix;
	struct settings slowest;

	ruleset_slowest_suffixes(set, &suffix);
	ruleset_slowest(set, &suffix, &(struct partial_key){kind, start, strlen(start), length},
	                &slowest);
	return slowest.interval_ns;
}

TEST(partly_known_key_is_paced_by_just_the_rules_that_could_match_it)
{
	const struct ruleset *set =
		load("raw:* interval=1ns\nraw:ab* interval=2ns\nraw:abcd interval=9ns\n"
	             "raw:abcdef* interval=3ns\nraw:abcdefgh interval=4ns\nraw:abce* interval=9ns\n"
	             "* interval=1ns\n*.org interval=2ns\nslow.com interval=5ns\n"
	             "farm.com group=farms interval=6ns");

	ck_assert_int_eq(slowest_interval(set, DOMLOCK_RAW, "xyzw", 8), 1);
	ck_assert_int_eq(slowest_interval(set, DOMLOCK_RAW, "abcd", 5), 2);
	ck_assert_int_eq(slowest_interval(set, DOMLOCK_RAW, "abcd", 6), 3);
	ck_assert_int_eq(slowest_interval(set, DOMLOCK_RAW, "abcd", 8), 4);
	ck_assert_int_eq(slowest_interval(set, DOMLOCK_RAW, "abcd", 9), 3);
	ck_assert_int_eq(slowest_interval(set, DOMLOCK_RAW, "abce", 9), 9);
	ck_assert_int_eq(slowest_interval(set, DOMLOCK_SITE, "fast", 8), 2);
	ck_assert_int_eq(slowest_interval(set, DOMLOCK_SITE, "slow", 8), 5);
	ck_assert_int_eq(slowest_interval(set, DOMLOCK_SITE, "slow", 9), 2);
	ck_assert_int_eq(slowest_interval(set, DOMLOCK_GROUP, "farm", 5), 6);
	ck_assert_int_eq(slowest_interval(set, DOMLOCK_GROUP, "farm", 6), 1);
}
END_TEST

TEST(ten_thousand_rules_fit_their_room_and_each_is_found)
{
	enum { COUNT = 10000 };
	static char text[COUNT * 64];
	size_t used = 0, wrong = 0;

	for (int i = 0; i < COUNT; i++)
		used += (size_t)sprintf(text + used, "site-%026d.com limit=%d\n", i, i % 1000 + 3);

	const struct ruleset *set = load(text);

	ck_assert_uint_eq(ruleset_count(set), COUNT);
	ck_assert_uint_le(ruleset_size(set), RULESET_ROOM_FIXED + COUNT * RULE_ROOM_FIRST);
	for (unsigned i = 0; i < 2 * COUNT; i++) {
		struct settings settings;

		used = (size_t)sprintf(text, "site-%026u.com", i);
		ruleset_match(set, DOMLOCK_SITE, text, used, &settings);
		wrong += settings.limit != (i < COUNT ? i % 1000 + 3 : 2);
	}
	ck_assert_uint_eq(wrong, 0);
}
END_TEST

static const char one_of_each[] = "* gap=1s\n*.edu group=g\na.com limit=3\nraw:a* interval=1ms\n"
				  "raw:b limit=0";

TEST(a_set_with_any_bit_changed_or_any_other_size_is_not_valid)
{
	const struct ruleset *set = load(one_of_each);
	size_t size = ruleset_size(set), passed = 0;
	unsigned char *copy = calloc(1, size + 1);

	ck_assert_ptr_nonnull(copy);
	memcpy(copy, set, size);
	ck_assert(ruleset_is_valid(copy, size));
	for (size_t bit = 0; bit < 8 * size; bit++) {
		copy[bit / 8] ^= 1U << bit % 8;
		passed += ruleset_is_valid(copy, size);
		copy[bit / 8] ^= 1U << bit % 8;
	}
	for (size_t other = 0; other <= size + 1; other++)
		passed += other != size && ruleset_is_valid(copy, other);
	ck_assert_uint_eq(passed, 0);
	free(copy);
}
END_TEST

TEST(a_number_out_of_its_range_is_not_valid_even_with_the_right_checksum)
{
	struct ruleset *set = (struct ruleset *)load(one_of_each);

	for (int setting = 0; setting < COMPILED_NUMBERS; setting++) {
		const int64_t most = setting_descriptors[setting].most;
		const int64_t numbers[] = {-1, most + 1, most, 0};

		for (size_t i = 0; i < sizeof(numbers) / sizeof(*numbers); i++) {
			set->rules[1].numbers[setting] = numbers[i];
			set->checksum = ruleset_checksum(set);
			ck_assert_int_eq(ruleset_is_valid(set, ruleset_size(set)), i >= 2);
		}
	}
}
END_TEST

/* A group's name in capitals is one such change, and must still find its group. */
TEST(a_set_that_is_valid_after_any_change_of_a_byte_can_be_edited)
{
	struct ruleset *set = (struct ruleset *)load(one_of_each), *edited;
	size_t size = ruleset_size(set), edits = 0, invalid = 0;
	unsigned char *bytes = (unsigned char *)set;

	for (size_t at = offsetof(struct ruleset, rules); at < size; at++) {
		/* After 256 steps the byte is as it was. */
		for (int step = 0; step < 256; step++) {
			bytes[at]++;
			set->checksum = ruleset_checksum(set);
			if (!ruleset_is_valid(set, size) ||
			    ruleset_with(set, system_sites(false), "raw:new limit=1", &edited) != 0)
				continue;
			edits++;
			invalid += !ruleset_is_valid(edited, ruleset_size(edited));
			free(edited);
		}
	}
	ck_assert_uint_gt(edits, 0);
	ck_assert_uint_eq(invalid, 0);
}
END_TEST

/* Running tables hold such bytes. If this fails, the table needs a new format number. */
TEST(the_compiled_form_has_not_changed)
{
	const struct ruleset *set = load(one_of_each);
	uint64_t checksum;

	if (__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__)
		test_skip("the recorded checksum is of little-endian bytes");
	memcpy(&checksum, set, sizeof(checksum));
	ck_assert_uint_eq(checksum, UINT64_C(4730897328371614020));
}
END_TEST
