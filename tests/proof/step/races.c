/* SPDX-License-Identifier: MIT */
/* Scenarios: what follows a lost race, or the death of another in mid-call. */
#include "proof/step/audit.h"
#include "proof/step/meddlings.h"
#include "proof/step/view.h"

/* ---- Lost races ---- */

static bool key_has_a_holder(void)
{
	return key_info().holder_count != 0;
}

/* The rival's grant commits first, so the victim puts its words back and starts again. */
#define OVERTAKEN_GRANT \
	.before = {{RIVAL, use_once}}, .operation = ask, .stake = 1, \
	.setback = {key_has_a_holder, .cue = {RIVAL, use_once}}

SCENARIO(abort_a_grant, OVERTAKEN_GRANT, .meddlings = {&keep_key})

LONG_SCENARIO(abort_a_grant_of_two_keys, OVERTAKEN_GRANT, PAIR_WITH("limit=2"),
              .meddlings = {&keep_key, &keep_each, &recycle_key})

LONG_SCENARIO(give_way_to_another_insert, .operation = take, .stake = 1,
              .setback = {view_has_claimed_entry, .cue = {RIVAL, use_once}},
              .meddlings = {&keep_key, &evict_key, &recycle_key})

static bool two_wait(void)
{
	return key_info().waiting == 2;
}

/* The neighbour leaves, and drops the empty block that the victim is about to stand in. */
LONG_SCENARIO(stand_in_a_dropped_block, .rules = "* limit=1",
              .before = {{RIVAL, take}, {NEIGHBOUR, stand_in_line, .time_ns = MS}},
              .operation = stand_in_line, .stake = 1,
              .setback = {two_wait, .is_before = true, .cue = {NEIGHBOUR, cancel}},
              .meddlings = {&spare_key, &use_key, &recycle_key})

/* ---- What the dead leave half done ---- */

LONG_SCENARIO(cancel_a_dead_members_insert, .operation = take, .stake = 1,
              .setback = {view_has_claimed_entry,
                          .cue = {DOOMED, take, .dies_when = view_has_candidate}},
              .meddlings = {&keep_key, &evict_key, &recycle_key})

LONG_SCENARIO(open_in_a_dead_inserters_slot, .starts_outside = true,
              .before = {{DOOMED, take, .dies_when = view_has_claimed_entry}}, .operation = join,
              .meddlings = {&recycle_key})

static bool a_cell_is_taken(void)
{
	return view_cells_taken() != 0;
}

LONG_SCENARIO(sweep_a_half_written_value,
              .before = {{RIVAL, sweep}, {DOOMED, write_value, .dies_when = a_cell_is_taken}},
              .operation = sweep, .meddlings = {&spare_key})

static bool one_lease_is_left(void)
{
	return view_leases_taken() == 1;
}

static void no_lease_is_left(const struct trial *trial)
{
	EXPECT(trial->is_killed || trial->meddling || !view_leases_taken(),
	       "closing left a lease behind");
}

LONG_SCENARIO(close_with_a_half_swept_permit, PAIR_WITH("limit=2"),
              .before = {{VICTIM, take_with_ttl, .time_ns = TTL},
                         {DOOMED, sweep, .dies_when = one_lease_is_left}},
              .operation = leave, .meddlings = {&reuse_records}, .expect = no_lease_is_left)
