/* SPDX-License-Identifier: MIT */
/* Durations and Retry-After. */
#include "support/child.h"
#include "support/runner.h"
#include "times/retry_after.h"

#include <domlock.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define HOUR (3600 * SECOND)
#define NONSENSE (-1)

static int64_t duration(const char *text)
{
	int64_t ns = NONSENSE;
	int error = domlock_parse_duration(text, &ns);

	ck_assert_int_eq(error, ns == NONSENSE ? -EINVAL : 0);
	return ns;
}

TEST(durations_are_exact)
{
	ck_assert_int_eq(duration("250ms"), 250 * MS);
	ck_assert_int_eq(duration("1.5s"), 1500 * MS);
	ck_assert_int_eq(duration("2m"), 120 * SECOND);
	ck_assert_int_eq(duration("0.1h"), 360 * SECOND);
	ck_assert_int_eq(duration("1d"), 24 * HOUR);
	ck_assert_int_eq(duration("7us"), 7000);
	ck_assert_int_eq(duration("3"), 3 * SECOND);
	ck_assert_int_eq(duration(".29"), 290 * MS);
	ck_assert_int_eq(duration("0"), 0);
	ck_assert_int_eq(duration(" 10 MS\r\n"), 10 * MS);
	ck_assert_int_eq(duration("0000000000000000000001.0000000000000000000000"), SECOND);
	ck_assert_int_eq(duration("9223372036.854775806"), INT64_MAX - 1);
}
END_TEST

TEST(units_may_be_words_and_parts_add_up)
{
	ck_assert_int_eq(duration("500 ms"), 500 * MS);
	ck_assert_int_eq(duration("2 Seconds"), 2 * SECOND);
	ck_assert_int_eq(duration("1min"), 60 * SECOND);
	ck_assert_int_eq(duration("3 mins"), 180 * SECOND);
	ck_assert_int_eq(duration("1h30m"), 5400 * SECOND);
	ck_assert_int_eq(duration("1 day 2 hrs 0.5 sec"), 26 * HOUR + 500 * MS);
	ck_assert_int_eq(duration("106751d 24h"), NONSENSE);
}
END_TEST

TEST(a_tiny_duration_does_not_become_zero)
{
	ck_assert_int_eq(duration("0.00000000000000000000001"), 1);
}
END_TEST

TEST(anything_else_is_not_a_duration)
{
	static const char *const texts[] = {
		NULL,         "",        "s",
		".",          "-1",      "+1",
		"1,5s",       "1.2.3",   "1e3",
		"0x10",       "inf",     "1h30",
		"30m1h",      "1s1s",    "1 month",
		"1 s s",      "1 2",     "1x",
		"9223372037", "106752d", "18446744073709551617ns",
	};

	for (size_t i = 0; i < sizeof(texts) / sizeof(*texts); i++)
		ck_assert_int_eq(duration(texts[i]), NONSENSE);
	duration("soon");
	ck_assert_ptr_nonnull(strstr(domlock_explain(-EINVAL), "\"soon\" is not a duration"));
	ck_assert_int_eq(domlock_parse_duration("1s", NULL), -EINVAL);
}
END_TEST

static int64_t pause_at(time_t seconds, long nanoseconds, const char *value)
{
	struct unix_time now = {seconds, nanoseconds};
	int64_t ns;

	return retry_after_parse(span_of(value, strlen(value)), now, &ns) ? ns : NONSENSE;
}

/* On Friday 15 January 2027, a quarter of a second after 08:00 GMT. */
static int64_t pause_for(const char *value)
{
	return pause_at(1800000000, 250 * MS, value);
}

TEST(retry_after_takes_the_three_date_forms)
{
	ck_assert_int_eq(pause_for("Fri, 15 Jan 2027 08:00:30 GMT"), 29750 * MS);
	ck_assert_int_eq(pause_for("Friday, 15-Jan-27 08:00:30 GMT"), 29750 * MS);
	ck_assert_int_eq(pause_for("Fri Jan 15 08:00:30 2027"), 29750 * MS);
	ck_assert_int_eq(pause_for("Mon Feb  1 08:00:00 2027"), HOUR * 24 * 17 - 250 * MS);
	ck_assert_int_eq(pause_for(" fri, 15 JAN 2027 8:00:30 +0000\r\n"), 29750 * MS);
	ck_assert_int_eq(pause_for("Fri, 15 Jan 2027 08:00:00 GMT"), 0);
	ck_assert_int_eq(pause_for("Fri, 31 Dec 9999 23:59:60 GMT"), INT64_MAX);
}
END_TEST

