/* SPDX-License-Identifier: MIT */
/* What an answer's status and headers ask for. */
#include "answer/answer.h"

#include "support/child.h"
#include "support/runner.h"

#include <domlock.h>

#define DATE "Date: Fri, 15 Jan 2027 09:00:00 GMT\r\n"
#define REMAINING "X-RateLimit-Remaining: 5\r\n"

/* On Friday 15 January 2027 at 08:00 GMT, which is an hour before DATE. */
static struct answer read_answer(unsigned status, const char *headers)
{
	struct span text = span_of(headers, strlen(headers));
	struct answer answer = answer_of_status(status);

	if (headers_mention_limits(text))
		answer_read(status, text, (struct unix_time){1800000000, 0}, &answer);
	return answer;
}

TEST(quotas_are_read_in_each_form_in_use)
{
	static const struct {
		const char *headers;
		int64_t remaining, reset_ms;
	} cases[] = {
		{"RateLimit: \"default\";r=50;t=30", 50, 30000},
		{"ratelimit:\"day\";r=900;t=36000, \"a,b;r=0\\\"\";r=7;t=9;pk=:QXBw:", 7, 9000},
		{"RateLimit: a;r=3;t=5\nRateLimit: b;r=3;t=50\nRateLimit: c;r=1", 3, 50000},
		{"RateLimit: limit=100, remaining=50, reset=30", 50, 30000},
		{"HTTP/2 200\r\nratelimit-remaining: 8\r\nratelimit-reset: 2\r\n\r\n", 8, 2000},
		{"X-Ratelimit-Remaining: 598.0\nX-Ratelimit-Reset: 1.25", 598, 1250},
		{"X-Rate-Limit-Remaining: 1\nX-Rate-Limit-Reset: 1800000900", 1, 900000},
		{REMAINING "X-RateLimit-Reset: 1800000001.5", 5, 1500},
		{REMAINING "X-RateLimit-Reset: 1800000002250", 5, 2250},
		{REMAINING "X-RateLimit-Reset: 1800003660\r\n" DATE, 5, 60000},
		{REMAINING "X-RateLimit-Reset: 2027-01-15T08:05:00.250Z", 5, 300250},
		{REMAINING "X-RateLimit-Reset: 2027-01-15 09:35:00+01:30", 5, 300000},
		{DATE REMAINING "X-RateLimit-Reset: 2027-01-15T04:00:07-0500", 5, 7000},
		{REMAINING "X-RateLimit-Reset: Fri, 15 Jan 2027 08:00:30 GMT", 5, 30000},
		{REMAINING "X-RateLimit-Reset: 1800000900\nX-RateLimit-Reset-After: 0.5", 5, 500},
		{REMAINING "X-RateLimit-Reset-After: 0.5\nX-RateLimit-Reset: 1800000900", 5, 500},
		{"x-ratelimit-remaining-requests: 59\nx-ratelimit-reset-requests: 6m0s\n"
	         "x-ratelimit-remaining-tokens: 1\nx-ratelimit-reset-tokens: 1h",
	         59, 360000},
		{"x-ratelimit-remaining-requests: 9\nx-ratelimit-reset-requests: 1h2m3.5s", 9,
	         3723500},
		{REMAINING REMAINING "X-RateLimit-Remaining: 9, 2\nX-RateLimit-Reset: 3, 8, 4", 2,
	         8000},
		{"X-RateLimit-Remaining: 0, 14999\nX-RateLimit-Reset: 1, 1419704", 0, 1000},
		{"X-RateLimit-Reset: 1, 90\nX-RateLimit-Remaining: 7, 3", 3, 90000},
		{REMAINING "X-RateLimit-Reset: 2\nX-RateLimit-Remaining: 9\nX-RateLimit-Reset: 60",
	         5, 2000},
		{"RateLimit-Remaining: 9,9,9,9,9,1\nRateLimit-Reset: 8,1,1,1,1,1", 1, 8000},
		{REMAINING "X-RateLimit-Reset: 60\nRateLimit-Remaining: 4\nRateLimit-Reset: 1", 4,
	         1000},
	};

	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		struct answer answer = read_answer(200, cases[i].headers);

		ck_assert_msg(answer.quota.remaining == cases[i].remaining &&
		                      answer.quota.reset_ns == cases[i].reset_ms * MS &&
		                      !answer.wait_ns,
		              "%s", cases[i].headers);
	}
}
END_TEST

