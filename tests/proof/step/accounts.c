/* SPDX-License-Identifier: MIT */
/* Scenarios: an open takes an account, which counts its label's grants. */
#include "proof/step/answers.h"
#include "proof/step/audit.h"
#include "proof/step/view.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* The victim's, and one that differs from it in every word. */
#define LABEL "the victim's label"
#define OTHER_LABEL "another member's own"
#define BUSY_LABEL "busy"
#define PAST_LABEL "gone/"

static int join_with_label(struct party *self)
{
	return join_as(self, LABEL);
}

/* A member that comes, has one grant, and goes. */
static void pass_through(const char *label)
{
	struct party member = {0};

	EXPECT_OK(join_as(&member, label));
	EXPECT_OK(take(&member));
	EXPECT_OK(leave(&member));
}

static void use_the_label(void)
{
	pass_through(LABEL);
}

static void *take_in_a_thread(void *member)
{
	EXPECT_OK(take(member));
	return NULL;
}

/* A member that leaves something in each of its account's counts. */
static void use_every_count(void)
{
	struct party member = {0};
	pthread_t thread;

	EXPECT_OK(join_as(&member, BUSY_LABEL));
	EXPECT_OK(take(&member));
	EXPECT(pthread_create(&thread, NULL, take_in_a_thread, &member) == 0, "no thread");
	pthread_join(thread, NULL);
	EXPECT_OK(report_refusal(&member));
	EXPECT_OK(report_failure(&member));
	EXPECT_OK(forget_key(&member));
	EXPECT_OK(leave(&member));
}

static void use_every_account(void)
{
	use_every_count(); /* its account will be the one that was taken longest ago */
	for (uint32_t i = 1; i < view_accounts(); i++) {
		char label[32];

		snprintf(label, sizeof(label), PAST_LABEL "%u", i);
		pass_through(label);
	}
}

struct tally {
	uint64_t of_label, of_other;
};

static int count_label(const struct domlock_label_info *info, void *context)
{
	struct tally *tally = context;

	if (strcmp(info->label, BUSY_LABEL) == 0) {
		EXPECT(info->grants == 2 && info->refusals == 1 && info->failures == 1,
		       "a label is listed with only part of its counts");
		return 0;
	}
	EXPECT(!info->refusals && !info->failures, "%s has another label's reports", info->label);
	if (strcmp(info->label, LABEL) == 0)
		tally->of_label = info->grants;
	else if (strcmp(info->label, OTHER_LABEL) == 0)
		tally->of_other = info->grants;
	else if (strncmp(info->label, PAST_LABEL, strlen(PAST_LABEL)) == 0)
		EXPECT(info->grants == 1, "%s has %d grants", info->label, (int)info->grants);
	else
		EXPECT(strcmp(info->label, program_invocation_short_name) == 0 && !info->grants,
		       "a listing has the label \"%s\", which nobody used so", info->label);
	return 0;
}

static struct tally count_labels(void)
{
	struct tally tally = {0};

	EXPECT_OK(domlock_list_labels(rival()->dl, count_label, &tally));
	return tally;
}

static void stay_as(const char *label)
{
	EXPECT_OK(join_as(&parties[NEIGHBOUR], label));
	EXPECT_OK(act(NEIGHBOUR, use_once));
	count_labels();
}

static void stay_as_the_same(const struct trial *trial)
{
	(void)trial;
	stay_as(LABEL);
}

static void stay_as_another(const struct trial *trial)
{
	(void)trial;
	stay_as(OTHER_LABEL);
}

static const struct meddling same_label = {"joined with that label and had a grant",
                                           stay_as_the_same};
static const struct meddling other_label = {"joined with another label and had a grant",
                                            stay_as_another};

/* After a death, a successor carries on under the label. */
static void grants_are_counted_by_label(const struct trial *trial)
{
	uint64_t due =
		1 + (trial->scenario->prepare == use_the_label) + (trial->meddling == &same_label);

	count_labels();
	if (trial->is_killed)
		use_the_label();
	else
		EXPECT_OK(act(VICTIM, use_once));

	struct tally tally = count_labels();

	EXPECT(tally.of_label == due && tally.of_other == (trial->meddling == &other_label),
	       "grants were counted under the wrong label: %d and %d", (int)tally.of_label,
	       (int)tally.of_other);
}

#define OPEN_WITH_LABEL \
	.starts_outside = true, .operation = join_with_label, .expect = grants_are_counted_by_label

LONG_SCENARIO(open_with_an_old_label, OPEN_WITH_LABEL, .prepare = use_the_label,
              .meddlings = {&same_label})

SCENARIO(open_with_a_new_label, OPEN_WITH_LABEL, .meddlings = {&other_label})

/* The account that was taken longest ago gets the new label, and loses its counts. */
LONG_SCENARIO(open_in_another_labels_account, OPEN_WITH_LABEL, .prepare = use_every_account,
              .meddlings = {&other_label})
