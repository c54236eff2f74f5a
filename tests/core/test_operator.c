/* SPDX-License-Identifier: MIT */
/* Who got a site to refuse, what happened while nobody watched, and stopping every site. */
#include "core/answers.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#define HOST "example.com"

static int copy_incident(const struct domlock_key_info *key, void *out)
{
	ck_assert_ptr_nonnull(key->incident);
	*(struct domlock_incident *)out = *key->incident;
	return 0;
}

static struct domlock_incident incident_of(domlock *dl)
{
	struct domlock_incident incident;

	assert_ok(domlock_list_keys(dl, SITE(HOST), 0, copy_incident, &incident));
	return incident;
}

static int copy_label(const struct domlock_label_info *label, void *context)
{
	struct domlock_label_info *out = context;

	if (strcmp(label->label, out->label) == 0)
		*out = (struct domlock_label_info){out->label, out->grants + label->grants,
		                                   label->refusals, label->failures};
	return 0;
}

static struct domlock_label_info counts_of(domlock *dl, const char *label)
{
	struct domlock_label_info info = {.label = label};

	assert_ok(domlock_list_labels(dl, copy_label, &info));
	return info;
}

static int note_own_id(const struct domlock_member_info *member, void *out)
{
	if (member->is_self)
		*(uint64_t *)out = member->id;
	return 0;
}

enum { PAIRS = 100000 };

static void *make_pairs(void *dl)
{
	domlock_permit permit;

	for (int i = 0; i < PAIRS; i++)
		REQUIRE(domlock_acquire(dl, HOST, 0, &permit) == 0 &&
		        domlock_release(dl, permit) == 0);
	return NULL;
}

TEST(label_counts_every_grant_of_every_thread)
{
	domlock *dl = OPEN(.label = "bulk", .rules = "* limit=8");
	pthread_t threads[2];

	for (int i = 0; i < 2; i++)
		assert_ok(pthread_create(&threads[i], NULL, make_pairs, dl));
	make_pairs(dl);
	for (int i = 0; i < 2; i++)
		assert_ok(pthread_join(threads[i], NULL));
	ck_assert_uint_eq(counts_of(dl, "bulk").grants, UINT64_C(3) * PAIRS);
	finish(dl);
}
END_TEST

TEST(incident_and_counts_outlive_the_member)
{
	domlock *dl = OPEN(), *bulk = OPEN(.label = "bulk"), *twin = OPEN(.label = "bulk");

	fetch(twin, HOST, 0, "");
	fetch(bulk, HOST, 503, "Retry-After: 5");
	domlock_close(bulk);
	domlock_close(twin);
	for (int i = 0; i < 600; i++) {
		domlock *cron = OPEN(.label = "cron");

		fetch(cron, "other.example", 200, "");
		domlock_close(cron);
	}
	clock_advance(MINUTE);

	struct domlock_incident incident = incident_of(dl);
	struct domlock_label_info counts = counts_of(dl, "bulk");

	ck_assert(incident.status == 503 && incident.pid == (uint32_t)getpid());
	ck_assert_str_eq(incident.label, "bulk");
	ck_assert_int_le(llabs(incident.unix_ns - stats_of(dl).created_unix_ns), 2 * MS);
	ck_assert(counts.grants == 2 && counts.refusals == 1 && counts.failures == 1);
	ck_assert_uint_eq(counts_of(dl, "cron").grants, 600);
	finish(dl);
}
END_TEST

TEST(flood_of_labels_displaces_the_oldest_and_blames_nobody_else)
{
	domlock *dl = OPEN(.label = "stays", .max_members = 2), *bulk = OPEN(.label = "bulk");

	fetch(dl, "other.example", 200, "");
	fetch(bulk, HOST, 429, "");
	domlock_close(bulk);
	for (int i = 0; i < 600; i++) {
		clock_advance(MS);
		domlock_close(OPEN(.label = numbered("job-%d", i)));
		if (i == 255)
			ck_assert_uint_eq(counts_of(dl, "bulk").refusals, 1);
	}

	struct domlock_incident incident = incident_of(dl);

	ck_assert(!*incident.label && incident.pid == (uint32_t)getpid());
	ck_assert(counts_of(dl, "bulk").grants == 0 && counts_of(dl, "stays").grants == 1);
	finish(dl);
}
END_TEST

TEST(report_can_speak_for_another_member_and_its_permit)
{
	domlock *dl = OPEN(.label = "tool"), *job = OPEN(.label = "job");
	uint64_t id;

	assert_ok(domlock_list_members(job, note_own_id, &id));
	for (int i = 0; i < 2; i++) {
		clock_advance(20 * MS);

		domlock_permit permit = take(job, HOST);

		assert_ok(
			domlock_report(dl, 0, ANSWER(429, "", .target = SITE(HOST), .member = id)));
		assert_ok(domlock_release(job, permit));
	}
	/* The second permit came after the first incident, so its refusal was the second in a row.
	 */
	assert_refused(dl, DOMLOCK_PAUSED, 250 * MS);

	struct domlock_incident incident = incident_of(dl);

	ck_assert_str_eq(incident.label, "job");
	domlock_close(job);
	assert_ok(domlock_report(dl, 0, ANSWER(429, "", .target = SITE(HOST), .member = id)));
	ck_assert(counts_of(dl, "job").refusals == 2 && counts_of(dl, "tool").refusals == 1);
	finish(dl);
}
END_TEST

static struct domlock_event next_event(domlock *dl, uint32_t type)
{
	struct domlock_event event = {.size = sizeof(event)};