TEST(nonsense_and_stale_news_announce_nothing)
{
	static const char *const heads[] = {
		REMAINING,
		"X-RateLimit-Remaining: -1\nX-RateLimit-Reset: 5",
		"X-RateLimit-Remaining: .5\nX-RateLimit-Reset: 5",
		"X-RateLimit-Remaining: lots\nX-RateLimit-Reset: 5",
		"X-RateLimit-Remaining:\nX-RateLimit-Reset: 5",
		"RateLimit-Remaining: 5\nX-RateLimit-Reset: soon",
		REMAINING "X-RateLimit-Reset: 1700000000",
		REMAINING "X-RateLimit-Reset: 2027-02-30T00:00:00Z",
		REMAINING "X-RateLimit-Reset: 2027-01-15T09:00:00+25:00",
		REMAINING "X-RateLimit-Reset: 60\nAge: 30",
		"RateLimit-Policy: a;q=100;w=60\nX-Note: RateLimit: a;r=0;t=9",
		"RateLimit: \"unclosed;r=0;t=9",
	};

	for (size_t i = 0; i < sizeof(heads) / sizeof(*heads); i++) {
		struct answer answer = read_answer(200, heads[i]);

		ck_assert_msg(!answer_asks_something(&answer), "%s", heads[i]);
	}
}
END_TEST

TEST(statuses_and_stated_waits)
{
	static const struct {
		unsigned status;
		enum outcome outcome;
		const char *headers;
		int64_t wait_s;
	} cases[] = {
		{429, OUTCOME_REFUSAL, "", 0},
		{429, OUTCOME_REFUSAL, "Retry-After: soon", 0},
		{503, OUTCOME_REFUSAL, "retry-after:30s\r\nRetry-After: 7, 9", 30},
		{429, OUTCOME_REFUSAL, "Retry-After: Fri, 15 Jan 2027 09:02:00 GMT\n" DATE, 120},
		{429, OUTCOME_REFUSAL,
	         "Retry-After: Fri, 15 Jan 2027 08:00:09 GMT, 3, Friday, 15-Jan-27 08:00:20 GMT",
	         20},
		{429, OUTCOME_REFUSAL, "RateLimit: a;r=0;t=60", 60},
		{429, OUTCOME_REFUSAL, "X-RateLimit-Reset: 60", 60},
		{429, OUTCOME_REFUSAL, "RateLimit: a;r=4;t=60", 0},
		{429, OUTCOME_REFUSAL, "RateLimit: a;r=0;t=60\nRetry-After: 2", 2},
		{429, OUTCOME_REFUSAL, "RateLimit: a;r=0;t=60\nRetry-After: 0", 0},
		{403, OUTCOME_REFUSAL, "Retry-After: 2", 2},
		{403, OUTCOME_REFUSAL, "X-RateLimit-Remaining: 0", 0},
		{403, OUTCOME_SUCCESS, "RateLimit: a;r=4;t=60", 0},
		{403, OUTCOME_SUCCESS, "", 0},
		{301, OUTCOME_SUCCESS, "Retry-After: 2", 0},
		{500, OUTCOME_SUCCESS, "", 0},
		{502, OUTCOME_FAILURE, "Retry-After: 2", 2},
		{504, OUTCOME_FAILURE, "", 0},
		{0, OUTCOME_FAILURE, "", 0},
	};

	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		struct answer answer = read_answer(cases[i].status, cases[i].headers);

		ck_assert_msg(answer.outcome == cases[i].outcome &&
		                      answer.wait_ns == cases[i].wait_s * SECOND,
		              "%u %s", cases[i].status, cases[i].headers);
	}
}
END_TEST

TEST(retry_after_may_have_a_unit_or_be_repeated)
{
	ck_assert_int_eq(domlock_retry_after("30s", 7, DOMLOCK_FOREVER), 30 * SECOND);
	ck_assert_int_eq(domlock_retry_after("600, 600", 7, DOMLOCK_FOREVER), 600 * SECOND);
	ck_assert_int_eq(domlock_retry_after("5,60s , 9", 7, DOMLOCK_FOREVER), 60 * SECOND);
	ck_assert_int_eq(domlock_retry_after("30ms", 7, DOMLOCK_FOREVER), 7);
	ck_assert_int_eq(domlock_retry_after("600, soon", 7, DOMLOCK_FOREVER), 7);
}
END_TEST
