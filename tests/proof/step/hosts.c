/* SPDX-License-Identifier: MIT */
/* Scenarios: the learnt delay of one of KEY's hosts. */
#include "proof/step/audit.h"
#include "proof/step/meddlings.h"
#include "proof/step/outcomes.h"

#include <errno.h>

#define HOST "slow." KEY

static const struct domlock_target host = {HOST, sizeof(HOST) - 1, DOMLOCK_HOST};
static const struct domlock_target page = {HOST, sizeof(HOST) - 1, DOMLOCK_SITE};

#define ROOMY .rules = "* limit=3"

static int learn_host_delay(struct party *self)
{
	return domlock_learn_delay(self->dl, &host, DELAY, LONG_TIME);
}

/* Loads the suffix list, which an operation would otherwise spend most of its steps on. */
static int warm_up(struct party *self)
{
	struct domlock_description description = {.size = sizeof(description)};

	return domlock_describe(self->dl, &page, &description);
}

static int take_host(struct party *self)
{
	int status = domlock_acquire_target(self->dl, &page, 0, &self->permits[self->count]);

	self->count += status == 0;
	return status;
}

static bool host_rests(void)
{
	struct domlock_result result = {.size = sizeof(result)};

	return domlock_peek(rival()->dl, &page, &result) == -EAGAIN &&
	       result.reason == DOMLOCK_RESTING;
}

static void try_once(const struct trial *trial)
{
	int status = take_host(rival());

	(void)trial;
	EXPECT(status == 0 || status == -EAGAIN, "a try failed: %s", domlock_explain(status));
}

static void learn_again(const struct trial *trial)
{
	(void)trial;
	EXPECT_OK(learn_host_delay(rival()));
}

static const struct meddling try_host = {"tried the host once", try_once};
static const struct meddling learn_too = {"learnt the delay too", learn_again};

/* No time has passed. */
static void only_the_host_is_spaced(const struct trial *trial)
{
	EXPECT_OK(domlock_peek(rival()->dl, &key, NULL));
	if (!has_succeeded(trial))
		return;
	if (rival()->count) {
		EXPECT(host_rests(), "a holder's grant went untimed");
	} else {
		EXPECT(take_host(rival()) == 0, "learning a delay put off the next grant");
		EXPECT(host_rests(), "the delay is lost");
	}
}

SCENARIO(learn_a_hosts_delay, ROOMY, .before = {{VICTIM, warm_up}, {RIVAL, use_once}},
         .operation = learn_host_delay, .meddlings = {&try_host, &learn_too},
         .expect = only_the_host_is_spaced)

LONG_SCENARIO(learn_the_delay_of_a_held_host, ROOMY,
              .before = {{VICTIM, warm_up}, {RIVAL, take_host}}, .operation = learn_host_delay,
              .meddlings = {&try_host, &learn_too}, .expect = only_the_host_is_spaced)

/* With a rule, the host's grants commit on its entry, and make the learner start again. */
LONG_SCENARIO(learn_the_delay_of_a_host_with_a_rule, .rules = "* limit=3\nhost:" HOST " limit=3",
              .before = {{VICTIM, warm_up}, {RIVAL, use_once}}, .operation = learn_host_delay,
              .meddlings = {&try_host, &learn_too}, .expect = only_the_host_is_spaced)

/* An idle host's delay gives way to other keys, so only the audit applies. */
LONG_SCENARIO(learn_a_hosts_delay_again, ROOMY,
              .before = {{VICTIM, warm_up}, {RIVAL, learn_host_delay, .time_ns = SECOND}},
              .operation = learn_host_delay, .meddlings = {&hold_idle_keys, &pause_idle_keys})

static void one_grant_in_the_delay(const struct trial *trial)
{
	try_once(trial);
	EXPECT(held_from(VICTIM) <= 1, "two grants came within the host's delay");
	EXPECT(held_from(VICTIM) || trial->is_killed, "nobody got the host");
}

/* The audit takes a refusal to be KEY's, and the host's is not. */
static int try_host_once(struct party *self)
{
	int status = take_host(self);

	return status == -EAGAIN ? 0 : status;
}

LONG_SCENARIO(grant_under_a_hosts_delay, ROOMY,
              .before = {{VICTIM, warm_up}, {RIVAL, learn_host_delay}}, .operation = try_host_once,
              .stake = 1, .meddlings = {&try_host, &learn_too}, .expect = one_grant_in_the_delay)
