/* SPDX-License-Identifier: MIT */
/* The events that a member watches for, and the threads that wait for a label. */
#ifndef DOMLOCK_WATCH_H
#define DOMLOCK_WATCH_H

#include "table/events.h"
#include "table/member.h"

struct watch {
	struct table *table;
	struct member_set *awaited; /* gains the living, if their deaths are of interest */
	struct event_cursor cursor;
	struct domlock_event event; /* read ahead, so that the descriptor tells the truth */
	bool has_event;
	uint32_t types;
	uint32_t label_waiters;
	_Atomic uint32_t rounds; /* the keeper's, counted so that label waiters can sleep on them */
};

void watch_set(struct watch *watch, uint32_t types);

/* False if there is none. */
bool watch_next(struct watch *watch, struct domlock_event *out);

void watch_count_label_waiter(struct watch *watch, int change);
void watch_wake_label_waiters(struct watch *watch);

/*
 * The keeper's part. A death becomes an event only when someone looks, so it does.
 * True if there are more events to be had from a sweep.
 */
bool watch_round(struct watch *watch);

/* Whether domlock_next_event() has something to say. */
static inline bool watch_has_news(const struct watch *watch)
{
	return watch->has_event || (watch->types && atomic_load(&watch->table->fault));
}

/* When watch_round() must run although nobody rings. */
static inline int64_t watch_next_time(const struct watch *watch)
{
	return watch->cursor.give_up_at ? watch->cursor.give_up_at : NEVER;
}

#endif
