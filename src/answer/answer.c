/* SPDX-License-Identifier: MIT */
#include "answer/answer.h"

#include "times/http_date.h"
#include "times/retry_after.h"

static bool is_about_limits(struct span line)
{
	if (span_length(line) < sizeof("ratelimit"))
		return false;
	/* One letter rules out nearly every header. */
	if (ascii_lower(line.at[0]) == 'x')
		return ascii_lower(line.at[2]) == 'r' && span_take(&line, "x-rate");
	return ascii_lower(line.at[0]) == 'r' &&
	       (span_take(&line, "ratelimit") || span_take(&line, "retry-after"));
}

bool headers_mention_limits(struct span headers)
{
	while (!span_is_empty(headers))
		if (is_about_limits(span_take_field(&headers, '\n')))
			return true;
	return false;
}

static bool take_header(struct span *headers, struct span *name, struct span *value)
{
	if (span_is_empty(*headers))
		return false;
	*value = span_take_field(headers, '\n');
	*name = span_take_field(value, ':');
	return true;
}

/* Where an answer stands in time. */
struct dating {
	struct site_clock clock;
	bool is_from_cache;
};

static struct dating read_dating(struct span headers, struct unix_time now)
{
	struct dating dating = {.clock.now = now};
	struct span name, value;
	unsigned age;
	int64_t date;

	while (take_header(&headers, &name, &value)) {
		if (span_is(name, "date") && http_date_parse(span_trim(value), now.seconds, &date))
			dating.clock = (struct site_clock){{date, 0}, DURATION_SECOND};
		else if (span_is(name, "age") && span_to_number(span_trim(value), 1, &age))
			dating.is_from_cache |= age != 0;
	}
	return dating;
}

/* The longest, or -1 if there is none. */
static int64_t read_retry_after(struct span headers, struct unix_time now)
{
	struct span name, value;
	int64_t longest_ns = -1, ns;

	while (take_header(&headers, &name, &value))
		if (span_is(name, "retry-after") && retry_after_parse(value, now, &ns) &&
		    ns > longest_ns)
			longest_ns = ns;
	return longest_ns;
}

static struct announcement read_quota(struct span headers, const struct site_clock *clock)
{
	struct announcements all;
	struct span name, value;

	announcements_begin(&all);
	while (take_header(&headers, &name, &value))
		announcements_add(&all, name, value, clock);
	return announcements_tightest(&all);
}

void answer_read(unsigned status, struct span headers, struct unix_time now, struct answer *out)
{
	struct dating dating = read_dating(headers, now);
	struct announcement quota = read_quota(headers, &dating.clock);
	int64_t retry_after_ns = read_retry_after(headers, dating.clock.now);

	*out = answer_of_status(status);
	/* Some services send their counts with every 403, so only a count of 0 is a refusal. */
	if (status == 403 && (retry_after_ns >= 0 || quota.remaining == 0))
		out->outcome = OUTCOME_REFUSAL;

	if (out->outcome != OUTCOME_SUCCESS && retry_after_ns >= 0) {
		out->wait_ns = retry_after_ns;
	} else if (quota.reset_ns > 0 && !dating.is_from_cache) {
		out->quota = quota;
		if (out->outcome == OUTCOME_REFUSAL && quota.remaining <= 0)
			out->wait_ns = quota.reset_ns;
	}
}
