/* SPDX-License-Identifier: MIT */
/*
 * Pauses and learnt delays. Each is written first and then committed, so it
 * defeats any grant or recycling that read the entry before it was there.
 */
#ifndef DOMLOCK_PACING_H
#define DOMLOCK_PACING_H

#include "permit/policy.h"
#include "permit/word.h"

#define PAUSE_MAX (366 * DAY)
#define DELAY_MAX DAY

static inline int pacing_check_pause(int64_t pause_ns)
{
	return pause_ns >= 0 && pause_ns <= PAUSE_MAX
	               ? 0
	               : error_set(-EINVAL, "a pause lasts from 0 to 366 days");
}

int pacing_pause(struct limiter *limiter, const struct key *key, int64_t pause_ns);
int pacing_resume(struct limiter *limiter, const struct key *key);
int pacing_learn(struct limiter *limiter, const struct key *key, int64_t delay_ns, int64_t keep_ns);

/* Pauses the key of a lease. False if the lease no longer holds a permit. */
bool pacing_pause_held(struct table *table, const struct record_ref *lease, int64_t pause_ns);

#endif
