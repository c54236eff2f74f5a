/* SPDX-License-Identifier: MIT */
#include "commands/commands.h"

#include "common/flags.h"
#include "common/signals.h"
#include "common/table.h"
#include "common/text.h"
#include "view/document.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
	ABOUT_KEY = DOMLOCK_EVENT_RECLAIMED | DOMLOCK_EVENT_EXPIRED | DOMLOCK_EVENT_REVOKED |
	            DOMLOCK_EVENT_PAUSED | DOMLOCK_EVENT_RESUMED | DOMLOCK_EVENT_INCIDENT,
	EVERY_EVENT = DOMLOCK_EVENT_ALL | DOMLOCK_EVENT_INCIDENT,
	EVENTS_KEPT = 1024, /* by a table */
};

static const struct event_type {
	uint32_t bit;
	const char *name;
	const char *number; /* what the event's `number` counts, if anything but time */
} event_types[] = {
	{DOMLOCK_EVENT_MISSED, "missed", "count"},
	{DOMLOCK_EVENT_JOINED, "joined", NULL},
	{DOMLOCK_EVENT_LEFT, "left", NULL},
	{DOMLOCK_EVENT_DIED, "died", NULL},
	{DOMLOCK_EVENT_RECLAIMED, "reclaimed", NULL},
	{DOMLOCK_EVENT_EXPIRED, "expired", NULL},
	{DOMLOCK_EVENT_REVOKED, "revoked", NULL},
	{DOMLOCK_EVENT_RULES, "rules", "generation"},
	{DOMLOCK_EVENT_PAUSED, "paused", NULL},
	{DOMLOCK_EVENT_RESUMED, "resumed", NULL},
	{DOMLOCK_EVENT_VALUE, "value", "version"},
	{DOMLOCK_EVENT_INCIDENT, "incident", "status"},
};

static uint32_t wanted;
static bool wants_history;

static uint32_t bit_named(const char *name, size_t length)
{
	for (size_t i = 0; i < COUNT_OF(event_types); i++)
		if (strlen(event_types[i].name) == length &&
		    !memcmp(event_types[i].name, name, length))
			return event_types[i].bit;
	fail_usage("there is no event '%.*s'", (int)length, name);
}

static void read_events(const char *text, void *out)
{
	do {
		size_t length = strcspn(text, ",");

		*(uint32_t *)out |= bit_named(text, length);
		text += length;
	} while (*text++);
}

static void print_event_json(const struct domlock_event *event, const struct event_type *type)
{
	json_t *object = object_new();

	put_text(object, "event", type->name);
	put_seconds(object, "unix_seconds", event->unix_ns);
	if (event->type != DOMLOCK_EVENT_MISSED) {
		put_count(object, "member", event->member);
		put_count(object, "pid", event->pid);
		put_text(object, "label", event->label);
	}
	if (event->type & ABOUT_KEY)
		put_key_name(object, event->kind, event->name, event->name_length,
		             event->full_length);
	if (event->type == DOMLOCK_EVENT_VALUE)
		put_bytes(object, "name", event->name, event->name_length);
	if (event->type == DOMLOCK_EVENT_PAUSED)
		put_seconds(object, "pause_seconds", (int64_t)event->number);
	if (type->number)
		put_count(object, type->number, event->number);
	print_json(object);
}

static void print_event_text(const struct domlock_event *event, const struct event_type *type)
{
	char *member = text_of_member(event->label, event->pid);
	char *name = event->type & ABOUT_KEY ? text_of_key(event->kind, event->name,
	                                                   event->name_length, event->full_length)
	                                     : text_escape(event->name, event->name_length);

	printf("%s %-9s", phrase_of_time(event->unix_ns).text, type->name);
	if (event->type != DOMLOCK_EVENT_MISSED)
		printf(" %s", member);
	if (*name)
		printf(" %s", name);
	if (event->type == DOMLOCK_EVENT_PAUSED)
		printf(" for %s", phrase_of_duration((int64_t)event->number).text);
	if (event->type == DOMLOCK_EVENT_VALUE && !event->number)
		printf(" is gone");
	else if (event->type == DOMLOCK_EVENT_INCIDENT)
		printf(" got %s", phrase_of_answer(event->number).text);
	else if (type->number)
		printf(" %s %" PRIu64, type->number, event->number);
	putchar('\n');
	free(name);
	free(member);
}

static void print_event(const struct domlock_event *event)
{
	for (size_t i = 0; i < COUNT_OF(event_types); i++)
		if (event_types[i].bit == event->type)
			(wants_json ? print_event_json : print_event_text)(event, &event_types[i]);
}

static void print_events(domlock *dl)
{
	struct domlock_event event = {.size = sizeof(event)};
	int code;

	while ((code = domlock_next_event(dl, &event)) == 0)
		print_event(&event);
	output_flush();
	if (code != -EAGAIN)
		must(code);
}

/*
 * It stops at as many events as a table keeps, since more may come for ever. It prints only
 * then, so that none is overwritten while a pager holds up the output.
 */
static int print_history(uint32_t types)
{
	static struct domlock_event events[EVENTS_KEPT];
	domlock *dl = table_join();
	size_t count = 0;

	must(domlock_watch(dl, types | DOMLOCK_WATCH_HISTORY));
	for (; count < EVENTS_KEPT; count++) {
		events[count].size = sizeof(events[count]);

		int code = domlock_next_event(dl, &events[count]);

		if (code == -EAGAIN)
			break;
		must(code);
	}
	/* A pager must not keep a spare slot either, and `| head` must not cause a "died". */
	table_leave();
	for (size_t i = 0; i < count; i++)
		print_event(&events[i]);
	return EXIT_SUCCESS;
}

static int follow(uint32_t types)
{
	static const int endings[] = {SIGHUP, SIGINT, SIGTERM};
	struct signalfd_siginfo info;
	sigset_t set;

	sigemptyset(&set);
	signals_add(&set, endings, COUNT_OF(endings));

	domlock *dl = table_join();
	int fd = domlock_fd(dl);

	must(fd);
	must(domlock_watch(dl, types));

	/* Leaving by exit() spares the other watchers a "died". */
	int signals = signals_open(&set);

	for (bool is_ending = false; !is_ending;) {
		await_either(fd, signals, -1);
		is_ending = signals_next(signals, &info);
		/* A write to a full pipe blocks, and must not be deaf to signals meanwhile. */
		pthread_sigmask(SIG_UNBLOCK, &set, NULL);
		print_events(dl);
		pthread_sigmask(SIG_BLOCK, &set, NULL);
	}
	return EXIT_SIGNAL_BASE + (int)info.ssi_signo;
}

static int watch(char **operands)
{
	uint32_t types = (wanted ? wanted : EVERY_EVENT) | DOMLOCK_WATCH_SCOPES;

	(void)operands;
	return wants_history ? print_history(types) : follow(types);
}

static const struct flag flags[] = {
	{"history", 0, NULL, read_switch, &wants_history,
         "print those that the table still has, and exit"},
	{"events", 0, "A,B,...", read_events, &wanted, "print only these"},
	JSON_FLAG,
	{0},
};

const struct command watch_command = {
	.name = "watch",
	.summary = "Print events as they happen, one a line",
	.details =
		"The events are joined, left, died, reclaimed, expired, revoked, rules, paused,\n"
		"resumed, incident and value; 'missed' says that some were lost. Grants are not\n"
		"events. Deaths, rules, pauses, resumes and incidents are recorded unwatched too.",
	.flags = flags,
	.run = watch,
};
