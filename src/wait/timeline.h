/* SPDX-License-Identifier: MIT */
/* Things in order of time, and equal times in order of adding. It is a binary heap. */
#ifndef DOMLOCK_TIMELINE_H
#define DOMLOCK_TIMELINE_H

#include "sys/clock.h"

#include <stdbool.h>
#include <stddef.h>

/* Part of the thing that it stands for. It starts zeroed. */
struct moment {
	uint32_t position; /* counted from 1; 0 while it is in no timeline */
};

/* The times are kept here, so that comparing two touches neither thing. */
struct timeline_node {
	int64_t time;
	uint64_t order;
	struct moment *moment;
};

/* It starts zeroed. */
struct timeline {
	struct timeline_node *nodes;
	uint32_t count, room;
	uint64_t added;
};

/* Makes room for this many moments in all, so that adding cannot fail. False: no memory. */
bool timeline_reserve(struct timeline *timeline, size_t count);
void timeline_clear(struct timeline *timeline);

void timeline_add(struct timeline *timeline, struct moment *moment, int64_t time);

/* Does nothing if the moment is in no timeline. */
void timeline_remove(struct timeline *timeline, struct moment *moment);

/* The earliest time, or NEVER. */
static inline int64_t timeline_start(const struct timeline *timeline)
{
	return timeline->count ? timeline->nodes[0].time : NEVER;
}

/* The thing whose `member` is the earliest moment. There must be one. */
#define timeline_first(timeline, type, member) \
	((type *)(void *)((char *)(timeline)->nodes[0].moment - offsetof(type, member)))

#endif
