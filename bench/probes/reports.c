/* SPDX-License-Identifier: MIT */
/*
 * What it costs to listen: to report a plain answer, and to learn from more sites than fit. Each
 * round has a new table. It also tells how many keys know the lesson at its end, since a table
 * that learnt nothing would look cheap.
 */
#include "lessons.h"
#include "probe.h"
#include "process.h"
#include "table.h"

#include <errno.h>

enum { PASS_PAIRS = 1000 };

/* Twenty headers, as from a site behind a CDN. None is about limits. */
static const char plain_head[] =
	"HTTP/1.1 200 OK\r\n"
	"Date: Tue, 15 Sep 2026 08:12:31 GMT\r\n"
	"Content-Type: text/html; charset=utf-8\r\n"
	"Content-Length: 48213\r\n"
	"Connection: keep-alive\r\n"
	"Server: nginx/1.24.0\r\n"
	"Cache-Control: public, max-age=600, stale-while-revalidate=60\r\n"
	"ETag: \"5f3c1a9e-bc55-61d2e8a4f07c3\"\r\n"
	"Last-Modified: Mon, 14 Sep 2026 21:40:07 GMT\r\n"
	"Expires: Tue, 15 Sep 2026 08:22:31 GMT\r\n"
	"Vary: Accept-Encoding, Cookie\r\n"
	"Content-Encoding: gzip\r\n"
	"Accept-Ranges: bytes\r\n"
	"Set-Cookie: session=9b1f6c0e7a2d4e58b3c47d10f2a6e985; Path=/; Secure; HttpOnly\r\n"
	"Strict-Transport-Security: max-age=31536000; includeSubDomains\r\n"
	"Content-Security-Policy: default-src 'self'; img-src *\r\n"
	"Referrer-Policy: strict-origin-when-cross-origin\r\n"
	"X-Content-Type-Options: nosniff\r\n"
	"X-Frame-Options: SAMEORIGIN\r\n"
	"X-Request-Id: 3e7d52c1-8a4b-4f06-9d2e-b61c07f5a893\r\n"
	"X-Cache: MISS\r\n"
	"\r\n";

static void teach_names(void)
{
	for (size_t i = 0; i < settings.names.count; i++)
		lesson_teach(settings.names.list[i]);
}

/* ---- report: passes of pairs over the names, by turns with and without a report ---- */

static void await_names(void)
{
	for (size_t i = 0; i < settings.names.count; i++) {
		struct domlock_target site = site_target(settings.names.list[i]);
		int code;

		while ((code = domlock_peek(member, &site, NULL)) == -EAGAIN)
			sleep_ns(MILLISECOND);
		must(code);
	}
}

/* Tries, so that no wait is timed. Keys with an interval must therefore be PASS_PAIRS or more. */
static int64_t time_pass(const struct domlock_answer *answer)
{
	await_names();
	int64_t start = now_ns();

	for (size_t i = 0; i < PASS_PAIRS; i++) {
		domlock_permit permit;

		must(domlock_acquire(member, names_next(&settings.names), 0, &permit));
		if (answer)
			must(report_answer(member, permit, answer));
		must(domlock_release(member, permit));
	}
	return now_ns() - start;
}

static void report_round(void)
{
	struct domlock_answer answer = answer_of(plain_head);
	int64_t without_ns = 0, with_ns = 0;
	size_t pairs = 0;

	table_create();
	table_join();
	teach_names();
	time_pass(&answer);
	int64_t end = now_ns() + settings.round_ns;

	do {
		without_ns += time_pass(NULL);
		with_ns += time_pass(&answer);
		pairs += PASS_PAIRS;
	} while (now_ns() < end);
	report("pair_ns", (double)without_ns / (double)pairs);
	report("added_ns", (double)(with_ns - without_ns) / (double)pairs);
	report("taught", (double)lesson_count_keys());
}

const struct scenario scenario_report = {
	.name = "report", .set_up = lessons_set_up, .round = report_round};

/* ---- learn: every name teaches the lesson once ---- */

static void learn_round(void)
{
	table_create();
	table_join();
	lesson_count_keys(); /* maps every entry, or page faults would make few sites look dear */
	int64_t start = now_ns();

	teach_names();
	report("ns", (double)(now_ns() - start) / (double)settings.names.count);
	report("taught", (double)lesson_count_keys());
}

const struct scenario scenario_learn = {
	.name = "learn", .set_up = lessons_set_up, .round = learn_round};
