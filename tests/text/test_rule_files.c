/* SPDX-License-Identifier: MIT */
/* Reading and writing rules. test_rules.c is about what they mean. */
#include "support/runner.h"
#include "text/rule_checks.h"
#include "text/system_sites.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uchar.h>

static const char canonical[] = "* limit=2 gap=1s\nexample.com limit=4\n";

TEST(files_read_the_same_however_they_were_saved)
{
	static const char *const forms[] = {
		"* limit=2 gap=1s\r\nexample.com limit=4\r\n",
		"* limit=2 gap=1s\rexample.com limit=4\r",
		"\ufeff* limit=2 gap=1s\n\ufeffexample.com limit=4",
		"\n\n  * limit=2 gap=1s  \n \t\n\texample.com\tlimit=4\n\n",
		"*\u00a0limit=2\u202fgap=1s\u00a0\n\u00a0\nexample.com\u3000limit=4\n",
		"# caf\xe9\n* limit=2 gap=1s # limit=9\n  #\nexample.com limit=4#, gap=1\n",
		"* LIMIT=2 Gap=1S\nExample.COM. limit=04\n",
		"* limit = 2 gap =1000ms\nexample.com limit=\t4\n",
		"*, limit=2, gap=1,\nexample.com,limit=4\n",
		"* limit=2,gap=1.0s\nhttps://example.com:8443/a,b?limit=9#top limit=4\n",
		"* limit=2 gap=1s\nhttps://www.example.com/, limit=4\n",
		"example.com limit=4 limit=4\n* gap=1s\n* limit=2\nexample.com limit=4\n",
		"\"*\" \"limit=2\" gap='1 s'\n\u201cexample.com\u201d limit=\u20184\u2019\n",
		"\"*\": \"limit\": \"2\",\"gap\": 1\n\"https://example.com/a,b\",limit=4\n",
		"* limit: 2 gap:1000 ms\nexample.com: limit : 4 # it's 4\n",
		"* gap=1 second, limit=2\nexample.com limit=4\n",
		"* gap=0 min 1 sec limit=2\nexample.com limit=4\n",
	};

	for (size_t i = 0; i < sizeof(forms) / sizeof(*forms); i++) {
		load(forms[i]);
		expect_dump(canonical);
	}
}
END_TEST

TEST(quotes_are_part_of_a_raw_name_only_inside_it_and_rates_may_be_spaced)
{
	load("'raw:it's' rate=100/min, 5 / 2 seconds limit=1\nraw:\"a\" rate=\"9/ day\"");
	expect_dump("raw:\"a\" rate=9/1d\nraw:it's limit=1 rate=5/2s,100/1m\n");
	ck_assert_int_eq(change(ruleset_without, "\"raw:it's\""), 0);
}
END_TEST

TEST(the_rarest_spaces_separate_settings_but_may_be_part_of_a_pattern)
{
	load("raw:a\u2028b\xc2\x85 limit=1\u2028gap=1s\nraw:a\u2028b limit=2");
	expect_settings(DOMLOCK_RAW, "a\u2028b\xc2\x85", "1 1000 0 -");
	ck_assert_int_eq(change(ruleset_without, "raw:a\u2028b\xc2\x85\n"), 0);
	expect_dump("raw:a\\xe2\\x80\\xa8b limit=2\n");
}
END_TEST

TEST(utf16_is_read_in_both_byte_orders_with_or_without_a_mark)
{
	char16_t text[] = u"\ufeffbücher.de limit=1\r\nraw:€😀 limit=3\r\n";
	size_t size = sizeof(text) - sizeof(*text);

	for (int order = 0; order < 2; order++) {
		for (size_t skip = 0; skip <= 2; skip += 2) {
			load_bytes((char *)text + skip, size - skip);
			expect_dump("xn--bcher-kva.de limit=1\n"
			            "raw:\\xe2\\x82\\xac\\xf0\\x9f\\x98\\x80 limit=3\n");
		}
		expect_bytes_refused((char *)text, size - 5, "f:2: ", "UTF-16");
		for (size_t i = 0; text[i]; i++)
			text[i] = __builtin_bswap16(text[i]);
	}
	expect_bytes_refused("\xff\xfe\x00\xd8x\0", 6, "f:1: ", "UTF-16");
	expect_bytes_refused("\xff\xfe\0\0*\0\0\0", 8, "f:1: ", "not text in UTF-8 or UTF-16");
}
END_TEST

