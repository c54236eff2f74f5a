/* SPDX-License-Identifier: MIT */
/* How much of a table's room for keys is taken, and by what. */
#ifndef TOOLS_KEY_ROOM_H
#define TOOLS_KEY_ROOM_H

#include <domlock.h>

/* What keeps a key from being recycled. Where several things do, the first of these counts. */
enum cause {
	CAUSE_HELD,
	CAUSE_WAITED_FOR,
	CAUSE_PAUSED,
	CAUSE_QUOTA,
	CAUSE_RESTING,
	CAUSE_LEARNT_DELAY,
	CAUSE_COUNT,
	CAUSE_NONE = CAUSE_COUNT,
};

/*
 * For a key that may be idle. It cannot see a permit that rests while another is free.
 * `stats` must be older than `key`. Nothing keeps a cached key.
 */
enum cause cause_of_key(const struct domlock_key_info *key, const struct domlock_stats *stats);

/* For one that a listing gave as in use. CAUSE_NONE only if it is cached. */
enum cause cause_of_key_in_use(const struct domlock_key_info *key,
                               const struct domlock_stats *stats);

/* As JSON and the metrics have it; NULL for CAUSE_NONE. */
const char *name_of_cause(enum cause cause);

/* Totals over the keys in use. Starts as zeros. */
struct key_room {
	uint64_t cached; /* keys that give way to new ones, and count nowhere else */
	uint64_t keys;
	uint64_t entries;
	uint64_t entries_by_cause[CAUSE_COUNT];
};

void key_room_add(struct key_room *room, const struct domlock_key_info *key_in_use,
                  const struct domlock_stats *stats);

/*
 * The keys in use, or two thirds of their entries if that is more, but at most max_keys. A table
 * has two entries for each key and fails only when over three quarters are taken, so this reaches
 * max_keys before any call fails.
 */
uint64_t key_room_used(const struct key_room *room, uint64_t max_keys);

#endif
