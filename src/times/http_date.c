/* SPDX-License-Identifier: MIT */

/* For dates after 2038 on 32-bit systems. No time_t leaves this file. */
#if !defined(_TIME_BITS) && defined(_FILE_OFFSET_BITS)
#define _TIME_BITS 64
#endif

#include "times/http_date.h"

#include <locale.h>
#include <stdio.h>
#include <time.h>

enum { FIELDS = 6, FIELD_MAX = 4, TM_FIRST_YEAR = 1900, MEAN_YEAR_SECONDS = 31556952 };

/*
 * Servers punctuate and pad dates as they like, and C libraries differ in what
 * strptime() lets pass. So it sees each date in one spelling: "6,Nov,94,8:49:37,".
 */
struct respelt {
	char text[FIELDS * (FIELD_MAX + 1) + 1];
	size_t widths[FIELDS]; /* of the fields as they were written */
};

static const struct form {
	const char *format;
	size_t year_field;
} forms[] = {
	{"%d,%b,%Y,%T,", 2}, /* Sun, 06 Nov 1994 08:49:37 GMT; Sunday, 06-Nov-94 08:49:37 GMT */
	{"%b,%d,%T,%Y,", 5}, /* Sun Nov  6 08:49:37 1994 */
};

static bool is_separator(char c)
{
	return c == ' ' || c == '\t' || c == ',' || c == '-';
}

/* Takes the fields that follow the day of the week. */
static bool respell(struct span *text, struct respelt *out)
{
	char *end = out->text;

	for (size_t i = 0; i < FIELDS; i++) {
		span_take_while(text, is_separator);

		struct span field = span_take_while(text, ascii_is_digit);
		bool is_name = span_is_empty(field);

		if (is_name)
			field = span_take_while(text, ascii_is_letter);
		out->widths[i] = span_length(field);
		while (span_length(field) > 1 && *field.at == '0')
			field.at++;
		if (is_name ? span_length(field) != 3 : span_length(field) > FIELD_MAX)
			return false;
		end += sprintf(end, "%.*s%c", (int)span_length(field), field.at,
		               span_take(text, ":") ? ':' : ',');
	}
	return true;
}

static bool is_gmt(struct span zone)
{
	span_skip_spaces(&zone);
	return span_is_empty(zone) || span_is(zone, "gmt") || span_is(zone, "utc") ||
	       span_is(zone, "+0000");
}

/* Months are in English whatever the program's locale. musl has no strptime_l(). */
static const struct form *read_any_form(const char *text, struct tm *out)
{
	locale_t english = newlocale(LC_ALL_MASK, "C", (locale_t)0);
	const struct form *found = NULL;

	if (!english)
		return NULL;

	locale_t callers = uselocale(english);

	for (size_t i = 0; i < sizeof(forms) / sizeof(*forms) && !found; i++)
		if (strptime(text, forms[i].format, out))
			found = &forms[i];
	uselocale(callers);
	freelocale(english);
	return found;
}

/* The latest year with these two digits that is at most 50 years ahead. */
static int full_year(int two_digits, int64_t now)
{
	int latest = (int)(1970 + now / MEAN_YEAR_SECONDS + 50);

	return latest - (latest - two_digits) % 100;
}

static bool read_date(struct span text, int64_t now, struct tm *out)
{
	struct respelt respelt;
	const struct form *form;

	span_take_while(&text, ascii_is_letter); /* the day of the week adds nothing */
	if (!respell(&text, &respelt) || !is_gmt(text) ||
	    !(form = read_any_form(respelt.text, out)))
		return false;

	int year = out->tm_year + TM_FIRST_YEAR;
	size_t year_width = respelt.widths[form->year_field];

	if (year_width == 2)
		out->tm_year = full_year(year, now) - TM_FIRST_YEAR;
	return out->tm_sec <= 60 && (year_width == 2 || (year_width == 4 && year > 0));
}

/* False if there is no such day. */
static bool to_seconds(struct tm date, int64_t *out)
{
	/* timegm() makes 31 April into 1 May. A leap second must not look like that. */
	int day = date.tm_mday, second = date.tm_sec;

	date.tm_sec = 0;

	time_t minute = timegm(&date);

	if (minute == -1) /* beyond a 32-bit time_t, where the C library has no other */
		*out = date.tm_year + TM_FIRST_YEAR < 1970 ? 0 : INT64_MAX;
	else
		*out = (int64_t)minute + second;
	return date.tm_mday == day;
}

bool http_date_parse(struct span text, int64_t now, int64_t *out)
{
	struct tm date = {0};

	return read_date(text, now, &date) && to_seconds(date, out);
}

/* "Z", "+01:00", "-0130" or nothing. */
static bool read_zone(struct span text, int64_t *out_seconds)
{
	int sign = span_take(&text, "-") ? -1 : span_take(&text, "+");
	unsigned hours, minutes;

	*out_seconds = 0;
	if (!sign)
		return span_is(text, "z") || is_gmt(text);
	if (span_length(text) < 4 || !span_to_number(span_of(text.at, 2), 23, &hours))
		return false;
	text.at += 2;
	span_take(&text, ":");
	if (!span_to_number(text, 59, &minutes))
		return false;
	*out_seconds = sign * (int64_t)(hours * 3600 + minutes * 60);
	return hours <= 23 && minutes <= 59;
}

static bool is_in_fraction(char c)
{
	return ascii_is_digit(c) || c == '.';
}

bool iso_date_parse(struct span text, struct unix_time *out)
{
	char start[sizeof("2027-01-15T08:00:30")] = "";
	struct tm date = {0};
	int64_t zone_seconds;

	if (span_length(text) < sizeof(start) - 1)
		return false;
	memcpy(start, text.at, sizeof(start) - 1);
	text.at += sizeof(start) - 1;

	const char *end =
		strptime(start, strchr(start, ' ') ? "%Y-%m-%d %T" : "%Y-%m-%dT%T", &date);
	struct span fraction = span_take_while(&text, is_in_fraction);

	out->ns = 0;
	if (end != start + sizeof(start) - 1 || !read_zone(text, &zone_seconds) ||
	    !(span_is_empty(fraction) ||
	      (*fraction.at == '.' &&
	       duration_from_decimal(fraction, DURATION_SECOND, &out->ns))) ||
	    !to_seconds(date, &out->seconds))
		return false;
	if (out->seconds != INT64_MAX)
		out->seconds -= zone_seconds;
	return true;
}