TEST(a_date_may_be_punctuated_and_padded_loosely)
{
	static const char *const values[] = {
		"15 Jan 2027 08:00:30",       "Mon,15-Jan-2027,08:00:30UTC",
		"Fri15Jan2027 8:0:30",        "Fri,\t015 - Jan - 2027  008: 00: 030\u00a0GMT",
		"Fri Jan 15 08:00:30 27 GMT",
	};

	for (size_t i = 0; i < sizeof(values) / sizeof(*values); i++)
		ck_assert_msg(pause_for(values[i]) == 29750 * MS, "%s", values[i]);
	ck_assert_int_eq(pause_for("Mon, 01 Jan 0030 00:00:00 GMT"), 0);
}
END_TEST

TEST(a_date_is_in_gmt_whatever_the_local_zone)
{
	setenv("TZ", "EST5EDT,M3.2.0,M11.1.0", 1);
	tzset();
	ck_assert_int_eq(pause_for("Thu, 15 Jul 2027 08:00:00 GMT"), HOUR * 24 * 181 - 250 * MS);
}
END_TEST

TEST(a_two_digit_year_is_at_most_fifty_years_ahead)
{
	ck_assert_int_gt(pause_for("Friday, 01-Jan-77 00:00:00 GMT"), HOUR * 24 * 365 * 49);
	ck_assert_int_eq(pause_for("Sunday, 01-Jan-78 00:00:00 GMT"), 0);
}
END_TEST

TEST(dates_agree_with_the_c_library)
{
	for (time_t then = 1; then < INT32_MAX - 1000003; then += 1000003) {
		char text[64];

		strftime(text, sizeof(text), "%a, %d %b %Y %T GMT", gmtime(&then));
		ck_assert_int_eq(pause_at(0, 0, text), then * SECOND);
	}
	ck_assert_int_eq(pause_for("Mon, 29 Feb 2100 00:00:00 GMT"), NONSENSE);
}
END_TEST

TEST(retry_after_gives_the_default_for_nonsense)
{
	static const char *const values[] = {
		NULL,
		"",
		"soon",
		"-5",
		"5m",
		"1e3",
		"Fri, 15 Jan 2027",
		"Fri, 31 Apr 2027 08:00:30 GMT",
		"Fri, 00 Jan 2027 08:00:30 GMT",
		"Fri, 15 Jan 2027 24:00:30 GMT",
		"Fri, 15 Jan 2027 08:00:61 GMT",
		"Fri, 15 Jan 202 08:00:30 GMT",
		"Fri Jan 15 08:00:302027",
		"Fri, 15 Jan 20270 08:00:30 GMT",
		"Fri, 15 Jan 2027 08:00:30 PST",
	};

	for (size_t i = 0; i < sizeof(values) / sizeof(*values); i++)
		ck_assert_int_eq(domlock_retry_after(values[i], 7, HOUR), 7);
}
END_TEST

TEST(retry_after_stays_between_zero_and_the_cap)
{
	ck_assert_int_eq(domlock_retry_after("120", 7, HOUR), 120 * SECOND);
	ck_assert_int_eq(domlock_retry_after(" 1.5\r\n", 7, HOUR), 1500 * MS);
	ck_assert_int_eq(domlock_retry_after("0", 7, HOUR), 0);
	ck_assert_int_eq(domlock_retry_after("Sun, 06 Nov 1994 08:49:37 GMT", 7, HOUR), 0);
	ck_assert_int_eq(domlock_retry_after("Sat, 06 Nov 2194 08:49:37 GMT", 7, HOUR), HOUR);
	ck_assert_int_eq(domlock_retry_after("99999999999999999999999", 7, HOUR), HOUR);
	ck_assert_int_eq(domlock_retry_after(NULL, 2 * HOUR, HOUR), HOUR);
	ck_assert_int_eq(domlock_retry_after(NULL, -5, HOUR), 0);
	ck_assert_int_eq(domlock_retry_after("120", 7, -5), 0);
	ck_assert_int_eq(domlock_retry_after("120", 7, DOMLOCK_FOREVER), 120 * SECOND);
}
END_TEST
