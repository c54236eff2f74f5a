/* SPDX-License-Identifier: MIT */
/* Scenarios: quotas that a site announces. No time passes, so none is reset unless a cue says. */
#include "proof/step/answers.h"
#include "proof/step/audit.h"
#include "proof/step/demand_audit.h"
#include "proof/step/ledger.h"
#include "proof/step/meddlings.h"

#include <errno.h>

/* So that it is never the limit that refuses. */
#define ROOMY .rules = "* limit=3", .teaches = true, .stake = 1

static int grants_so_far(void)
{
	return (int)ledger_least_in_last(LONG_TIME);
}

/* Returns how many more grants the rival could get. */
static int use_up_the_allowance(void)
{
	int before = grants_so_far();

	spend_the_rest();
	return grants_so_far() - before;
}

static void take_one(const struct trial *trial)
{
	(void)trial;
	EXPECT_OK(ask(rival()));
}

static void use_one(const struct trial *trial)
{
	(void)trial;
	EXPECT_OK(use_once(rival()));
}

static void announce_one(const struct trial *trial)
{
	(void)trial;
	EXPECT_OK(report_one_left(rival()));
}

static const struct meddling keep_in_flight = {"took the key once, and had no answer", take_one};
static const struct meddling come_and_go = {"took the key once, and released it", use_one};
static const struct meddling hear_of_one = {"reported that one request was left", announce_one};

/* ---- Reporting ---- */

static void at_most_two_more(const struct trial *trial)
{
	if (trial->is_killed) {
		EXPECT(key_info().allowance <= 2, "a death left too large an allowance");
		return;
	}

	int most = trial->meddling == &hear_of_one ? 1 : 2;
	int more = rival()->count + use_up_the_allowance();

	EXPECT(more <= most, "the allowance was exceeded: %d of %d", more, most);
	EXPECT(trial->meddling == &hear_of_one || grants_so_far() >= most,
	       "only %d grants of %d could be had", grants_so_far(), most);
}

SCENARIO(report_a_first_allowance, ROOMY, .before = {{VICTIM, take}}, .operation = report_two_left,
         .meddlings = {&keep_in_flight, &come_and_go, &hear_of_one}, .expect = at_most_two_more)

/* The victim's own grant is the first of two. A death may leave the second doubted for good. */
static void two_grants_in_all(const struct trial *trial)
{
	use_up_the_allowance();
	EXPECT(grants_so_far() <= 2, "the allowance was exceeded: %d of 2", grants_so_far());
	EXPECT(grants_so_far() == 2 || trial->is_killed, "what was doubted did not come back");
}

SCENARIO(report_that_gives_a_grant_back, ROOMY,
         .before = {{RIVAL, report_two_left}, {VICTIM, ask}, {RIVAL, report_one_left}},
         .operation = report_one_left, .meddlings = {&spend_key, &hear_of_one},
         .expect = two_grants_in_all)

/* Two remained after the victim's request. The rival's first is one, and any second the other. */
static void three_grants_in_all(const struct trial *trial)
{
	if (rival()->count == 2)
		EXPECT_OK(give_back(rival()));
	EXPECT_OK(report_one_left(rival()));
	use_up_the_allowance();
	EXPECT(grants_so_far() <= 3 || trial->is_killed, "the allowance was exceeded: %d of 3",
	       grants_so_far());
}

SCENARIO(report_a_first_allowance_before_an_older_request, ROOMY,
         .before = {{RIVAL, ask}, {VICTIM, ask}}, .operation = report_two_left,
         .meddlings = {&keep_in_flight}, .expect = three_grants_in_all)

/* The same after a probe. The site counts the rival's second request before its first. */
static void three_grants_with_the_probe(const struct trial *trial)
{
	if (trial->is_killed)
		return;
	if (rival()->count)
		EXPECT_OK(give_back(rival()));
	EXPECT_OK(ask(rival()));
	three_grants_in_all(trial);
}

SCENARIO(report_the_answer_to_a_released_probe, ROOMY,
         .before = {{RIVAL, report_none_left, .time_ns = RESET}, {RIVAL, use_once}},
         .operation = report_two_left, .meddlings = {&keep_in_flight},
         .expect = three_grants_with_the_probe)

/* ---- Granting ---- */

/* A death may use up the grant with no request, and a lost race may have been counted in flight. */
static void one_grant_in_all(const struct trial *trial)
{
	use_up_the_allowance();
	EXPECT(grants_so_far() <= 1, "the allowance was exceeded: %d of 1", grants_so_far());
	EXPECT(grants_so_far() || trial->is_killed || trial->meddling == &hear_of_one,
	       "the allowance went to nobody");
}

SCENARIO(grant_of_an_allowances_last_unit, ROOMY, .before = {{RIVAL, report_one_left}},
         .operation = ask, .meddlings = {&spend_key, &hear_of_one}, .expect = one_grant_in_all)

static void one_grant_if_heard(const struct trial *trial)
{
	if (trial->meddling)
		one_grant_in_all(trial);
}

SCENARIO(grant_as_a_first_allowance_comes, ROOMY, .before = {{VICTIM, take}, {VICTIM, give_back}},
         .operation = ask, .meddlings = {&hear_of_one}, .expect = one_grant_if_heard)

static void try_once(const struct trial *trial)
{
	int status = ask(rival());

	(void)trial;
	EXPECT(status == 0 || status == -EAGAIN, "a try failed: %s", domlock_explain(status));
}

static const struct meddling probe_too = {"tried the key once", try_once};

static void one_probe_is_out(const struct trial *trial)
{
	try_once(trial);
	EXPECT(held_from(VICTIM) == 1, "%d requests probe at once", held_from(VICTIM));
}

LONG_SCENARIO(grant_of_a_probe_after_the_reset, ROOMY,
              .before = {{RIVAL, report_none_left, .time_ns = RESET}}, .operation = ask,
              .meddlings = {&probe_too}, .expect = one_probe_is_out)
