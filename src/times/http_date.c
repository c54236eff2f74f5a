/* SPDX-License-Identifier: MIT */

/* For dates after 2038 on 32-bit systems. No time_t leaves this file. */
#if !defined(_TIME_BITS) && defined(_FILE_OFFSET_BITS)
#define _TIME_BITS 64
#endif

#include "times/http_date.h"

#include <locale.h>
#include <string.h>
#include <time.h>

enum { TIDY_SIZE = 64, TM_FIRST_YEAR = 1900, MEAN_YEAR_SECONDS = 31556952 };

/* As tidy() leaves them, after the day of the week. */
static const char *const forms[] = {
	"%d %b %Y %T", /* Sun, 06 Nov 1994 08:49:37 GMT, and Sunday, 06-Nov-94 08:49:37 GMT */
	"%b %d %T %Y", /* Sun Nov  6 08:49:37 1994 */
};

static bool take_separator(struct span *text)
{
	const char *start = text->at;

	do
		span_skip_spaces(text);
	while (span_take(text, ",") || span_take(text, "-"));
	return text->at != start;
}

/*
 * Servers punctuate and pad as they like, and strptime() does not allow for that.
 * This leaves one space between fields, and no leading zeros. False if it is too long.
 */
static bool tidy(struct span text, char out[static TIDY_SIZE])
{
	size_t used = 0;
	char previous = ' ';

	while (!span_is_empty(text) && used < TIDY_SIZE - 1) {
		char next = *text.at;

		if (take_separator(&text))
			next = ' ';
		else
			text.at++;

		bool is_padding = next == '0' && !ascii_is_digit(previous) &&
		                  !span_is_empty(text) && ascii_is_digit(*text.at);

		if (!is_padding && !(next == ' ' && (previous == ' ' || previous == ':')))
			out[used++] = previous = next;
	}
	out[used] = '\0';
	return span_is_empty(text);
}

static bool is_gmt(const char *rest)
{
	struct span zone = span_trim(span_of(rest, strlen(rest)));

	return span_is_empty(zone) || span_is(zone, "gmt") || span_is(zone, "utc") ||
	       span_is(zone, "+0"); /* "+0000", tidied */
}

/* The months are in English whatever the program's locale. musl has no strptime_l(). */
static bool read_fields(const char *text, struct tm *out)
{
	locale_t english = newlocale(LC_ALL_MASK, "C", (locale_t)0);
	const char *rest = NULL;

	if (!english)
		return false;

	locale_t callers = uselocale(english);

	for (size_t i = 0; i < sizeof(forms) / sizeof(*forms) && !rest; i++)
		rest = strptime(text, forms[i], out);
	uselocale(callers);
	freelocale(english);
	return rest && is_gmt(rest);
}

/* The latest year with these two digits that is at most 50 years ahead. */
static int full_year(int two_digits, int64_t now)
{
	int latest = (int)(1970 + now / MEAN_YEAR_SECONDS + 50);

	return latest - (latest - two_digits) % 100;
}

bool http_date_parse(struct span text, int64_t now, int64_t *out)
{
	char tidied[TIDY_SIZE];
	struct tm date = {0};

	span_take_while(&text, ascii_is_letter); /* the day of the week adds nothing */
	if (!tidy(text, tidied) || !read_fields(tidied, &date))
		return false;
	if (date.tm_year + TM_FIRST_YEAR < 100)
		date.tm_year = full_year(date.tm_year + TM_FIRST_YEAR, now) - TM_FIRST_YEAR;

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
