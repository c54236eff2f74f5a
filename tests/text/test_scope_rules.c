/* SPDX-License-Identifier: MIT */
/* Rates, and the patterns of hosts, addresses and the total. */
#include "support/runner.h"
#include "text/rule_checks.h"

#include <errno.h>
#include <stdio.h>

#define NONE "1025" /* LIMIT_NONE */

static void expect_rate(const struct ruleset *set, enum domlock_kind kind, const char *key,
                        const char *expected)
{
	struct settings settings;
	char text[RATE_TEXT_SIZE];

	ruleset_match(set, kind, key, strlen(key), &settings);
	rate_format(&settings.rate, text);
	ck_assert_str_eq(text, expected);
}

static bool covers(const struct ruleset *set, enum domlock_kind kind, const char *key)
{
	struct settings settings;

	return ruleset_match(set, kind, key, strlen(key), &settings);
}

TEST(rate_reads_as_people_write_it)
{
	static const char *const cases[][2] = {
		{"10/s", "10/1s"},
		{"5000/1d,20/12s", "20/12s,5000/1d"},
		{"20/12s, 5000/d", "20/12s,5000/1d"},
		{"1000000000/366d,1/1ms,3/1.5s", "1/1ms,3/1500ms,1000000000/366d"},
		{"90000/60", "90000/1m"},
		{"NONE", "none"},
	};

	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		char rule[80];

		snprintf(rule, sizeof(rule), "* rate=%s limit=3", cases[i][0]);
		expect_rate(load(rule), DOMLOCK_SITE, "a.com", cases[i][1]);
		expect_settings(DOMLOCK_SITE, "a.com", "3 0 0 -");
	}
}
END_TEST

TEST(malformed_rate_is_refused_with_its_cause)
{
	expect_refused("* rate=20", "f:1: ", "is not COUNT/DURATION");
	expect_refused("* rate=20/", "f:1: ", "is not COUNT/DURATION");
	expect_refused("* rate=5,000/1d", "f:1: ", "no comma inside");
	expect_refused("* rate=0/1s", "f:1: ", "write limit=0");
	expect_refused("* rate=-1/1s", "f:1: ", "not a whole number");
	expect_refused("* rate=0.5/1s", "f:1: ", "not a whole number");
	expect_refused("* rate=1000000001/1s", "f:1: ", "from 1 to 1000000000");
	expect_refused("* rate=1/0s", "f:1: ", "from 1ms to 366 days");
	expect_refused("* rate=1/367d", "f:1: ", "366 days");
	expect_refused("* rate=1/60s,2/1m", "f:1: ", "two windows last");
	expect_refused("* rate=1/s,2/m,3/h,4/d", "f:1: ", "at most 3 windows");
}
END_TEST

TEST(rate_is_inherited_whole_and_none_lifts_it)
{
	const struct ruleset *set = load("* rate=1/s,9/m\n*.edu rate=5/h\nmit.edu "
	                                 "limit=4\nfree.edu rate=none\nhost:* limit=1");

	expect_rate(set, DOMLOCK_SITE, "a.com", "1/1s,9/1m");
	expect_rate(set, DOMLOCK_SITE, "mit.edu", "5/1h");
	expect_rate(set, DOMLOCK_SITE, "free.edu", "none");
	expect_rate(set, DOMLOCK_RAW, "a", "none");
	expect_rate(set, DOMLOCK_HOST, "a.com", "none");
}
END_TEST

TEST(group_has_one_rate)
{
	const struct ruleset *set = load("* rate=1/s\na.com group=g rate=7/m\nb.com group=g");

	expect_rate(set, DOMLOCK_SITE, "b.com", "7/1m");
	expect_rate(set, DOMLOCK_GROUP, "g", "7/1m");
	expect_refused("a.com group=g rate=7/m\nb.com group=g rate=8/m", "f:2: ", "rate");
	expect_refused("*.a rate=1/s\n*.b rate=9/m\nx.a group=g\nx.b group=g",
	               "f:", "inherit different rates");
}
END_TEST

