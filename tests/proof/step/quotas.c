/* SPDX-License-Identifier: MIT */
/* Scenarios: quotas (G12). What they expect is all in audit_spending(). */
#include "proof/step/audit.h"
#include "proof/step/demand_audit.h"
#include "proof/step/meddlings.h"

#include <errno.h>

/* Of a window of 12 s. The clock starts just inside a slice. */
#define SLICE SECOND
#define WINDOW (12 * SLICE)

/* Room for three grants. */
#define QUOTA .demand = {{&key}, .cost = 2}, .rules = "* limit=2 rate=7/12s"

/* Such a scope takes no permit word, so only its marks keep it from being recycled. */
#define TOTAL_QUOTA .demand = {{&key, &total_key}}, .rules = "* limit=3\ntotal:* rate=2/12s"

static void spend_in_the_next_slice(const struct trial *trial)
{
	(void)trial;
	time_pass(SLICE);
	spend_the_rest();
}

/* The rival's mark goes where the victim's has gone, or is about to. */
static void spend_a_lap_later(const struct trial *trial)
{
	time_pass(WINDOW + SLICE);
	recycle_and_spend.work(trial);
}

static void add_a_charge(const struct trial *trial)
{
	(void)trial;
	EXPECT_OK(charge(rival()));
}

static const struct meddling spend_later = {"used up the quota in the next slice",
                                            spend_in_the_next_slice};
static const struct meddling lap_the_marks = {
	"outwaited the window, recycled what was idle and used up the quota", spend_a_lap_later};
static const struct meddling charge_too = {"made a charge", add_a_charge};

/* ---- Granting ---- */

SCENARIO(first_grant_under_a_quota, QUOTA, .operation = ask, .stake = 1,
         .meddlings = {&spend_key, &recycle_and_spend})

SCENARIO(grant_in_a_new_slice, QUOTA, .before = {{VICTIM, use_once, .time_ns = SLICE}},
         .operation = ask, .stake = 1,
         .meddlings = {&spend_key, &spend_later, &lap_the_marks, &charge_too})

SCENARIO(grant_of_a_quotas_last_unit, .demand = {{&key}}, .rules = "* limit=2 rate=2/12s",
         .before = {{VICTIM, use_once}}, .operation = ask, .stake = 1,
         .meddlings = {&spend_key, &spend_later, &charge_too})

SCENARIO(grant_of_the_longer_windows_last_unit, .demand = {{&key}},
         .rules = "* limit=2 rate=3/12s,4/24s",
         .before = {{VICTIM, use_once},
                    {VICTIM, use_once, .time_ns = WINDOW + SLICE},
                    {VICTIM, use_once}},
         .operation = ask, .stake = 1, .meddlings = {&spend_key, &spend_later})

SCENARIO(grant_under_an_unlimited_scopes_quota, TOTAL_QUOTA,
         .before = {{VICTIM, use_once, .time_ns = WINDOW + SLICE}}, .operation = ask, .stake = 1,
         .meddlings = {&spend_key, &evict_key, &recycle_and_spend})

/* ---- Recycling: only the quota's key and its blocks are idle, until the rival comes back ---- */

static void charge_if_there_is_room(const struct trial *trial)
{
	int status = charge(rival());

	(void)trial;
	EXPECT(status == 0 || status == -ENOSPC, "a charge failed: %s", domlock_explain(status));
}

static const struct meddling charge_idle_key = {"charged the idle key", charge_if_there_is_room,
                                                NULL, -ENOSPC};

SCENARIO(recycle_a_key_with_a_quota, QUOTA,
         .before = {{RIVAL, use_once}, {RIVAL, hold_other_keys, .time_ns = WINDOW + SLICE}},
         .operation = pause_another_key, .meddlings = {&try_in_a_full_table, &charge_idle_key})

SCENARIO(recycle_an_unlimited_scope_with_a_quota, TOTAL_QUOTA,
         .before = {{NEIGHBOUR, ask}, {RIVAL, hold_other_keys, .time_ns = WINDOW + SLICE}},
         .operation = pause_another_key, .meddlings = {&try_in_a_full_table})

/* ---- Charging afterwards ---- */

SCENARIO(charge_in_a_new_slice, QUOTA, .before = {{VICTIM, use_once, .time_ns = SLICE}},
         .operation = charge, .meddlings = {&spend_key, &spend_later, &lap_the_marks, &charge_too})

SCENARIO(charge_an_idle_key, QUOTA, .before = {{VICTIM, use_once, .time_ns = WINDOW + SLICE}},
         .operation = charge, .meddlings = {&evict_key, &recycle_and_spend})
