/* SPDX-License-Identifier: MIT */
/* The ring of recent events. Writers never wait for readers, or for each other. */
#ifndef DOMLOCK_EVENTS_H
#define DOMLOCK_EVENTS_H

#include "table/table.h"

struct event {
	enum domlock_event_type type;
	const struct domlock_member_info *who; /* NULL: this member */
	uint64_t number;
	uint32_t kind;
	const void *name;
	size_t name_length, full_length;
};

/* Comes after the change that it tells of, so a writer that dies between the two loses it. */
void events_emit(struct table *table, const struct event *event);

struct event_cursor {
	uint64_t position;
	int64_t give_up_at; /* on the writer of that position, or 0 if it is not awaited */
	uint64_t past_end;  /* no writer of an event before this position is awaited */
};

struct event_cursor events_from_now(const struct table *table);
struct event_cursor events_from_oldest(const struct table *table);

/* The next event of one of these types, or of DOMLOCK_EVENT_MISSED. False if there is none yet. */
bool events_read(const struct table *table, struct event_cursor *cursor, uint32_t types,
                 struct domlock_event *out);

#endif
