/* SPDX-License-Identifier: MIT */
/* Scenarios: what refusals and failures teach, lifting that, and recycling it (G13). */
#include "proof/step/answers.h"
#include "proof/step/audit.h"
#include "proof/step/meddlings.h"
#include "proof/step/outcomes.h"

#include <errno.h>

static bool is_about(int64_t ns, int64_t expected_ns)
{
	return ns >= expected_ns - expected_ns / 50 && ns <= expected_ns + expected_ns / 50;
}

static void refuse(const struct trial *trial)
{
	(void)trial;
	EXPECT_OK(report_refusal(rival()));
}

static void get_no_answer(const struct trial *trial)
{
	(void)trial;
	EXPECT_OK(report_failure(rival()));
}

static const struct meddling refuse_too = {"reported a refusal too", refuse};
static const struct meddling fail_too = {"reported a failure too", get_no_answer};

/* ---- Refusals ---- */

static int copy_incident(const struct domlock_key_info *info, void *out)
{
	if (info->incident)
		*(struct domlock_incident *)out = *info->incident;
	return 0;
}

/* A death may leave no incident, or one with no culprit. */
static void expect_incident(const struct trial *trial, uint32_t status)
{
	struct domlock_incident incident = {0};

	EXPECT_OK(domlock_list_keys(rival()->dl, &key, 0, copy_incident, &incident));
	EXPECT(!incident.unix_ns || incident.status == status, "the incident has the status %u",
	       incident.status);
	EXPECT(!has_succeeded(trial) || (incident.pid && *incident.label),
	       "the incident is lost, or names nobody");
}

static void refusal_counts_once(const struct trial *trial)
{
	int64_t interval_ns = key_info().learnt_interval_ns;

	EXPECT(is_about(interval_ns, FIRST_INTERVAL) || (!interval_ns && !has_succeeded(trial)),
	       "one incident taught an interval of %lld ns", (long long)interval_ns);
	expect_incident(trial, 429);
}

SCENARIO(report_a_first_refusal, .before = {{VICTIM, take}}, .operation = report_refusal,
         .stake = 1, .meddlings = {&keep_key, &refuse_too}, .expect = refusal_counts_once)

/* The wait is written first, so neither a death nor a full table leaves a lesson without it. */
static void wait_is_kept(const struct trial *trial)
{
	if (trial->is_killed && !key_info().learnt_interval_ns)
		return;
	EXPECT(is_about(key_info().pause_left_ns, STATED_WAIT), "the stated wait is lost");
}

SCENARIO(report_a_stated_wait, .before = {{VICTIM, take}}, .operation = report_wait, .stake = 1,
         .pauses = true, .meddlings = {&evict_key}, .expect = wait_is_kept)

static void take_and_be_refused(const struct trial *trial)
{
	time_pass(2 * FIRST_INTERVAL);
	EXPECT_OK(take(rival()));
	refuse(trial);
}

static const struct meddling be_refused = {"took the key and reported a refusal",
                                           take_and_be_refused};

static void interval_shrank_a_step(const struct trial *trial)
{
	int64_t interval_ns = key_info().learnt_interval_ns;

	if (trial->meddling == &be_refused)
		EXPECT(interval_ns > FIRST_INTERVAL * 5 / 4, "a success undid a later refusal");
	else
		EXPECT(is_about(interval_ns, FIRST_INTERVAL) &&
		               (trial->is_killed || interval_ns < FIRST_INTERVAL),
		       "a success left an interval of %lld ns", (long long)interval_ns);
}

SCENARIO(report_a_success_that_shrinks_the_interval,
         .before = {{RIVAL, report_refusal, .time_ns = 2 * FIRST_INTERVAL}, {VICTIM, take}},
         .operation = report_success, .stake = 1, .pauses = true,
         .meddlings = {&keep_key, &be_refused}, .expect = interval_shrank_a_step)

/* ---- Outages ---- */

/* A failure that was already on its way does not double the pause. */
static void outage_has_begun(const struct trial *trial)
{
	struct domlock_key_info info = key_info();

	if (trial->is_killed && info.failures == 2)
		return;
	EXPECT(info.failures == 3, "the key has %u failures", info.failures);
	EXPECT(is_about(info.pause_left_ns, SECOND),
	       "the third failure did not pause the key for a second");
	expect_incident(trial, 0);
}

SCENARIO(report_a_third_failure,
         .before = {{RIVAL, report_failure}, {RIVAL, report_failure}, {VICTIM, take}},
         .operation = report_failure, .stake = 1, .pauses = true, .teaches = true,
         .meddlings = {&keep_key, &fail_too}, .expect = outage_has_begun)

/* If the probe dies instead, its permit is the waiter's. */
static void outage_has_ended(const struct trial *trial)
{
	neighbour_was_woken(trial);
	EXPECT(trial->is_killed || !key_info().failures, "the failures still count");
	time_pass(LINE_DELAY_MOST);
	EXPECT(act(NEIGHBOUR, count_held) == 1, "the waiter never found out");
}

SCENARIO(report_the_success_that_ends_an_outage,
         .before = {{RIVAL, report_outage, .time_ns = SECOND},
                    {VICTIM, take},
                    {NEIGHBOUR, stand_in_line, .time_ns = MS}},
         .operation = report_success, .stake = 1, .teaches = true, .meddlings = {&spare_key},
         .expect = outage_has_ended)

/* ---- Resuming and forgetting ---- */

static int teach_every_lesson(struct party *self)
{
	int status = report_none_left(self);

	if (!status)
		status = report_refusal(self);
	return status ? status : report_outage(self);
}

