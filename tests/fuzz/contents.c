/* SPDX-License-Identifier: MIT */
#include "fuzz/contents.h"

#include "fuzz/fuzz.h"
#include "sys/clock.h"

#include <string.h>

#define HOUR (3600 * SECOND)

const char contents_rules[] = "* limit=2\n"
			      "raw:wide limit=12\n"
			      "raw:rest gap=1h interval=1h\n"
			      "raw:shut limit=0\n"
			      "raw:kin/* group=kin limit=4\n"
			      "raw:metered limit=4 rate=8/1h,20/1d\n"
			      "raw:spent rate=1/1d\n"
			      "raw:refused gap_factor=2\n"
			      "raw:allowed limit=4\n"
			      "host:*.b.example limit=4\n"
			      "ip:192.0.2.0/24 rate=50/1h\n"
			      "total:* limit=8\n";

enum { SITE, WIDE, REST, SHUT, KIN, OTHER_KIN, BRIEF, LONG, PAUSED, SLOW, IDLE, LOST };
enum { SCOPED = LOST + 1, METERED, SPENT, TIED, LATE, REFUSED, ALLOWED, DOWN, DELAYED };
enum { FIRST_SCOPE = SPECIMEN_TARGETS - 3 };

#define ADDRESS "192.0.2.7"
#define DELAYED_HOST "slow.c.example"

static const char *const keys[SPECIMEN_TARGETS] = {
	"a.example",     "wide",
	"rest",          "shut",
	"kin/1",         "kin/2",
	"brief",         "a/key/so/long/that/the/table/keeps/only/a/digest/of/it",
	"paused",        "slow",
	"idle",          "lost",
	"www.b.example", "metered",
	"spent",         "tied",
	"late",          "refused",
	"allowed",       "down",
	DELAYED_HOST,    "new/1",
	"new/2",         "new/3",
	"new/4",         "www.b.example",
	ADDRESS,         "*",
};

static enum domlock_kind kind_of(unsigned key)
{
	if (key >= FIRST_SCOPE)
		return DOMLOCK_HOST + key - FIRST_SCOPE;
	return key == SITE || key == SCOPED || key == DELAYED ? DOMLOCK_SITE : DOMLOCK_RAW;
}

const struct domlock_target *specimen_target(unsigned number)
{
	static struct domlock_target targets[SPECIMEN_TARGETS];

	number %= SPECIMEN_TARGETS;
	targets[number] =
		(struct domlock_target){keys[number], strlen(keys[number]), kind_of(number)};
	return &targets[number];
}

const char *specimen_address(unsigned number)
{
	return number % SPECIMEN_TARGETS == SCOPED ? ADDRESS : NULL;
}

const char *specimen_value_name(unsigned number)
{
	static const char *const names[SPECIMEN_VALUES] = {"lasting", "holder's", "dead's", "new"};

	return names[number % SPECIMEN_VALUES];
}

enum { ANSWER_NONE, ANSWER_REFUSAL, ANSWER_QUOTA };

struct domlock_answer specimen_answer(unsigned number)
{
	static const struct {
		unsigned status;
		const char *headers;
	} answers[SPECIMEN_ANSWERS] = {
		[ANSWER_NONE] = {0, ""},
		[ANSWER_REFUSAL] = {429, ""},
		[ANSWER_QUOTA] = {200, "RateLimit-Remaining: 9\nRateLimit-Reset: 3600"},
		{200, ""},
		{200, "RateLimit-Remaining: 0\nRateLimit-Reset: 3600"},
		{503, "Retry-After: 3600"},
	};

	number %= SPECIMEN_ANSWERS;
	return (struct domlock_answer){.size = sizeof(struct domlock_answer),
	                               .status = answers[number].status,
	                               .headers = answers[number].headers,
	                               .headers_length = strlen(answers[number].headers)};
}

