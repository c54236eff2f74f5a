/* SPDX-License-Identifier: MIT */
/* The witness's check of limits, pauses and tokens. */
#ifndef CHAOS_SEATS_H
#define CHAOS_SEATS_H

#include "proof/chaos/witness.h"

/* What had been published before a call began, about the keys that one grant would need. */
struct prior {
	uint64_t epoch;
	struct needs needs;
	struct {
		uint64_t token;
		int64_t paused_until;
	} of[NEEDS_MAX];
};
struct prior seats_prior(const struct needs *needs);

/* Fills the seat and judges the grant. `token` may be 0. */
void seats_note_grant(struct seat *seat, const struct prior *prior, uint64_t token,
                      int64_t sure_until);

#endif
