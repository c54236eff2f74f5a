/* SPDX-License-Identifier: MIT */
#include "wait/timeline.h"

#include <stddef.h>

enum { EARLIER, LATER };

/* Knuth's constants for a linear congruential generator, whose high bits are good. */
static uint32_t draw_weight(struct timeline *timeline)
{
	timeline->dice =
		timeline->dice * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
	return (uint32_t)(timeline->dice >> 32) | 1;
}

/* The pointer that leads to a moment. */
static struct moment **link_to(struct timeline *timeline, const struct moment *moment)
{
	struct moment *parent = moment->parent;

	return parent ? &parent->children[parent->children[LATER] == moment] : &timeline->root;
}

/* Rotates a moment above its parent. */
static void lift(struct timeline *timeline, struct moment *moment)
{
	struct moment *parent = moment->parent;
	bool side = parent->children[LATER] == moment;
	struct moment *between = moment->children[!side];

	*link_to(timeline, parent) = moment;
	moment->parent = parent->parent;
	moment->children[!side] = parent;
	parent->parent = moment;
	parent->children[side] = between;
	if (between)
		between->parent = parent;
}

void timeline_add(struct timeline *timeline, struct moment *moment, int64_t time)
{
	struct moment **link = &timeline->root, *parent = NULL;

	while (*link) {
		parent = *link;
		link = &parent->children[time >= parent->time];
	}
	*moment = (struct moment){.time = time, .parent = parent, .weight = draw_weight(timeline)};
	*link = moment;
	while (moment->parent && moment->parent->weight < moment->weight)
		lift(timeline, moment);
	if (!timeline->first || time < timeline->first->time)
		timeline->first = moment;
}

/* The first has no earlier child, and is its parent's earlier one. */
static struct moment *second_after(const struct moment *first)
{
	struct moment *second = first->children[LATER];

	if (!second)
		return first->parent;
	while (second->children[EARLIER])
		second = second->children[EARLIER];
	return second;
}

void timeline_remove(struct timeline *timeline, struct moment *moment)
{
	struct moment **children = moment->children;

	if (!moment->weight)
		return;
	if (moment == timeline->first)
		timeline->first = second_after(moment);
	while (children[EARLIER] && children[LATER])
		lift(timeline, children[children[LATER]->weight > children[EARLIER]->weight]);

	struct moment *heir = children[EARLIER] ? children[EARLIER] : children[LATER];

	*link_to(timeline, moment) = heir;
	if (heir)
		heir->parent = moment->parent;
	moment->weight = 0;
}
