/* SPDX-License-Identifier: MIT */
#include "times/duration.h"

#include "sys/error.h"

#include <domlock.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const struct unit {
	const char *name; /* as it is printed */
	int64_t ns;
	const char *words[2]; /* each of which may have an "s" added */
} units[] = {
	{"d", DURATION_DAY, {"day"}},
	{"h", 3600 * DURATION_SECOND, {"hour", "hr"}},
	{"m", 60 * DURATION_SECOND, {"minute", "min"}},
	{"s", DURATION_SECOND, {"second", "sec"}},
	{"ms", 1000000, {"millisecond", "msec"}},
	{"us", 1000, {"microsecond", "usec"}},
	{"ns", 1, {"nanosecond", "nsec"}},
};

bool duration_from_decimal(struct span number, int64_t unit_ns, int64_t *out_ns)
{
	struct span whole = span_take_while(&number, ascii_is_digit);
	struct span fraction = {number.at, number.at};
	int64_t count = 0, fraction_ns = 0;
	bool overflow = false;

	if (span_take(&number, "."))
		fraction = span_take_while(&number, ascii_is_digit);
	if (!span_is_empty(number) || (span_is_empty(whole) && span_is_empty(fraction)))
		return false;

	for (; whole.at < whole.end && !overflow; whole.at++)
		overflow = __builtin_mul_overflow(count, 10, &count) ||
		           __builtin_add_overflow(count, *whole.at - '0', &count);
	/* From the last digit, so that it is exact however many there are. */
	while (fraction.end > fraction.at)
		fraction_ns = (fraction_ns + (*--fraction.end - '0') * unit_ns + 9) / 10;

	if (overflow || __builtin_mul_overflow(count, unit_ns, out_ns) ||
	    __builtin_add_overflow(*out_ns, fraction_ns, out_ns))
		*out_ns = INT64_MAX;
	return true;
}

static bool is_in_number(char c)
{
	return ascii_is_digit(c) || c == '.';
}

int duration_refuse_comma(struct span text)
{
	for (const char *at = text.at; at + 2 < text.end; at++)
		if (ascii_is_digit(at[0]) && at[1] == ',' && ascii_is_digit(at[2]))
			return error_set(-EINVAL,
			                 QUOTED
			                 " has a decimal comma, or one between thousands; write "
			                 "numbers like 1.5 and 1000",
			                 QUOTE(text));
	return 0;
}

int duration_parse(struct span text, int64_t *out_ns)
{
	struct span trimmed = span_trim(text);
	int64_t ns;
	int error = duration_refuse_comma(text);

	if (error)
		return error;
	if (!duration_from_decimal(trimmed, DURATION_SECOND, &ns) &&
	    !duration_from_parts(trimmed, &ns))
		return error_set(-EINVAL,
		                 QUOTED " is not a duration such as 250ms, 1.5s, 2m or 1h30m",
		                 QUOTE(text));
	if (ns == INT64_MAX)
		return error_set(-EINVAL, "the duration " QUOTED " is over 292 years", QUOTE(text));
	*out_ns = ns;
	return 0;
}

bool duration_from_parts(struct span text, int64_t *out_ns)
{
	int64_t unit_ns = INT64_MAX, ns;

	*out_ns = 0;
	do {
		struct span number = span_take_while(&text, is_in_number);
		int64_t previous_ns = unit_ns;

		span_skip_spaces(&text);
		if (!duration_of_unit(span_take_while(&text, ascii_is_letter), &unit_ns) ||
		    unit_ns >= previous_ns || !duration_from_decimal(number, unit_ns, &ns))
			return false;
		if (__builtin_add_overflow(*out_ns, ns, out_ns))
			*out_ns = INT64_MAX;
		span_skip_spaces(&text);
	} while (!span_is_empty(text));
	return true;
}

int64_t duration_until(struct unix_time then, struct unix_time now)
{
	int64_t seconds, ns;

	if (then.seconds < now.seconds)
		return 0;
	if (__builtin_sub_overflow(then.seconds, now.seconds, &seconds) ||
	    __builtin_mul_overflow(seconds, DURATION_SECOND, &ns) ||
	    __builtin_add_overflow(ns, then.ns - now.ns, &ns))
		return INT64_MAX;
	return ns > 0 ? ns : 0;
}

static bool is_word(struct span text, const char *word)
{
	return word && span_take(&text, word) && (span_is_empty(text) || span_is(text, "s"));
}

bool duration_of_unit(struct span text, int64_t *out_ns)
{
	for (size_t i = 0; i < sizeof(units) / sizeof(*units); i++) {
		if (span_is(text, units[i].name) || is_word(text, units[i].words[0]) ||
		    is_word(text, units[i].words[1])) {
			*out_ns = units[i].ns;
			return true;
		}
	}
	return false;
}

void duration_format(int64_t ns, char out[static DURATION_TEXT_SIZE])
{
	const struct unit *unit = units;

	while (ns % unit->ns)
		unit++;
	snprintf(out, DURATION_TEXT_SIZE, "%" PRId64 "%s", ns / unit->ns, ns ? unit->name : "s");
}

int domlock_parse_duration(const char *text, int64_t *out_ns)
{
	if (!text || !out_ns)
		return error_set(-EINVAL, "the duration, or the place for it, is NULL");
	return duration_parse(span_of(text, strlen(text)), out_ns);
}