TEST(a_bad_setting_is_refused_with_its_file_line_and_word)
{
	expect_refused("\r\n# c\r\n* limt=2", "f:3: ", "unknown setting \"limt\"");
	expect_refused("* speed=2", "f:1: ",
	               "; there are limit, gap, interval, group, rate, gap_factor and max_pause");
	expect_refused("* =2", "f:1: ", "\"=2\"");
	expect_refused("* limit", "f:1: ", "\"limit\" has no value");
	expect_refused("* limit= # none", "f:1: ", "\"limit\" has no value");
	expect_refused("* limit=two", "f:1: ", "\"two\"");
	expect_refused("* limit=-1", "f:1: ", "\"-1\"");
	expect_refused("* limit=1025", "f:1: ", "\"1025\" is not a whole number from 0 to 1024");
	expect_refused("* limit=18446744073709551617", "f:1: ", "0 to 1024");
	expect_refused("* limit=1,000", "f:1: ", "\"1,000\" has a decimal comma, or one between");
	expect_refused("* gap=1,5s", "f:1: ", "\"1,5s\" has a decimal comma");
	expect_refused("* gap_factor=0,5", "f:1: ", "decimal comma");
	expect_refused("* rate=1,5/s", "f:1: ", "no comma inside");
	expect_refused("* gap=1h 30", "f:1: ", "\"1h 30\" is not a duration");
	expect_refused("* limit=1 000", "f:1: ", "\"1 000\" is not a whole number");
	expect_refused("* gap=5'", "f:1: ", "\"5'\" is not a duration");
	expect_refused("* gap=\"5", "f:1: ", "never closed");
	expect_refused("* delay=1",
	               "f:1: ", "write gap for a rest after each request, or interval");
	expect_refused("* Crawl-Delay: 1", "f:1: ", "write gap");
	expect_refused("* gap=fast", "f:1: ", "\"fast\" is not a duration");
	expect_refused("* interval=367d", "f:1: ", "\"367d\" is longer than 366 days");
	expect_refused("* group=a/b", "f:1: ", "\"a/b\"");
	expect_refused("example.com # limit=1", "f:1: ", "\"example.com\" has no settings");
	expect_refused("* limit=1 limit=2", "f:1: ", "limit=2 conflicts with limit=1");
	expect_refused("a.com gap=1s\n\nA.com. gap=2s",
	               "f:3: ", "\"a.com gap=2s\" conflicts with \"a.com gap=1s\" on line 1");
	expect_bytes_refused("* limit=1\n\0", 11, "f:2: ", "NUL");
}
END_TEST

TEST(a_pattern_that_cannot_mean_what_it_says_is_refused)
{
	expect_refused("blog.example.com limit=1", "f:1: ", "write example.com");
	expect_refused("www.example.com limit=1", "f:1: ", "write example.com");
	expect_refused("https://me.wordpress.com/ limit=0", "f:1: ", "write wordpress.com");
	expect_refused("*.example.com limit=1", "f:1: ", "write example.com");
	expect_refused("*.blog.example.com limit=1", "f:1: ", "write example.com");
	expect_refused(".edu limit=1", "f:1: ", "*.edu");
	expect_refused("example.* limit=1", "f:1: ", "\"example.*\"");
	expect_refused("*example.com limit=1", "f:1: ", "\"*example.com\"");
	expect_refused("\u201cexample.com limit=1", "f:1: ", "the quotation mark \u201c");
	expect_refused("api.example.com limit=1", "f:1: ", "site, or host:api.example.com for");
	expect_refused(".example.com limit=1",
	               "f:1: ", "write example.com for the whole site, or host:*.example.com");
	expect_refused("limit=1", "f:1: ", "bad pattern \"limit=1\"");
	expect_refused(",limit=1", "f:1: ", "bad pattern");
	expect_refused("10.0.0.0/8 limit=1", "f:1: ", "ranges");
	expect_refused("*.10.0.0.1 limit=1", "f:1: ", "address");
	expect_refused("raw: limit=1", "f:1: ", "raw:*");
	expect_refused("raw:a*b limit=1", "f:1: ", "\\x2a");
	expect_refused("raw:C:\\dir limit=1", "f:1: ", "\\x5c");
}
END_TEST

TEST(an_exact_host_table_takes_patterns_for_subdomains)
{
	static const char text[] = "blog.example.com limit=5\n*.example.com limit=7";
	struct ruleset *set;
	struct settings blog, other, bare;

	ck_assert_int_eq(ruleset_parse(system_sites(true), text, strlen(text), "f", &set), 0);
	ruleset_match(set, DOMLOCK_SITE, "blog.example.com", 16, &blog);
	ruleset_match(set, DOMLOCK_SITE, "a.b.example.com", 15, &other);
	ruleset_match(set, DOMLOCK_SITE, "example.com", 11, &bare);
	ck_assert(blog.limit == 5 && other.limit == 7 && bare.limit == 2);
	free(set);
}
END_TEST

