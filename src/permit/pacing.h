/* SPDX-License-Identifier: MIT */
/*
 * Pauses, and lifting what holds a key back. A pause is written first and then committed,
 * so it defeats any grant or recycling that read the entry before it was there.
 */
#ifndef DOMLOCK_PACING_H
#define DOMLOCK_PACING_H

#include "permit/policy.h"
#include "permit/word.h"

#define PAUSE_MAX (366 * DAY)

static inline int pacing_check_pause(int64_t pause_ns)
{
	return pause_ns >= 0 && pause_ns <= PAUSE_MAX
	               ? 0
	               : error_set(-EINVAL, "a pause lasts from 0 to 366 days");
}

int pacing_pause(struct limiter *limiter, const struct key *key, int64_t pause_ns);
int pacing_resume(struct limiter *limiter, const struct key *key);

/* Pauses an entry on behalf of `who`, which may be NULL for this member. */
int pacing_pause_entry(struct limiter *limiter, const struct name *name,
                       const struct domlock_member_info *who, int64_t pause_ns);

/* Forgets a key's delay and its lessons. */
int pacing_forget(struct limiter *limiter, const struct key *key);

/* The pause of all sites. `every_site` is the key "*", for the event. */
void pacing_pause_sites(struct table *table, const struct key *every_site, int64_t pause_ns);
void pacing_resume_sites(struct table *table, const struct key *every_site);

/* A quick look, which may err towards true. */
static inline bool sites_may_be_paused(const struct table *table, int64_t coarse_now)
{
	return (int64_t)atomic_load(&table->header->sites_paused_until) > coarse_now;
}

/* As far as it bears on this kind of key. It may be past. */
static inline int64_t sites_paused_until(const struct table *table, enum domlock_kind kind)
{
	return kind == DOMLOCK_SITE || kind_is_scope(kind)
	               ? (int64_t)(atomic_load(&table->header->sites_paused_until) &
	                           BITS(TIME_BITS))
	               : 0;
}

/* Pauses the key of a lease. False if the lease no longer holds a permit. */
bool pacing_pause_held(struct table *table, const struct record_ref *lease, int64_t pause_ns);

#endif
