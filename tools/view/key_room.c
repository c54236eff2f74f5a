/* SPDX-License-Identifier: MIT */
#include "view/key_room.h"

#include "view/quota.h"

enum cause cause_of_key(const struct domlock_key_info *key)
{
	if (key->holder_count)
		return CAUSE_HELD;
	if (key->place_count)
		return CAUSE_WAITED_FOR;
	if (key->pause_left_ns)
		return CAUSE_PAUSED;
	if (quota_fullness(key->rate) > 0)
		return CAUSE_QUOTA;
	if (key->rest_left_ns)
		return CAUSE_RESTING;
	return key->delay_ns ? CAUSE_LEARNT_DELAY : CAUSE_NONE;
}

enum cause cause_of_key_in_use(const struct domlock_key_info *key)
{
	enum cause cause = cause_of_key(key);

	return cause == CAUSE_NONE ? CAUSE_RESTING : cause;
}

const char *name_of_cause(enum cause cause)
{
	static const char *const names[CAUSE_COUNT] = {
		[CAUSE_HELD] = "held",       [CAUSE_WAITED_FOR] = "waited_for",
		[CAUSE_PAUSED] = "paused",   [CAUSE_QUOTA] = "quota",
		[CAUSE_RESTING] = "resting", [CAUSE_LEARNT_DELAY] = "learnt_delay",
	};

	return cause < CAUSE_COUNT ? names[cause] : NULL;
}

void key_room_add(struct key_room *room, const struct domlock_key_info *key_in_use)
{
	room->keys++;
	room->entries += key_in_use->entries;
	room->entries_by_cause[cause_of_key_in_use(key_in_use)] += key_in_use->entries;
}

uint64_t key_room_used(const struct key_room *room, uint64_t max_keys)
{
	uint64_t by_entries = room->entries * 2 / 3;
	uint64_t used = room->keys > by_entries ? room->keys : by_entries;

	return used < max_keys ? used : max_keys;
}