TEST(a_dump_is_sorted_and_canonical)
{
	static const char dump[] = "* gap=0s\n"
				   "*.co.uk interval=90s\n"
				   "*.xn--fiqs8s limit=1024\n"
				   "127.0.0.1 limit=0\n"
				   "[::1] gap=1500us\n"
				   "b.com limit=1 gap=2m interval=366d group=cdn\n"
				   "raw:* group=none\n"
				   "raw:\\x2a* limit=1\n"
				   "raw:A#\\x20\\x00\\x2c\\x5c limit=1\n";

	load("RAW:A#\\x20\\x00\\X2C\\x5c limit=1\nraw:\\x2a* limit=1\nraw:* group=None\n"
	     "b.com group=CDN interval=8784h gap=120 limit=1\n0::1 gap=1.5ms\n127.1 limit=0\n"
	     "*.中国 limit=1024\n*.CO.UK interval=1.5m\n* gap=0");
	expect_dump(dump);
	ck_assert_uint_eq(ruleset_count(load(dump)), 9);
	expect_dump(dump);
}
END_TEST

TEST(sizes_are_limited_exactly)
{
	char *text = malloc(DOMLOCK_RULES_MAX + 1);
	struct ruleset *set;

	ck_assert_ptr_nonnull(text);
	sprintf(text, "raw:%0251d limit=1 group=%063d", 0, 0);
	load(text);
	sprintf(text, "raw:%0251d* limit=1", 0);
	expect_refused(text, "f:1: ", "255 bytes");
	sprintf(text, "raw:%0250dé limit=1", 0);
	expect_refused(text, "f:1: ", "255 bytes");
	sprintf(text, "raw:%0999d limit=1", 0);
	expect_refused(text, "f:1: ", "255 bytes");
	sprintf(text, "* group=%064d", 0);
	expect_refused(text, "f:1: ", "up to 63");

	memset(text, '#', DOMLOCK_RULES_MAX + 1);
	ck_assert_uint_eq(ruleset_count(load_bytes(text, DOMLOCK_RULES_MAX)), 0);
	ck_assert_int_eq(ruleset_parse(system_sites(false), text, DOMLOCK_RULES_MAX + 1, "f", &set),
	                 -EFBIG);
	ck_assert_str_eq(domlock_explain(-EFBIG), "f: a rule file may have at most 16 MiB");
	free(text);
}
END_TEST

TEST(setting_a_rule_keeps_its_other_settings)
{
	load(canonical);
	ck_assert_int_eq(change(ruleset_with, "* limit=3 interval=1ms\n"), 0);
	ck_assert_int_eq(change(ruleset_with, "A.org gap=2s"), 0);
	expect_dump("* limit=3 gap=1s interval=1ms\na.org gap=2s\nexample.com limit=4\n");
	expect_settings(DOMLOCK_SITE, "a.org", "3 2000 1 -");

	ck_assert_int_eq(change(ruleset_with, "a.org speed=9"), -EINVAL);
	ck_assert_int_eq(strncmp(domlock_explain(-EINVAL), "unknown setting \"speed\"", 23), 0);
	ck_assert_int_eq(change(ruleset_with, "a.org limit=1 #\nb.org limit=1"), -EINVAL);
	ck_assert_int_eq(change(ruleset_with, " # nothing"), -EINVAL);
	ck_assert_int_eq(change(ruleset_with, NULL), -EINVAL);
}
END_TEST

TEST(removing_a_rule_takes_any_spelling_of_its_pattern)
{
	load(canonical);
	ck_assert_int_eq(change(ruleset_without, " https://EXAMPLE.com/ "), 0);
	ck_assert_int_eq(change(ruleset_without, "example.com"), -ENOENT);
	ck_assert_int_eq(change(ruleset_without, "raw:*"), -ENOENT);
	ck_assert_int_eq(change(ruleset_without, "* limit=2"), -EINVAL);
	ck_assert_int_eq(change(ruleset_without, "*"), 0);
	ck_assert_int_eq(change(ruleset_without, "*"), -ENOENT);
	expect_dump("");
	expect_settings(DOMLOCK_SITE, "example.com", "2 0 0 -");

	load("raw:a limit=1");
	ck_assert_int_eq(change(ruleset_without, "raw:a limit=1"), -EINVAL);
	load("a.com limit=1");
	ck_assert_int_eq(change(ruleset_without, "http://a.com/ http://b.com/"), -EINVAL);
}
END_TEST

TEST(the_example_file_is_polite)
{
	char text[4096];
	FILE *file = fopen(POLITE_RULES, "r");

	ck_assert_ptr_nonnull(file);
	load_bytes(text, fread(text, 1, sizeof(text), file));
	ck_assert(feof(file));
	fclose(file);
	expect_settings(DOMLOCK_SITE, "example.com", "2 1000 0 -");
	expect_settings(DOMLOCK_SITE, "wordpress.com", "16 1000 0 -");
}
END_TEST
