/* SPDX-License-Identifier: MIT */
/* Short ways to report. Apart from fixture.h, which is also built against releases. */
#ifndef TESTS_ANSWERS_H
#define TESTS_ANSWERS_H

#include "core/fixture.h"

#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)

#define ANSWER(code, text, ...) \
	(&(struct domlock_answer){.size = sizeof(struct domlock_answer), \
	                          .status = code, \
	                          .headers = text, \
	                          .headers_length = strlen(text), \
	                          __VA_ARGS__})

/* Reports on a permit, and releases it. */
static inline void answer(domlock *dl, domlock_permit permit, unsigned status, const char *headers)
{
	assert_ok(domlock_report(dl, permit, ANSWER(status, headers)));
	assert_ok(domlock_release(dl, permit));
}

/* One request, at the first moment that it may go. Returns how long it had to wait. */
static inline int64_t fetch(domlock *dl, const char *site, unsigned status, const char *headers)
{
	struct domlock_result look = peek(dl, site);
	int64_t wait_ns = look.status ? look.retry_ns : 0;

	clock_advance(wait_ns);
	answer(dl, take(dl, site), status, headers);
	return wait_ns;
}

/* The table keeps a lesson's time to within a millisecond, and an interval to within 1%. */
#define assert_about(ns, expected_ns) \
	do { \
		int64_t seen = (ns), slack = MS + (expected_ns) / 100 + MS / 10; \
		ck_assert_msg(seen >= (expected_ns)-slack && seen <= (expected_ns) + slack, \
		              "%s is %lld", #ns, (long long)seen); \
	} while (0)

#endif
