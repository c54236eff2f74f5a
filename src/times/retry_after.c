/* SPDX-License-Identifier: MIT */
#include "times/retry_after.h"

#include "times/http_date.h"

#include <domlock.h>
#include <string.h>
#include <time.h>

static bool read_seconds(struct span text, int64_t *out_ns)
{
	if (!span_is_empty(text) && ascii_lower(text.end[-1]) == 's')
		text.end--;
	return duration_from_decimal(text, DURATION_SECOND, out_ns);
}

/* A date has a comma of its own, after the day of the week. */
static struct span take_value(struct span *list)
{
	struct span value = span_trim(span_take_field(list, ',')), rest = value;

	span_take_while(&rest, ascii_is_letter);
	if (!span_is_empty(value) && span_is_empty(rest) && !span_is_empty(*list))
		value.end = span_take_field(list, ',').end;
	return span_trim(value);
}

static bool read_value(struct span value, struct unix_time now, int64_t *out_ns)
{
	struct unix_time date = {0};

	if (read_seconds(value, out_ns))
		return true;
	if (!http_date_parse(value, now.seconds, &date.seconds))
		return false;
	*out_ns = duration_until(date, now);
	return true;
}

bool retry_after_parse(struct span value, struct unix_time now, int64_t *out_ns)
{
	int64_t longest_ns = 0, ns;

	value = span_trim(value);
	if (read_value(value, now, out_ns))
		return true;
	/* A header that is sent twice reaches most programs as a list. */
	do {
		if (!read_value(take_value(&value), now, &ns))
			return false;
		longest_ns = ns > longest_ns ? ns : longest_ns;
	} while (!span_is_empty(value));
	*out_ns = longest_ns;
	return true;
}

int64_t domlock_retry_after(const char *value, int64_t default_ns, int64_t cap_ns)
{
	struct timespec now;
	int64_t ns;

	clock_gettime(CLOCK_REALTIME, &now);
	if (!value || !retry_after_parse(span_of(value, strlen(value)),
	                                 (struct unix_time){now.tv_sec, now.tv_nsec}, &ns))
		ns = default_ns;
	if (ns > cap_ns && cap_ns != DOMLOCK_FOREVER)
		ns = cap_ns;
	return ns < 0 ? 0 : ns;
}
