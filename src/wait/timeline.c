/* SPDX-License-Identifier: MIT */
#include "wait/timeline.h"

#include <stdlib.h>

bool timeline_reserve(struct timeline *timeline, size_t count)
{
	if (count <= timeline->room)
		return true;

	size_t room = count + timeline->room;
	struct timeline_node *nodes =
		room <= INT32_MAX ? reallocarray(timeline->nodes, room, sizeof(*nodes)) : NULL;

	if (!nodes)
		return false;
	timeline->nodes = nodes;
	timeline->room = (uint32_t)room;
	return true;
}

void timeline_clear(struct timeline *timeline)
{
	free(timeline->nodes);
	*timeline = (struct timeline){0};
}

static bool is_before(const struct timeline_node *a, const struct timeline_node *b)
{
	return a->time != b->time ? a->time < b->time : a->order < b->order;
}

static void put(struct timeline *timeline, uint32_t index, struct timeline_node node)
{
	timeline->nodes[index] = node;
	node.moment->position = index + 1;
}

/* Moves a hole up or down to where the node belongs, and puts it there. */
static void settle(struct timeline *timeline, uint32_t hole, struct timeline_node node)
{
	const struct timeline_node *nodes = timeline->nodes;

	for (; hole && is_before(&node, &nodes[(hole - 1) / 2]); hole = (hole - 1) / 2)
		put(timeline, hole, nodes[(hole - 1) / 2]);
	for (uint32_t child; (child = 2 * hole + 1) < timeline->count; hole = child) {
		child += child + 1 < timeline->count && is_before(&nodes[child + 1], &nodes[child]);
		if (!is_before(&nodes[child], &node))
			break;
		put(timeline, hole, nodes[child]);
	}
	put(timeline, hole, node);
}

void timeline_add(struct timeline *timeline, struct moment *moment, int64_t time)
{
	uint32_t hole = timeline->count++;

	settle(timeline, hole, (struct timeline_node){time, timeline->added++, moment});
}

void timeline_remove(struct timeline *timeline, struct moment *moment)
{
	if (!moment->position)
		return;

	uint32_t hole = moment->position - 1;

	moment->position = 0;
	if (hole != --timeline->count)
		settle(timeline, hole, timeline->nodes[timeline->count]);
}
