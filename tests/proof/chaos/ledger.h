/* SPDX-License-Identifier: MIT */
/* The witness's check of quotas (G12). Each thread writes what it spent in a ledger of its own. */
#ifndef CHAOS_LEDGER_H
#define CHAOS_LEDGER_H

#include "proof/chaos/witness.h"

/* What one call added to the quota of each key that it needed. */
struct spending {
	uint64_t epoch; /* the latest that was loaded before the call */
	int64_t start, end;
	int cost;
	bool is_grant; /* and not a later charge, which may overdraw */
};

/* Writes it down, and judges it if it is a grant. */
void ledger_note(struct ledger *ledger, const struct needs *needs, const struct spending *spending);

#endif
