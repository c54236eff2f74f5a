/* SPDX-License-Identifier: MIT */
/* The counters. Each is kept per member or per lease, and summed by the reader. */
#ifndef DOMLOCK_COUNTERS_H
#define DOMLOCK_COUNTERS_H

#include "table/table.h"

/* Adds to the histogram at COUNT_WAITS or COUNT_HOLDS. */
void counters_add_time(const struct table *table, unsigned histogram, int64_t time_ns);

/* For a counter in a record that the calling thread has busy. */
static inline void counters_add_own(shm_word *counter)
{
	shm_put(counter, atomic_load(counter) + 1);
}

/* Fills in the counters and histograms. */
void counters_read(const struct table *table, struct domlock_stats *out);

#endif
