/* SPDX-License-Identifier: MIT */
/*
 * The witness's check of gaps and intervals (G1). Each thread writes down its stays: one for
 * each paced key or group of each permit.
 */
#ifndef CHAOS_PACE_H
#define CHAOS_PACE_H

#include "proof/chaos/witness.h"

struct paced_grant {
	domlock_permit permit;
	uint64_t epoch;     /* the latest that was loaded before the call */
	int64_t start, end; /* of the call */
	int64_t sure_until;
};

/* Writes it down, and judges it. */
void pace_note_grant(struct stays *stays, const struct needs *needs,
                     const struct paced_grant *grant);

/* Before a call that may end the permit sooner, and after one that has made it last longer. */
void pace_note_end(struct stays *stays, domlock_permit permit, int64_t sure_until);

/* After a release that succeeded. A lost permit has no hold on record. */
void pace_note_release(struct stays *stays, domlock_permit permit);

/* For a process that has been reaped, before its post is used again. */
void pace_note_death(struct post *post);

#endif
