/* SPDX-License-Identifier: MIT */
/* Meddlings that suit any operation on KEY. */
#ifndef STEP_MEDDLINGS_H
#define STEP_MEDDLINGS_H

#include "proof/step/scenario.h"

/* The rival takes all of KEY but the stopped victim's stake, and fails if it cannot (G4). */
void take_the_rest(const struct trial *trial);

/* The same after a sweep, and so with any records that were at rest. */
void sweep_and_take(const struct trial *trial);

/* The rival tries hold_key() or hold_second_key(), or in the meddling both. */
void try_alone(verb *hold);
extern const struct meddling keep_each;

extern const struct meddling spare_key;   /* the rival sweeps, and works on another key */
extern const struct meddling keep_key;    /* the rival holds on to what it gets */
extern const struct meddling use_key;     /* it gives that back, so words look untouched */
extern const struct meddling evict_key;   /* it then fills the table with keys that it holds */
extern const struct meddling recycle_key; /* it also empties it, and takes KEY again */

#define KEY_MEDDLINGS &spare_key, &keep_key, &use_key, &evict_key, &recycle_key

extern const struct meddling reuse_records; /* sweep_and_take() */
extern const struct meddling outwait_ttl;   /* the rival lets TTL pass, and takes the rest */

/* These let no time pass, so that the ledger can place the victim's grant among the rival's. */
extern const struct meddling spend_key;           /* the rival uses up the interval or the quota */
extern const struct meddling recycle_and_spend;   /* it first recycles every idle entry */
extern const struct meddling try_in_a_full_table; /* it races the victim for an idle entry */

/* The rival fills the table with other keys, and leaves KEY alone. */
extern const struct meddling hold_idle_keys, pause_idle_keys;

#endif