	assert_ok(domlock_next_event(dl, &event));
	ck_assert_uint_eq(event.type, type);
	return event;
}

TEST(history_has_what_happened_while_nobody_watched)
{
	enum { ANY = DOMLOCK_EVENT_ALL | DOMLOCK_EVENT_INCIDENT | DOMLOCK_WATCH_HISTORY };
	struct domlock_event event;
	domlock *dl = OPEN(.label = "bulk");
	struct child holder = start_holder("other.example");

	assert_ok(domlock_rules_set(dl, "* limit=3"));
	fetch(dl, HOST, 429, "Retry-After: 5");
	assert_ok(domlock_resume(dl, SITE(HOST)));
	child_kill(&holder);

	assert_ok(domlock_watch(dl, ANY));
	next_event(dl, DOMLOCK_EVENT_RULES);
	ck_assert_uint_eq(next_event(dl, DOMLOCK_EVENT_PAUSED).number, 5 * SECOND);
	event = next_event(dl, DOMLOCK_EVENT_INCIDENT);
	ck_assert(event.number == 429 && !strcmp(event.label, "bulk") && !strcmp(event.name, HOST));
	next_event(dl, DOMLOCK_EVENT_RESUMED);
	next_event(dl, DOMLOCK_EVENT_DIED);

	for (int i = 1; i <= 3000; i++)
		assert_ok(domlock_pause(dl, SITE(HOST), i));
	assert_ok(domlock_watch(dl, DOMLOCK_EVENT_PAUSED | DOMLOCK_WATCH_HISTORY));
	ck_assert_uint_le(next_event(dl, DOMLOCK_EVENT_PAUSED).number, 3000 - 1022);
	finish(dl);
}
END_TEST

TEST(pause_of_every_site_stops_sites_and_nothing_else)
{
	domlock *dl =
		OPEN(.rules = "g.example group=g\nhost:h.example limit=1\nno.example limit=0");
	domlock *other = OPEN();
	struct domlock_target both[] = {*RAW("db"), *SITE("new.example")};
	struct domlock_request all = {
		.size = sizeof(all), .targets = both, .count = 2, .flags = DOMLOCK_ALL};
	domlock_permit held = take(dl, HOST);

	assert_ok(domlock_pause(dl, SITE("*"), 10 * MINUTE));
	assert_ok(domlock_pause(dl, SITE("*"), MINUTE));
	assert_ok(domlock_resume(dl, SITE(HOST)));
	assert_refused(other, DOMLOCK_PAUSED, 10 * MINUTE);
	ck_assert(free_permits(dl, "g.example") == 0 && free_permits(dl, "h.example") == 0);
	ck_assert(ask(dl, &all).index == 1 && peek(dl, "no.example").reason == DOMLOCK_BLOCKED);
	ck_assert_int_eq(key_state(dl, "new.example").pause_left_ns, 10 * MINUTE);
	ck_assert_int_eq(key_state(dl, "g.example").pause_left_ns, 10 * MINUTE);
	ck_assert_int_eq(stats_of(dl).sites_pause_left_ns, 10 * MINUTE);
	assert_ok(domlock_release(dl, granted(dl, REQUEST(RAW("db")))));
	assert_ok(domlock_release(dl, held));

	domlock_ticket tickets[] = {queue_for(other, HOST), queue_for(other, "h.example")};

	await_keepers_asleep();
	ck_assert_int_eq(outcome(other, tickets[0], 0).status, -EINPROGRESS);
	assert_ok(domlock_resume(dl, SITE("*")));
	for (size_t i = 0; i < 2; i++)
		assert_ok(outcome(other, tickets[i], DOMLOCK_FOREVER).status);

	assert_ok(domlock_pause(dl, SITE("*"), MINUTE));
	ck_assert_int_eq(fetch(dl, "new.example", 200, ""), MINUTE);
	domlock_close(other);
	finish(dl);
}
END_TEST

TEST(other_patterns_are_refused_with_the_rule_to_set)
{
	domlock *dl = OPEN(.rules = "host:* limit=2");

	assert_cause(domlock_pause(dl, SITE("*.edu"), MINUTE), -EINVAL, "\"*.edu limit=0\"");
	assert_cause(domlock_pause(dl, SITE("*.example.com"), MINUTE), -EINVAL, "pattern");
	assert_cause(domlock_pause(dl, TARGET(DOMLOCK_HOST, "*"), MINUTE), -EINVAL,
	             "\"host:* limit=0\"");
	assert_cause(domlock_resume(dl, SITE("*.edu")), -EINVAL, "pattern");
	assert_cause(domlock_forget(dl, SITE("*")), -EINVAL, "pattern");
	assert_cause(domlock_learn_delay(dl, SITE("*"), SECOND, HOUR), -EINVAL, "pattern");
	ck_assert_int_eq(count_keys(dl, DOMLOCK_SCOPES_TOO), 0);
	assert_ok(domlock_pause(dl, SITE("https://example.com/search?q=*"), MINUTE));
	finish(dl);
}
END_TEST

TEST(format_1_refuses_what_released_members_would_ignore)
{
	domlock *dl = OPEN(.format = 1);

	assert_cause(domlock_pause(dl, SITE("*"), MINUTE), -EINVAL, "format 1");
	assert_cause(domlock_rules_set(dl, "* gap_factor=2"), -EINVAL, "gap_factor=2");
	assert_cause(domlock_rules_set(dl, "* max_pause=1m"), -EINVAL, "max_pause=1m");
	finish(dl);
}
END_TEST