static void one_probe_goes(const struct trial *trial)
{
	struct domlock_key_info info = key_info();

	EXPECT(is_about(info.learnt_interval_ns, FIRST_INTERVAL) && info.failures == 3,
	       "resuming lost a lesson");
	neighbour_was_woken(trial);
	time_pass(LINE_DELAY_MOST);
	EXPECT(take_all() == DOMLOCK_PAUSED ? trial->is_killed : held_from(VICTIM) == 1,
	       "not just one request probes");
}

SCENARIO(resume_a_key_with_lessons,
         .before = {{RIVAL, teach_every_lesson}, {NEIGHBOUR, stand_in_line, .time_ns = MS}},
         .operation = resume_key, .teaches = true, .meddlings = {&spare_key, &refuse_too},
         .expect = one_probe_goes)

static void all_is_forgotten(const struct trial *trial)
{
	struct domlock_key_info info = key_info();

	EXPECT(trial->is_killed || (!info.learnt_interval_ns && !info.failures &&
	                            info.allowance < 0 && !info.delay_ns && !info.incident),
	       "a lesson was not forgotten");
}

static void waiter_is_let_go(const struct trial *trial)
{
	all_is_forgotten(trial);
	neighbour_was_woken(trial);
}

SCENARIO(forget_lessons,
         .before = {{RIVAL, teach_every_lesson},
                    {RIVAL, learn_delay},
                    {NEIGHBOUR, stand_in_line, .time_ns = MS}},
         .operation = forget_key, .teaches = true, .meddlings = {&spare_key},
         .expect = waiter_is_let_go)

/* The ledger shows that the rule's interval still counts from the grant before. */
SCENARIO(forget_lessons_under_an_interval, .demand = {{&key}}, .rules = "* limit=2 interval=1s",
         .before = {{RIVAL, use_once}, {RIVAL, report_refusal}, {RIVAL, learn_delay}},
         .operation = forget_key, .meddlings = {&spend_key, &recycle_and_spend},
         .expect = all_is_forgotten)

/* ---- Recycling: KEY has only lessons, so it and its annex give way to other keys ---- */

#define ONLY_LESSONS \
	{RIVAL, report_refusal}, \
	{ \
		RIVAL, report_failure, .time_ns = SECOND \
	}

static const struct domlock_target pupils[] = {
	{"p", 1, DOMLOCK_RAW}, {"q", 1, DOMLOCK_RAW}, {"r", 1, DOMLOCK_RAW}};

enum { PUPILS = sizeof(pupils) / sizeof(*pupils) };

/* Their annexes take most of the entries that KEY and its annex may have had. */
static void teach_other_keys(const struct trial *trial)
{
	(void)trial;
	fill_table(BY_HOLDING);
	empty_table();
	for (size_t i = 0; i < PUPILS; i++) {
		const struct domlock_answer refusal = {
			.size = sizeof(refusal), .status = 429, .target = &pupils[i]};

		EXPECT_OK(domlock_report(rival()->dl, 0, &refusal));
	}
}

static void others_have_no_failure(const struct trial *trial)
{
	(void)trial;
	for (size_t i = 0; i < PUPILS; i++)
		EXPECT(!info_of(&pupils[i]).failures, "another key got the lesson");
}

static void others_keep_their_intervals(const struct trial *trial)
{
	(void)trial;
	for (size_t i = 0; i < PUPILS; i++)
		EXPECT(info_of(&pupils[i]).learnt_interval_ns, "another key has lost its lesson");
}

static const struct meddling teach_others = {"recycled the key, and had others refused",
                                             teach_other_keys, others_have_no_failure};
static const struct meddling teach_others_for_good = {
	"recycled the key, and had others refused", teach_other_keys, others_keep_their_intervals};

SCENARIO(report_on_a_key_that_has_only_lessons, .before = {ONLY_LESSONS},
         .operation = report_failure,
         .meddlings = {&hold_idle_keys, &pause_idle_keys, &teach_others})

/* A first report has to make the annex, and so can be stopped before it reads a lesson there. */
SCENARIO(report_on_an_idle_key, .before = {{RIVAL, use_once}}, .operation = report_failure,
         .meddlings = {&hold_idle_keys, &teach_others})

SCENARIO(forget_a_key_that_has_only_lessons, .before = {ONLY_LESSONS}, .operation = forget_key,
         .meddlings = {&hold_idle_keys, &pause_idle_keys, &teach_others_for_good},
         .expect = all_is_forgotten)

/* Holding KEY keeps it and its annex while the table fills. */
static int hold_all_but_the_key(struct party *self)
{
	int status = take(self);

	fill_table(BY_HOLDING);
	return status ? status : give_back(self);
}

static bool allowance_was_heard;

static void announce_a_quota(const struct trial *trial)
{
	int status = take(rival());

	(void)trial;
	if (!status)
		status = report_two_left(rival());
	EXPECT(status == 0 || status == -ENOSPC, "a call failed: %s", domlock_explain(status));
	allowance_was_heard = status == 0;
}

static void allowance_stands(const struct trial *trial)
{
	(void)trial;
	EXPECT(!allowance_was_heard || key_info().allowance == 2, "a held key lost its lesson");
}

static const struct meddling teach_idle_key = {"took the idle key and reported an allowance",
                                               announce_a_quota, allowance_stands, -ENOSPC};

static void newcomer_has_no_lesson(const struct trial *trial)
{
	struct domlock_key_info info = info_of(&another_key);

	(void)trial;
	EXPECT(!info.learnt_interval_ns && !info.failures && info.allowance < 0 && !info.incident,
	       "another key got the lesson");
}

SCENARIO(recycle_a_key_that_has_only_lessons,
         .before = {ONLY_LESSONS, {RIVAL, hold_all_but_the_key, .time_ns = SECOND}},
         .operation = pause_another_key, .teaches = true, .meddlings = {&teach_idle_key},
         .expect = newcomer_has_no_lesson)
