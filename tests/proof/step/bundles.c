/* SPDX-License-Identifier: MIT */
/* Scenarios: one permit for several keys (G11). The rival names them in the other order. */
#include "proof/step/audit.h"
#include "proof/step/demand_audit.h"
#include "proof/step/meddlings.h"
#include "proof/step/outcomes.h"

#include <errno.h>

#define PAIR PAIR_WITH("limit=1")

/* ---- What others can do to one of the two keys ---- */

static void use_the_follower(const struct trial *trial)
{
	(void)trial;
	try_alone(hold_key);
	EXPECT_OK(free_key(rival()));
}

static void hold_the_follower(const struct trial *trial)
{
	(void)trial;
	try_alone(hold_key);
}

static int revoke_second_key(struct party *self)
{
	return domlock_revoke(self->dl, &second_key, NULL);
}

static void revoke_the_follower(const struct trial *trial)
{
	EXPECT_OK(revoke_key(rival()));
	sweep_and_take(trial);
}

static void revoke_the_lead(const struct trial *trial)
{
	EXPECT_OK(revoke_second_key(rival()));
	sweep_and_take(trial);
}

static const struct meddling keep_follower = {"took the first key alone", hold_the_follower};
static const struct meddling use_follower = {"used the first key alone", use_the_follower,
                                             token_is_the_latest};
static const struct meddling revoke_follower = {"revoked the first key, swept and took both",
                                                revoke_the_follower, NULL, -ESTALE};
static const struct meddling revoke_lead = {"revoked the second key, swept and took both",
                                            revoke_the_lead, NULL, -ESTALE};

/* ---- Granting ---- */

SCENARIO(first_grant_of_two_keys, PAIR, .operation = ask, .stake = 1, .meddlings = {&keep_key})

SCENARIO(grant_of_two_keys, PAIR_WITH("limit=2"), .before = {{VICTIM, use_once}}, .operation = ask,
         .stake = 1, .meddlings = {&keep_key, &evict_key, &keep_each, &revoke_lead})

SCENARIO(grant_of_two_keys_with_intervals, PAIR_WITH("limit=2 interval=5ms"),
         .before = {{VICTIM, use_once, .time_ns = 10 * MS}}, .operation = ask, .stake = 1,
         .meddlings = {&spend_key, &recycle_key})

static int ask_with_ttl_and_token(struct party *self)
{
	return ask_on_terms(self, DOMLOCK_TOKEN, TTL);
}

SCENARIO(grant_of_two_keys_with_ttl_and_token, PAIR, .before = {{VICTIM, use_once}},
         .operation = ask_with_ttl_and_token, .stake = 1,
         .meddlings = {&use_follower, &outwait_ttl})

static void swap_for_both(const struct trial *trial)
{
	EXPECT_OK(free_second_key(rival()));
	try_in_a_full_table.work(trial);
}

static const struct meddling retake_both = {"took both keys", swap_for_both, NULL, -ENOSPC};

/* Only KEY's entry is idle, so the victim recycles that. */
SCENARIO(recycle_one_of_two_keys, PAIR,
         .before = {{RIVAL, hold_key},
                    {RIVAL, hold_second_key},
                    {RIVAL, hold_other_keys},
                    {RIVAL, free_key}},
         .operation = pause_another_key, .meddlings = {&retake_both})

/* ---- Scopes ---- */

SCENARIO(grant_of_site_address_and_total, .demand = {{&key, &address_key, &total_key}},
         .rules = "* limit=2\nip:" ADDRESS " limit=2\ntotal:* limit=2",
         .before = {{VICTIM, use_once}}, .operation = ask, .stake = 1,
         .meddlings = {&keep_key, &recycle_key})

/* Such a scope takes no permit word, so only its time keeps it from being recycled. */
#define TIMED_TOTAL .demand = {{&key, &total_key}}, .rules = "* limit=3\ntotal:* interval=5ms"

SCENARIO(grant_under_an_unlimited_scopes_interval, TIMED_TOTAL,
         .before = {{VICTIM, use_once, .time_ns = 10 * MS}}, .operation = ask, .stake = 1,
         .meddlings = {&spend_key, &evict_key, &recycle_and_spend})

SCENARIO(recycle_an_unlimited_scope, TIMED_TOTAL,
         .before = {{NEIGHBOUR, ask}, {RIVAL, hold_other_keys, .time_ns = 10 * MS}},
         .operation = pause_another_key, .meddlings = {&try_in_a_full_table})

/* ---- Releasing ---- */

SCENARIO(release_two_keys, PAIR, .before = {{VICTIM, ask}}, .operation = give_back, .stake = 1,
         .meddlings = {&spare_key, &keep_each, &recycle_key, &revoke_follower, &revoke_lead})

SCENARIO(release_two_keys_to_a_waiter, PAIR,
         .before = {{VICTIM, ask}, {NEIGHBOUR, stand_in_line, .time_ns = MS}},
         .operation = give_back, .stake = 1, .meddlings = {&spare_key},
         .expect = neighbour_was_woken)

