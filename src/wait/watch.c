/* SPDX-License-Identifier: MIT */
#include "wait/watch.h"

#include "table/membership.h"

enum {
	EVENTS_OF_SWEEPING = DOMLOCK_EVENT_RECLAIMED | DOMLOCK_EVENT_VALUE,
	EVENTS_OF_PRESENCE = DOMLOCK_EVENT_JOINED | DOMLOCK_EVENT_LEFT | DOMLOCK_EVENT_DIED,
};

static bool follows_deaths(const struct watch *watch)
{
	return watch->label_waiters || watch->types & (DOMLOCK_EVENT_DIED | EVENTS_OF_SWEEPING);
}

static void await_the_living(struct watch *watch)
{
	for (uint32_t member = 0; member < members_end(watch->table); member++)
		if (member_is_alive(watch->table, member))
			member_set_add(watch->awaited, member);
}

static void subscribe(struct watch *watch)
{
	/* Pairs with events_emit(), which comes after its change and reads this. */
	atomic_store(&watch->table->me->watching,
	             watch->types | (follows_deaths(watch) ? EVENTS_OF_PRESENCE : 0));
	if (follows_deaths(watch))
		await_the_living(watch);
}

static void read_ahead(struct watch *watch)
{
	if (watch->types && !watch->has_event)
		watch->has_event =
			events_read(watch->table, &watch->cursor, watch->types, &watch->event);
}

void watch_set(struct watch *watch, uint32_t types)
{
	if (types & DOMLOCK_WATCH_HISTORY) {
		members_mark_the_dead(watch->table);
		watch->cursor = events_from_oldest(watch->table);
		watch->has_event = false;
	} else if (!watch->types || !types) {
		watch->cursor = events_from_now(watch->table);
	}
	watch->types = types ? types | DOMLOCK_EVENT_MISSED : 0;
	watch->has_event = watch->has_event && watch->event.type & watch->types;
	subscribe(watch);
	read_ahead(watch);
}

bool watch_next(struct watch *watch, struct domlock_event *out)
{
	read_ahead(watch);
	if (!watch->has_event)
		return false;
	*out = watch->event;
	watch->has_event = false;
	read_ahead(watch);
	return true;
}

void watch_count_label_waiter(struct watch *watch, int change)
{
	watch->label_waiters += change;
	subscribe(watch);
}

void watch_wake_label_waiters(struct watch *watch)
{
	if (watch->label_waiters) {
		atomic_fetch_add(&watch->rounds, 1);
		futex_wake_all(&watch->rounds);
	}
}

bool watch_round(struct watch *watch)
{
	bool wants_sweep = false;

	if (follows_deaths(watch)) {
		/* First, so that whoever dies from here on wakes the keeper again. */
		await_the_living(watch);
		wants_sweep =
			members_mark_the_dead(watch->table) && watch->types & EVENTS_OF_SWEEPING;
	}
	read_ahead(watch);
	watch_wake_label_waiters(watch);
	return wants_sweep;
}
