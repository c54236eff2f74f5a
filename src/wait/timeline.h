/* SPDX-License-Identifier: MIT */
/*
 * Things in order of time, and equal times in order of adding. Adding and removing
 * take logarithmic time and never allocate, so they cannot fail. It is a treap: a
 * search tree that random weights keep balanced.
 */
#ifndef DOMLOCK_TIMELINE_H
#define DOMLOCK_TIMELINE_H

#include "sys/clock.h"

#include <stdbool.h>

/* Part of the thing that it stands for. It starts zeroed. */
struct moment {
	int64_t time;
	struct moment *children[2], *parent;
	uint32_t weight; /* no less than a child's; 0 while it is in no timeline */
};

/* It starts zeroed. */
struct timeline {
	struct moment *root, *first;
	uint64_t dice;
};

void timeline_add(struct timeline *timeline, struct moment *moment, int64_t time);

/* Does nothing if the moment is in no timeline. */
void timeline_remove(struct timeline *timeline, struct moment *moment);

/* The earliest time, or NEVER. */
static inline int64_t timeline_start(const struct timeline *timeline)
{
	return timeline->first ? timeline->first->time : NEVER;
}

#endif