SCENARIO(release_two_keys_and_pause, PAIR, .before = {{VICTIM, ask}},
         .operation = give_back_and_pause, .stake = 1, .pauses = true,
         .meddlings = {&keep_follower, &recycle_key}, .expect = no_grant_came_between)

SCENARIO(release_two_keys_that_have_expired, PAIR,
         .before = {{VICTIM, take_with_ttl, .time_ns = TTL}}, .operation = give_back_too_late,
         .stake = 1, .meddlings = {&keep_each, &reuse_records})

/* ---- Losing a permit: the victim comes upon the follower first ---- */

static int use_key_alone(struct party *self)
{
	int status = hold_key(self);

	return status ? status : free_key(self);
}

static void ask_anew(const struct trial *trial)
{
	(void)trial;
	EXPECT(act(NEIGHBOUR, give_back) == -ESTALE, "an expired permit was released");
	act(NEIGHBOUR, ask);
}

static void neighbour_keeps_its_permit(const struct trial *trial)
{
	(void)trial;
	EXPECT(act(NEIGHBOUR, count_held) == parties[NEIGHBOUR].count,
	       "the holder's next permit was ended");
}

static const struct meddling holder_comes_back = {"had the holder release and ask again", ask_anew,
                                                  neighbour_keeps_its_permit};

SCENARIO(expire_two_keys, PAIR, .before = {{NEIGHBOUR, take_with_ttl, .time_ns = TTL}},
         .operation = use_key_alone, .stake = 1,
         .meddlings = {&keep_each, &reuse_records, &holder_comes_back})

SCENARIO(reclaim_two_keys_from_the_dead, PAIR, .before = {{DOOMED, ask, .dies = true}},
         .operation = use_key_alone, .stake = 1, .meddlings = {&keep_each, &reuse_records},
         .expect = death_is_counted_once)

static void close_the_handle(const struct trial *trial)
{
	struct domlock_stats stats = {.size = sizeof(stats)};

	(void)trial;
	EXPECT_OK(act(NEIGHBOUR, leave));
	EXPECT_OK(domlock_get_stats(rival()->dl, &stats));
	EXPECT(stats.leases.used == 0, "closing left %u leases behind", stats.leases.used);
}

static const struct meddling holder_leaves = {"had the holder leave", close_the_handle};

LONG_SCENARIO(sweep_two_keys_that_have_expired, PAIR,
              .before = {{NEIGHBOUR, take_with_ttl, .time_ns = TTL}}, .operation = sweep,
              .meddlings = {&holder_leaves, &holder_comes_back})

/* The rival can get a permit only once the victim has chosen, so it must keep that. */
SCENARIO(revoke_two_keys_by_the_follower, PAIR, .before = {{NEIGHBOUR, ask}},
         .operation = revoke_key, .meddlings = {&spare_key, &reuse_records},
         .expect = neighbour_has_lost)

SCENARIO(revoke_two_keys_by_the_lead, PAIR, .before = {{NEIGHBOUR, ask}},
         .operation = revoke_second_key, .meddlings = {&keep_follower},
         .expect = neighbour_has_lost)

/* ---- Renewing ---- */

static void outlast_the_first_ttl(const struct trial *trial)
{
	renewal_is_honest(trial);
	time_pass(TTL);
}

SCENARIO(renew_two_keys, PAIR, .before = {{VICTIM, take_with_ttl}}, .operation = renew, .stake = 1,
         .meddlings = {&recycle_key, &outwait_ttl, &revoke_follower},
         .expect = outlast_the_first_ttl)

/* ---- Waiting: the neighbour holds one key or the other ---- */

static void let_go(const struct trial *trial)
{
	(void)trial;
	EXPECT_OK(act(NEIGHBOUR, free_those_held_alone));
}

/* No time has passed, so the waiter must have seen the release or been rung. */
static void next_release_serves_it(const struct trial *trial)
{
	audit_all_or_nothing();
	let_go(trial);
	EXPECT_OK(free_those_held_alone(rival()));
	parties_settle();
	EXPECT(trial->is_killed || act(VICTIM, count_held) == 1, "the waiter was left behind");
}

static const struct meddling free_both = {"released the other key", let_go};

SCENARIO(waiter_moves_to_the_other_line, PAIR,
         .before = {{NEIGHBOUR, hold_key}, {NEIGHBOUR, hold_second_key}, {VICTIM, stand_in_line}},
         .wakes_keeper = {NEIGHBOUR, free_key}, .meddlings = {&free_both, &keep_follower},
         .expect = next_release_serves_it)

/* Having been sent back once, it keeps its turn for KEY as it moves on. */
SCENARIO(waiter_moves_on_and_leaves_a_proxy, PAIR,
         .before = {{NEIGHBOUR, hold_second_key},
                    {VICTIM, stand_in_line},
                    {NEIGHBOUR, hold_key},
                    {NEIGHBOUR, free_second_key},
                    {NEIGHBOUR, hold_second_key}},
         .wakes_keeper = {NEIGHBOUR, free_key}, .meddlings = {&free_both},
         .expect = next_release_serves_it)