TEST(scope_inherits_from_its_own_kind_alone)
{
	const struct ruleset *set = load("* limit=1 gap=9s\nhost:*.a.com "
	                                 "interval=5ms\nhost:x.a.com limit=3\ntotal:* limit=500");

	expect_settings(DOMLOCK_HOST, "x.a.com", "3 0 5 -");
	expect_settings(DOMLOCK_HOST, "y.z.a.com", NONE " 0 5 -");
	expect_settings(DOMLOCK_TOTAL, "*", "500 0 0 -");
	ck_assert(!covers(set, DOMLOCK_HOST, "b.com") && !covers(set, DOMLOCK_HOST, "xa.com"));
	ck_assert(!covers(set, DOMLOCK_ADDRESS, "10.0.0.1"));
	expect_refused("ip:* gap=1s", "f:1: ", "has a gap but no limit");
}
END_TEST

TEST(longest_range_wins_and_inherits_from_the_shorter)
{
	const struct ruleset *set =
		load("ip:10.0.0.0/8 limit=8 interval=1ms\nip:10.128.0.0/9 limit=9\n"
	             "ip:10.128.0.1 limit=32\nip:2001:db8::/32 limit=6\nip:0.0.0.0/0 limit=4");

	expect_settings(DOMLOCK_ADDRESS, "10.127.255.255", "8 0 1 -");
	expect_settings(DOMLOCK_ADDRESS, "10.128.0.0", "9 0 1 -");
	expect_settings(DOMLOCK_ADDRESS, "10.128.0.1", "32 0 1 -");
	expect_settings(DOMLOCK_ADDRESS, "11.0.0.0", "4 0 0 -");
	expect_settings(DOMLOCK_ADDRESS, "2001:db8:ffff::1", "6 0 0 -");
	ck_assert(!covers(set, DOMLOCK_ADDRESS, "2001:db9::") &&
	          !covers(set, DOMLOCK_ADDRESS, "a00::"));
}
END_TEST

TEST(malformed_scope_is_refused_with_its_cause)
{
	expect_refused("ip:10.0.0.1/8 limit=1", "f:1: ", "write ip:10.0.0.0/8");
	expect_refused("ip:10.0.0.0/33 limit=1", "f:1: ", "from 0 to 32");
	expect_refused("ip:::/129 limit=1", "f:1: ", "from 0 to 128");
	expect_refused("ip:10.0.0.0/ limit=1", "f:1: ", "from 0 to 32");
	expect_refused("ip:10.0.* limit=1", "f:1: ", "not an address or a range");
	expect_refused("ip:10.0.0.1-10.0.0.9 limit=1", "f:1: ", "not an address or a range");
	expect_refused("ip:a.com limit=1", "f:1: ", "not an address or a range");
	expect_refused("total:sites limit=1", "f:1: ", "total:*");
	expect_refused("host:a.*.com limit=1", "f:1: ", "*");
}
END_TEST

TEST(host_with_a_port_is_still_a_site)
{
	ck_assert(!ruleset_has_scopes(load("host:8080 limit=1\nip:80 limit=3\ntotal:1 limit=4")));
	expect_settings(DOMLOCK_SITE, "ip", "3 0 0 -");
}
END_TEST

TEST(dump_is_canonical_and_loads_back)
{
	static const char dump[] = "host:* rate=none\n"
				   "host:api.xn--bcher-kva.example rate=20/12s,5000/1d\n"
				   "ip:* limit=4\n"
				   "ip:192.0.2.0/24 group=rack\n"
				   "ip:2001:db8::1 limit=1\n"
				   "total:* limit=500\n";

	load("TOTAL:* limit=500\nip:[2001:DB8:0::1]/128 limit=1\nip:::ffff:192.0.2.0/120 "
	     "group=rack\n"
	     "ip:* limit=4\nhost:API.bücher.example rate=5000/d,20/12s\nhost:* rate=none");
	expect_dump(dump);
	load(dump);
	expect_dump(dump);
	ck_assert_int_eq(change(ruleset_without, "ip:192.0.2.0/24"), 0);
	ck_assert_int_eq(change(ruleset_without, "ip:192.0.2.0/24"), -ENOENT);
}
END_TEST

TEST(ten_thousand_rules_still_fit_beside_a_hundred_rates)
{
	enum { COUNT = 10000 };
	static char text[COUNT * 64];
	size_t used = 0;

	for (int i = 0; i < COUNT; i++)
		used += (size_t)sprintf(text + used, "site-%026d.com %s\n", i,
		                        i % 100 ? "limit=3" : "rate=1/s");
	ck_assert_uint_le(ruleset_size(load(text)),
	                  RULESET_ROOM_FIXED + COUNT * RULE_ROOM_EXTENDED);
}
END_TEST
