/* SPDX-License-Identifier: MIT */
/* Durations as people write them. */
#ifndef DOMLOCK_DURATION_H
#define DOMLOCK_DURATION_H

#include "text/span.h"

#include <stdint.h>

#define DURATION_SECOND INT64_C(1000000000)
#define DURATION_DAY (86400 * DURATION_SECOND)
#define DURATION_TEXT_SIZE sizeof("-9223372036854775808ns")

/* Reads "2", "1.5" or ".5" of a unit. Rounds up to a nanosecond, and saturates at INT64_MAX. */
bool duration_from_decimal(struct span number, int64_t unit_ns, int64_t *out_ns);

/* -EINVAL if there is a comma between two digits, which has two meanings. */
int duration_refuse_comma(struct span text);

int duration_parse(struct span text, int64_t *out_ns);

/* Reads a sum such as "6m0s" or "1 hour 30 min", with the units in order. It saturates too. */
bool duration_from_parts(struct span text, int64_t *out_ns);

/* A Unix time, with 64 bits of seconds on any system. */
struct unix_time {
	int64_t seconds;
	int64_t ns; /* within that second */
};

/* From 0, for a time that is past, to INT64_MAX. */
int64_t duration_until(struct unix_time then, struct unix_time now);

/* Whether the text is just a unit, such as "h" or "minutes". */
bool duration_of_unit(struct span text, int64_t *out_ns);

/* Writes a whole number of the largest unit that allows it. */
void duration_format(int64_t ns, char out[static DURATION_TEXT_SIZE]);

#endif
