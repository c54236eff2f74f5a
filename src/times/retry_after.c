/* SPDX-License-Identifier: MIT */
#include "times/retry_after.h"

#include "times/duration.h"
#include "times/http_date.h"

#include <domlock.h>
#include <string.h>

bool retry_after_parse(struct span value, struct timespec now, int64_t *out_ns)
{
	int64_t date;

	value = span_trim(value);
	if (duration_from_decimal(value, DURATION_SECOND, out_ns))
		return true;
	if (!http_date_parse(value, now.tv_sec, &date))
		return false;

	int64_t seconds = date - now.tv_sec;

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
