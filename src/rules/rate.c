/* SPDX-License-Identifier: MIT */
#include "rules/rate.h"

#include "sys/error.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define SPAN_LEAST (DURATION_SECOND / 1000)

static bool is_not_slash(char c)
{
	return c != '/';
}

static bool is_not_comma(char c)
{
	return c != ',';
}

static int parse_count(struct span text, uint32_t *out)
{
	unsigned count;

	if (!span_to_number(text, DOMLOCK_COST_MAX, &count) || count > DOMLOCK_COST_MAX)
		return error_set(-EINVAL, QUOTED " is not a whole number from 1 to %d", QUOTE(text),
		                 DOMLOCK_COST_MAX);
	if (!count)
		return error_set(-EINVAL, "a count is 1 or more; to block a key, write limit=0");
	*out = count;
	return 0;
}

/* A bare unit is one of it. */
static int parse_span(struct span text, int64_t *out_ns)
{
	int error = duration_of_unit(text, out_ns) ? 0 : duration_parse(text, out_ns);

	if (!error && (*out_ns < SPAN_LEAST || *out_ns > RATE_SPAN_MOST))
		return error_set(-EINVAL, "a window lasts from 1ms to 366 days, not " QUOTED,
		                 QUOTE(text));
	return error;
}

static int add_window(struct span text, struct rate *rate)
{
	struct span span = text, count_text = span_take_while(&span, is_not_slash);
	int at = rate_windows(rate), error;
	int64_t span_ns;
	uint32_t count;

	if (!span_take(&span, "/") || span_is_empty(span))
		return error_set(-EINVAL,
		                 QUOTED " is not COUNT/DURATION, as in 5000/1d, with no comma "
		                        "inside: no decimal comma, and none between thousands",
		                 QUOTE(text));
	span_skip_spaces(&span);
	if ((error = parse_count(span_trim(count_text), &count)) ||
	    (error = parse_span(span, &span_ns)))
		return error;
	if (at == DOMLOCK_WINDOWS_MAX)
		return error_set(-EINVAL, "a rate has at most %d windows", DOMLOCK_WINDOWS_MAX);
	for (; at && rate->spans_ns[at - 1] >= span_ns; at--) {
		if (rate->spans_ns[at - 1] == span_ns)
			return error_set(-EINVAL, "two windows last " QUOTED "; keep one",
			                 QUOTE(span));
		rate->spans_ns[at] = rate->spans_ns[at - 1];
		rate->counts[at] = rate->counts[at - 1];
	}
	rate->spans_ns[at] = span_ns;
	rate->counts[at] = count;
	return 0;
}

int rate_parse(struct span text, struct rate *out)
{
	int error = 0;

	*out = (struct rate){0};
	if (span_is(text, "none"))
		return 0;
	do
		error = add_window(span_trim(span_take_while(&text, is_not_comma)), out);
	while (!error && span_take(&text, ","));
	return error;
}

void rate_format(const struct rate *rate, char out[static RATE_TEXT_SIZE])
{
	size_t used = 0;

	memcpy(out, "none", sizeof("none"));
	for (int i = 0; i < rate_windows(rate); i++) {
		char span[DURATION_TEXT_SIZE];

		duration_format(rate->spans_ns[i], span);
		used += (size_t)snprintf(out + used, RATE_TEXT_SIZE - used, "%s%" PRIu32 "/%s",
		                         i ? "," : "", rate->counts[i], span);
	}
}

bool rate_is_valid(const struct rate *rate)
{
	int64_t shorter_ns = SPAN_LEAST - 1;
	int i = 0;

	for (; i < rate_windows(rate); shorter_ns = rate->spans_ns[i++])
		if (rate->spans_ns[i] <= shorter_ns || rate->spans_ns[i] > RATE_SPAN_MOST ||
		    !rate->counts[i] || rate->counts[i] > DOMLOCK_COST_MAX)
			return false;
	for (; i < DOMLOCK_WINDOWS_MAX; i++)
		if (rate->spans_ns[i] || rate->counts[i])
			return false;
	return !rate->reserved;
}

/* The time that one unit of cost takes, in the window where that is longest. */
static double pace_ns(const struct rate *rate)
{
	double slowest = 0;

	for (int i = 0; i < rate_windows(rate); i++) {
		double pace = (double)rate->spans_ns[i] / rate->counts[i];

		slowest = pace > slowest ? pace : slowest;
	}
	return slowest;
}

bool rate_is_slower(const struct rate *rate, const struct rate *than)
{
	return pace_ns(rate) > pace_ns(than);
}

void rate_describe(const struct rate *rate, struct domlock_window out[static DOMLOCK_WINDOWS_MAX])
{
	for (int i = 0; i < DOMLOCK_WINDOWS_MAX; i++) {
		out[i].span_ns = rate->spans_ns[i];
		out[i].max = rate->counts[i];
	}
}
