/* SPDX-License-Identifier: MIT */
/* Any bytes as a Retry-After header. */
#include "times/retry_after.h"
#include "fuzz/fuzz.h"
#include "times/duration.h"

#include <domlock.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct unix_time now = {1800000000, 250}, later = {1800000060, 250};
	const int64_t cap_ns = 3600 * DURATION_SECOND;
	struct span value = span_of((const char *)data, size);
	char *terminated = strndup(value.at, size);
	int64_t ns, later_ns;

	HOLDS(terminated);
	ns = domlock_retry_after(terminated, INT64_MAX, cap_ns);
	HOLDS(ns >= 0 && ns <= cap_ns);
	free(terminated);

	/* A minute later, the same header asks for the same or for up to a minute less. */
	if (retry_after_parse(value, now, &ns)) {
		HOLDS(retry_after_parse(value, later, &later_ns));
		HOLDS(later_ns >= 0 && later_ns <= ns && ns - later_ns <= 60 * DURATION_SECOND);
	}
	return 0;
}
