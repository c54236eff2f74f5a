/* SPDX-License-Identifier: MIT */
/* Rates as people write them: "20/12s,5000/1d". */
#ifndef DOMLOCK_RATE_H
#define DOMLOCK_RATE_H

#include "format/ruleset.h"
#include "times/duration.h"

#define RATE_SPAN_MOST (366 * DURATION_DAY)
#define RATE_TEXT_SIZE (DOMLOCK_WINDOWS_MAX * (sizeof("1000000000/") + DURATION_TEXT_SIZE))

/* How many windows it has. */
static inline int rate_windows(const struct rate *rate)
{
	int count = 0;

	while (count < DOMLOCK_WINDOWS_MAX && rate->spans_ns[count])
		count++;
	return count;
}

int rate_parse(struct span text, struct rate *out);
void rate_format(const struct rate *rate, char out[static RATE_TEXT_SIZE]);

/* Whether untrusted bytes are what rate_parse() could have given. */
bool rate_is_valid(const struct rate *rate);

/* Whether it allows less than the other in the long run. */
bool rate_is_slower(const struct rate *rate, const struct rate *than);

/* Leaves each `used` alone. */
void rate_describe(const struct rate *rate, struct domlock_window out[static DOMLOCK_WINDOWS_MAX]);

#endif
