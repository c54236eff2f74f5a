/* SPDX-License-Identifier: MIT */
/* Levels: durations in LEVEL_BITS, from 8 microseconds to 4 hours. A step is about 0.5%. */
#ifndef DOMLOCK_LEVEL_H
#define DOMLOCK_LEVEL_H

#include "format/table.h"

enum { LEVEL_MOST = (1 << LEVEL_BITS) - 1 };

/* Level 0 is no time. */
static inline int64_t level_ns(uint32_t level)
{
	return level ? (int64_t)(LEVEL_STEPS + level % LEVEL_STEPS)
	                       << (level / LEVEL_STEPS + LEVEL_UNIT_SHIFT)
	             : 0;
}

/* The highest that is no longer than `ns`. */
static inline uint32_t level_at_most(int64_t ns)
{
	int64_t units = ns >> LEVEL_UNIT_SHIFT;

	if (units < LEVEL_STEPS)
		return 0;

	int64_t doublings = __builtin_clzll(LEVEL_STEPS) - __builtin_clzll((uint64_t)units);

	return (uint32_t)earlier((doublings - 1) * LEVEL_STEPS + (units >> doublings), LEVEL_MOST);
}

static inline uint32_t level_at_least(int64_t ns)
{
	uint32_t level = level_at_most(ns);

	return level + (level_ns(level) < ns && level < LEVEL_MOST);
}

#endif
