/* SPDX-License-Identifier: MIT */
#include "proof/chaos/operator.h"

#include "core/fixture.h"
#include "proof/chaos/mixed.h"

#include <limits.h>
#include <stdlib.h>

/* A watcher could otherwise fall behind the workers for ever. */
enum { EVENTS_MOST = 2048 };

domlock *operator_open(const char *label)
{
	const struct domlock_options options = {
		.size = sizeof(options), .flags = DOMLOCK_OPERATOR, .label = label};
	domlock *dl;

	EXPECT(domlock_open(NULL, &options, &dl), 0);
	return dl;
}

static void pause_every_site(domlock *dl, int64_t pause_ns)
{
	int64_t until = time_now() + pause_ns;

	EXPECT(domlock_pause(dl, SITE("*"), pause_ns), 0);
	for (int key = 0; key < KEYS; key++)
		if (key_target(key)->kind == DOMLOCK_SITE)
			raise_to(&witness->paused_until[key], (uint64_t)until);
	witness->sights[SAW_SITES_PAUSED]++;
}

static void judge_events(domlock *dl)
{
	struct domlock_event event = {.size = sizeof(event)};

	for (int i = 0; i < EVENTS_MOST && !EXPECT(domlock_next_event(dl, &event), -EAGAIN); i++) {
		if (event.type != DOMLOCK_EVENT_RECLAIMED && event.type != DOMLOCK_EVENT_EXPIRED &&
		    event.type != DOMLOCK_EVENT_INCIDENT)
			continue;
		if (!key_is_known(event.kind, event.name, event.name_length, event.full_length))
			complain("an event has the key \"%s\", which nobody uses", event.name);
		witness->sights[SAW_EVENT]++;
	}
}

void operator_visit(struct dice *dice)
{
	domlock *dl = operator_open("operator");

	EXPECT(domlock_watch(dl, DOMLOCK_EVENT_ALL | DOMLOCK_WATCH_SCOPES | DOMLOCK_WATCH_HISTORY),
	       0);
	pause_every_site(dl, 1 + roll(dice, MS));
	nap(roll(dice, MS));
	judge_events(dl);
	domlock_close(dl);
}

domlock *operator_copy_table(domlock *dl)
{
	char saved[PATH_MAX], copy[PATH_MAX];
	const struct domlock_options options = {.size = sizeof(options), .saved_state = saved};
	domlock *restored;

	snprintf(saved, sizeof(saved), "%s.saved", getenv("DOMLOCK_TABLE"));
	snprintf(copy, sizeof(copy), "%s.restored", getenv("DOMLOCK_TABLE"));
	/* This reads the last file too, whose saver may have been killed. */
	EXPECT(NEW_CALL(domlock_save)(dl, saved, DOMLOCK_SAME_TABLE), 0);
	EXPECT(domlock_remove(copy, DOMLOCK_FORCE), -ENOENT);
	EXPECT(domlock_open(copy, &options, &restored), 0);
	witness->sights[SAW_RESTORE]++;
	return restored;
}
