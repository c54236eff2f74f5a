/* SPDX-License-Identifier: MIT */
#include "times/retry_after.h"

#include "times/duration.h"

#include <domlock.h>
#include <string.h>

enum { MONTHS = 12, DAY_SECONDS = 86400, MEAN_YEAR_SECONDS = 31556952, YEAR_MAX = 9999 };

struct date {
	unsigned year, month, day; /* January is 0, and its first day is 1 */
	unsigned seconds;          /* into the day */
};

static bool is_separator(char c)
{
	return c == ' ' || c == '\t' || c == ',' || c == '-';
}

static struct span take_field(struct span *text, bool (*wanted)(char))
{
	span_take_while(text, is_separator);
	return span_take_while(text, wanted);
}

static bool take_number(struct span *text, unsigned most, unsigned *out)
{
	return span_to_number(take_field(text, ascii_is_digit), most, out) && *out <= most;
}

static bool take_month(struct span *text, struct date *date)
{
	static const char names[MONTHS][4] = {"jan", "feb", "mar", "apr", "may", "jun",
	                                      "jul", "aug", "sep", "oct", "nov", "dec"};
	struct span rest = *text, word = take_field(&rest, ascii_is_letter);

	for (date->month = 0; date->month < MONTHS; date->month++) {
		if (span_is(word, names[date->month])) {
			*text = rest;
			return true;
		}
	}
	return false;
}

static bool take_time(struct span *text, struct date *date)
{
	unsigned hour, minute, second;

	if (!take_number(text, 23, &hour) || !span_take(text, ":") ||
	    !take_number(text, 59, &minute) || !span_take(text, ":") ||
	    !take_number(text, 60, &second))
		return false;
	date->seconds = (hour * 60 + minute) * 60 + second;
	return true;
}

static bool take_year(struct span *text, time_t now, struct date *date)
{
	struct span digits = take_field(text, ascii_is_digit);

	if (!span_to_number(digits, YEAR_MAX, &date->year))
		return false;
	if (span_length(digits) == 2) {
		/* The latest such year that is at most 50 years ahead. */
		unsigned latest = (unsigned)(1970 + now / MEAN_YEAR_SECONDS + 50);

		date->year = latest - (latest - date->year) % 100;
		return true;
	}
	return span_length(digits) == 4 && date->year > 0;
}

static unsigned month_days(unsigned year, unsigned month)
{
	static const unsigned char days[MONTHS] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
	bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);

	return days[month] + (month == 1 && is_leap);
}

/*
 *	Sun, 06 Nov 1994 08:49:37 GMT
 *	Sunday, 06-Nov-94 08:49:37 GMT
 *	Sun Nov  6 08:49:37 1994
 */
static bool read_date(struct span text, time_t now, struct date *date)
{
	bool whole;

	span_take_while(&text, ascii_is_letter); /* the day of the week adds nothing */
	if (take_month(&text, date))
		whole = take_number(&text, 31, &date->day) && take_time(&text, date) &&
		        take_year(&text, now, date);
	else
		whole = take_number(&text, 31, &date->day) && take_month(&text, date) &&
		        take_year(&text, now, date) && take_time(&text, date);

	span_skip_spaces(&text);
	return whole && date->day >= 1 && date->day <= month_days(date->year, date->month) &&
	       (span_is_empty(text) || span_is(text, "gmt") || span_is(text, "utc") ||
	        span_is(text, "+0000"));
}

static int64_t days_before_year(int64_t year)
{
	return (year - 1) * 365 + (year - 1) / 4 - (year - 1) / 100 + (year - 1) / 400;
}

/* Not timegm(), which takes a lock and reads the time zone's file. */
static int64_t unix_seconds(const struct date *date)
{
	int64_t days = days_before_year(date->year) - days_before_year(1970) + date->day - 1;

	for (unsigned month = 0; month < date->month; month++)
		days += month_days(date->year, month);
	return days * DAY_SECONDS + date->seconds;
}

bool retry_after_parse(struct span value, struct timespec now, int64_t *out_ns)
{
	struct date date;

	value = span_trim(value);
	if (duration_from_decimal(value, DURATION_SECOND, out_ns))
		return true;
	if (!read_date(value, now.tv_sec, &date))
		return false;

	int64_t seconds = unix_seconds(&date) - now.tv_sec;

	if (seconds <= 0)
		*out_ns = 0;
	else if (seconds > INT64_MAX / DURATION_SECOND)
		*out_ns = INT64_MAX;
	else
		*out_ns = seconds * DURATION_SECOND - now.tv_nsec;
	return true;
}

int64_t domlock_retry_after(const char *value, int64_t default_ns, int64_t cap_ns)
{
	struct timespec now;
	int64_t ns;

	clock_gettime(CLOCK_REALTIME, &now);
	if (!value || !retry_after_parse(span_of(value, strlen(value)), now, &ns))
		ns = default_ns;
	if (ns > cap_ns && cap_ns != DOMLOCK_FOREVER)
		ns = cap_ns;
	return ns < 0 ? 0 : ns;
}
