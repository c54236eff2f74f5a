/* SPDX-License-Identifier: MIT */
/* What must hold after every trial, and the means to find out. */
#ifndef STEP_AUDIT_H
#define STEP_AUDIT_H

#include "proof/step/scenario.h"

/* G5 and G6: how long the dead and the stopped may hold up a line. */
#define LINE_DELAY_MOST (100 * MS)

/*
 * The operation gave no error without a cause; domlock_check() passes; nobody
 * has lost a permit or been left waiting; KEY has exactly its limit; and once
 * all is given back and swept, every slot of every pool is free. See also demand_audit.h.
 */
void audit(const struct trial *trial);

/* The rival, who joins the table at the first call. */
struct party *rival(void);

void expect_sound_table(void);

/* A key as a listing shows it, without its name, holders and places. The second is for KEY. */
struct domlock_key_info info_of(const struct domlock_target *target);
struct domlock_key_info key_info(void);

/* The rival takes every permit of KEY that it can, waiting out any rest. Returns why no more. */
enum domlock_reason take_all(void);

/* How many permits of KEY stand, among the parties from this one on. */
int held_from(enum role first);

/*
 * The rival holds or pauses other keys until the table is full, which recycles
 * every idle entry. Returns how many there was room for.
 */
enum filling { BY_HOLDING, BY_PAUSING };
uint32_t fill_table(enum filling how);
void hold_another_key(void);
verb hold_other_keys; /* fill_table(BY_HOLDING), for a cue */

/* Verifies that those keys are still held or paused, and lets them go. */
void empty_table(void);

#endif
