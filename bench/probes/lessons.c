/* SPDX-License-Identifier: MIT */
#include "lessons.h"

#include "probe.h"
#include "process.h"
#include "table.h"

#include <dlfcn.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sysexits.h>

#define CRAWL_DELAY_NS (10 * SECOND)
#define ROBOTS_KEEP_NS (24 * (3600 * SECOND))

const char *const lesson_names[LESSON_COUNT] = {
	[LESSON_NONE] = "none",
	[LESSON_INTERVAL] = "interval",
	[LESSON_QUOTA] = "quota",
	[LESSON_DELAY] = "delay",
};

static const char *const heads[LESSON_COUNT] = {
	[LESSON_INTERVAL] = "HTTP/1.1 429 Too Many Requests\r\n\r\n",
	[LESSON_QUOTA] = "HTTP/1.1 200 OK\r\n"
			 "RateLimit-Remaining: 100000\r\nRateLimit-Reset: 600\r\n\r\n",
};

int (*report_answer)(domlock *dl, domlock_permit permit, const struct domlock_answer *answer);

/* Linked to a call that the release lacks, the probe would not load with the release's library. */
void lessons_set_up(void)
{
	void *call = dlsym(RTLD_DEFAULT, "domlock_report");

	if (!call)
		errx(EX_UNAVAILABLE, "this scenario needs a shared library with domlock_report");
	memcpy(&report_answer, &call, sizeof(call));
}

struct domlock_answer answer_of(const char *head)
{
	return (struct domlock_answer){
		.size = sizeof(struct domlock_answer),
		.status = strtoul(head + strlen("HTTP/1.1 "), NULL, 10),
		.headers = head,
		.headers_length = strlen(head),
	};
}

void lesson_teach(const char *site)
{
	domlock_permit permit;

	must(domlock_acquire(member, site, 0, &permit));
	if (settings.lesson == LESSON_DELAY) {
		struct domlock_target host = {site, strlen(site), DOMLOCK_HOST};

		must(domlock_learn_delay(member, &host, CRAWL_DELAY_NS, ROBOTS_KEEP_NS));
	} else if (settings.lesson != LESSON_NONE) {
		struct domlock_answer answer = answer_of(heads[settings.lesson]);

		must(report_answer(member, permit, &answer));
	}
	must(domlock_release(member, permit));
}

static int count_if_taught(const struct domlock_key_info *key, void *count)
{
	const bool knows[LESSON_COUNT] = {
		[LESSON_INTERVAL] = key->learnt_interval_ns > 0,
		[LESSON_QUOTA] = key->allowance > 0,
		[LESSON_DELAY] = key->kind == DOMLOCK_HOST && key->delay_ns > 0,
	};

	*(size_t *)count += knows[settings.lesson];
	return 0;
}

size_t lesson_count_keys(void)
{
	size_t count = 0;

	must(domlock_list_keys(member, NULL, DOMLOCK_SCOPES_TOO, count_if_taught, &count));
	return count;
}