/* The request is granted if it can be, and else stands in line. */
static void ask_for_both(domlock *dl, unsigned key, unsigned other, int64_t ttl_ns)
{
	const struct domlock_target targets[] = {*specimen_target(key), *specimen_target(other)};
	const struct domlock_request request = {
		.size = sizeof(request),
		.targets = targets,
		.count = key == other ? 1 : 2,
		.timeout_ns = DOMLOCK_FOREVER,
		.ttl_ns = ttl_ns,
		.flags = DOMLOCK_TOKEN | DOMLOCK_ALL,
		.addresses = (const char *[]){specimen_address(key), specimen_address(other)},
	};
	domlock_ticket ticket;

	HOLDS(domlock_submit(dl, &request, &ticket) == 0);
}

static void ask(domlock *dl, unsigned key, int64_t ttl_ns)
{
	ask_for_both(dl, key, key, ttl_ns);
}

static void use_once(domlock *dl, unsigned key)
{
	domlock_permit permit;

	HOLDS(domlock_acquire_target(dl, specimen_target(key), 0, &permit) == 0);
	HOLDS(domlock_release(dl, permit) == 0);
}

/* Tied leases that stand, that are a dead member's and that have expired; scopes; quotas. */
static void add_extended(domlock *const dl[RESIDENTS])
{
	ask_for_both(dl[HOLDER], SCOPED, METERED, HOUR);
	ask_for_both(dl[DEAD], TIED, SCOPED, 0);
	ask_for_both(dl[HOLDER], LATE, METERED, 1);
	use_once(dl[HOLDER], SPENT);
	ask_for_both(dl[WAITER], WIDE, SPENT, 0);
}

static void report(domlock *dl, unsigned key, unsigned kind_of_answer)
{
	struct domlock_answer answer = specimen_answer(kind_of_answer);

	answer.target = specimen_target(key);
	HOLDS(domlock_report(dl, 0, &answer) == 0);
}

/* Every lesson, with incidents and their culprits; a host's delay; a hold on record. */
static void add_lessons(domlock *const dl[RESIDENTS])
{
	const struct domlock_target host = {DELAYED_HOST, strlen(DELAYED_HOST), DOMLOCK_HOST};

	use_once(dl[HOLDER], REFUSED);
	report(dl[DEAD], REFUSED, ANSWER_REFUSAL);
	report(dl[HOLDER], ALLOWED, ANSWER_QUOTA);
	ask(dl[HOLDER], ALLOWED, 0);
	for (int i = 0; i < 3; i++)
		report(dl[WAITER], DOWN, ANSWER_NONE);
	HOLDS(domlock_learn_delay(dl[HOLDER], &host, HOUR, DAY) == 0);
}

void contents_add(domlock *const dl[RESIDENTS])
{
	const struct domlock_write ephemeral = {.size = sizeof(ephemeral),
	                                        .flags = DOMLOCK_EPHEMERAL};

	HOLDS(domlock_watch(dl[WAITER], DOMLOCK_EVENT_PAUSED | DOMLOCK_EVENT_RULES) == 0);
	for (int i = 0; i < 5; i++)
		ask(dl[i % 2 ? DEAD : HOLDER], WIDE, 0);
	ask(dl[HOLDER], SITE, 0);
	ask(dl[HOLDER], SITE, HOUR);
	ask(dl[HOLDER], KIN, 0);
	ask(dl[HOLDER], BRIEF, 1);
	ask(dl[HOLDER], LONG, 0);
	ask(dl[DEAD], OTHER_KIN, 0);
	ask(dl[DEAD], LOST, 0);
	for (int i = 0; i < RESIDENTS; i++)
		ask(dl[i], SITE, 0);
	ask(dl[WAITER], SHUT, 0);
	use_once(dl[HOLDER], REST);
	use_once(dl[HOLDER], IDLE);
	HOLDS(domlock_pause(dl[HOLDER], specimen_target(PAUSED), DAY) == 0);
	HOLDS(domlock_learn_delay(dl[HOLDER], specimen_target(SLOW), SECOND, DAY) == 0);
	HOLDS(domlock_value_set(dl[HOLDER], specimen_value_name(0), "0", 1, NULL, NULL) == 0);
	HOLDS(domlock_value_set(dl[HOLDER], specimen_value_name(1), "1", 1, &ephemeral, NULL) == 0);
	HOLDS(domlock_value_set(dl[DEAD], specimen_value_name(2), "2", 1, &ephemeral, NULL) == 0);
	add_extended(dl);
	add_lessons(dl);
}
