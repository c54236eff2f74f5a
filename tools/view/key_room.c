/* SPDX-License-Identifier: MIT */
#include "view/key_room.h"

#include "view/quota.h"

#include <stdbool.h>

/* A pause of every site shows in the keys of sites and scopes, but keeps none of them. */
static bool has_own_pause(const struct domlock_key_info *key, const struct domlock_stats *stats)
{
	bool is_of_sites = key->kind != DOMLOCK_RAW && key->kind != DOMLOCK_GROUP;

	return key->pause_left_ns > (is_of_sites ? stats->sites_pause_left_ns : 0);
}

enum cause cause_of_key(const struct domlock_key_info *key, const struct domlock_stats *stats)
{
	if (key->is_cached)
		return CAUSE_NONE;
	if (key->holder_count)
		return CAUSE_HELD;
	if (key->place_count)
		return CAUSE_WAITED_FOR;
	if (has_own_pause(key, stats))
		return CAUSE_PAUSED;
	if (quota_fullness(key->rate) > 0 || key->allowance >= 0)
		return CAUSE_QUOTA;
	if (key->rest_left_ns)
		return CAUSE_RESTING;
	return key->delay_ns ? CAUSE_LEARNT_DELAY : CAUSE_NONE;
}

enum cause cause_of_key_in_use(const struct domlock_key_info *key,
                               const struct domlock_stats *stats)
{
	enum cause cause = cause_of_key(key, stats);

	if (cause != CAUSE_NONE || key->is_cached)
		return cause;
	/* A pause of every site may hide a shorter one of the key's own. */
	return key->pause_left_ns ? CAUSE_PAUSED : CAUSE_RESTING;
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

void key_room_add(struct key_room *room, const struct domlock_key_info *key_in_use,
                  const struct domlock_stats *stats)
{
	if (key_in_use->is_cached) {
		room->cached++;
		return;
	}
	room->keys++;
	room->entries += key_in_use->entries;
	room->entries_by_cause[cause_of_key_in_use(key_in_use, stats)] += key_in_use->entries;
}

uint64_t key_room_used(const struct key_room *room, uint64_t max_keys)
{
	uint64_t by_entries = room->entries * 2 / 3;
	uint64_t used = room->keys > by_entries ? room->keys : by_entries;

	return used < max_keys ? used : max_keys;
}
