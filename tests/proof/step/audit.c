/* SPDX-License-Identifier: MIT */
#include "proof/step/audit.h"

#include "proof/step/answers.h"
#include "proof/step/demand_audit.h"
#include "proof/step/view.h"
#include "proof/step/world.h"

#include <errno.h>

/* The other keys are raw ones of one byte, with a limit of 1. */
static const char filler_names[LEASES] = "0123456789abcdef";

static struct {
	domlock_permit permits[LEASES];
	uint32_t count;
	enum filling how;
} fillers;

struct party *rival(void)
{
	if (!parties[RIVAL].dl)
		EXPECT_OK(act(RIVAL, join));
	return &parties[RIVAL];
}

static void fail_on_problem(const char *problem, const char *cure, void *context)
{
	(void)cure, (void)context;
	trial_fail(__FILE__, __LINE__, "domlock_check() says that %s", problem);
}

void expect_sound_table(void)
{
	EXPECT_OK(domlock_check(rival()->dl, fail_on_problem, NULL));
}

static int copy_info(const struct domlock_key_info *info, void *out)
{
	*(struct domlock_key_info *)out = *info;
	return 0;
}

struct domlock_key_info info_of(const struct domlock_target *target)
{
	struct domlock_key_info info = {0};

	EXPECT_OK(domlock_list_keys(rival()->dl, target, 0, copy_info, &info));
	return info;
}

struct domlock_key_info key_info(void)
{
	return info_of(&key);
}

enum domlock_reason take_all(void)
{
	struct party *self = rival();

	for (int tries = 0; tries < 2 * LEASES; tries++) {
		int status = take_with_token(self);

		EXPECT(status == 0 || status == -EAGAIN, "a try failed: %s",
		       domlock_explain(status));
		if (status && self->result.reason != DOMLOCK_RESTING)
			return self->result.reason;
		if (status)
			time_pass(self->result.retry_ns);
	}
	trial_fail(__FILE__, __LINE__, "the key never stops resting");
}

int held_from(enum role first)
{
	int held = 0;

	for (enum role role = first; role < ROLES; role++)
		held += parties[role].dl ? act(role, count_held) : 0;
	return held;
}

static struct domlock_target filler(uint32_t number)
{
	return (struct domlock_target){&filler_names[number], 1, DOMLOCK_RAW};
}

static uint32_t fill(enum filling how, uint32_t most)
{
	domlock *dl = rival()->dl;

	for (fillers.how = how; fillers.count < most; fillers.count++) {
		const struct domlock_target target = filler(fillers.count);
		int status = how == BY_PAUSING
		                     ? domlock_pause(dl, &target, LONG_TIME)
		                     : domlock_acquire_target(dl, &target, 0,
		                                              &fillers.permits[fillers.count]);

		if (status == -ENOSPC)
			break;
		EXPECT(status == 0, "another key was refused: %s", domlock_explain(status));
	}
	return fillers.count;
}

uint32_t fill_table(enum filling how)
{
	return fill(how, LEASES);
}

void hold_another_key(void)
{
	EXPECT(fill(BY_HOLDING, 1) == 1, "there is no room for another key");
}

int hold_other_keys(struct party *self)
{
	(void)self;
	fill_table(BY_HOLDING);
	return 0;
}

void empty_table(void)
{
	domlock *dl = rival()->dl;
	bool is_paused = fillers.how == BY_PAUSING;

	while (fillers.count) {
		const struct domlock_target target = filler(--fillers.count);
		struct domlock_result result = {.size = sizeof(result)};

		EXPECT(domlock_peek(dl, &target, &result) == -EAGAIN &&
		               result.reason == (is_paused ? DOMLOCK_PAUSED : DOMLOCK_BUSY),
		       "another key has lost its %s", is_paused ? "pause" : "holder");
		EXPECT_OK(is_paused ? domlock_resume(dl, &target)
		                    : domlock_release(dl, fillers.permits[fillers.count]));
	}
}

static void audit_outcome(const struct trial *trial)
{
	const struct meddling *meddling = trial->meddling;

	if (trial->status == -EAGAIN)
		EXPECT(demand_is_refused(), "the victim was refused a free permit");
	else
		EXPECT(!trial->status || (meddling && trial->status == meddling->may_cause),
		       "the operation gave %d", trial->status);
	if (trial->scenario->expect)
		trial->scenario->expect(trial);
	if (meddling && meddling->expect)
		meddling->expect(trial);
}

static void audit_demand(const struct trial *trial)
{
	audit_all_or_nothing();
	audit_spending(trial);
	for (enum role role = 0; role < ROLES; role++)
		if (parties[role].dl)
			EXPECT(act(role, free_those_held_alone) == 0,
			       "a permit for one key was lost");
	parties_settle();
}

static void audit_limit(const struct scenario *scenario)
{
	if (scenario->pauses) {
		EXPECT_OK(resume_key(rival()));
		EXPECT_OK(resume_every_site(rival()));
	}
	if (scenario->teaches)
		EXPECT_OK(forget_key(rival()));
	time_pass(LINE_DELAY_MOST);

	int limit = (int)key_info().limit, held = held_from(VICTIM);

	EXPECT(scenario->revokes || count_held(rival()) == rival()->count,
	       "the rival has lost a permit");
	for (enum role role = 0; role < ROLES; role++)
		EXPECT(!parties[role].ticket || held >= limit,
		       "a waiter is kept from a free permit");
	take_all();
	held = held_from(VICTIM);
	EXPECT(held == limit, "the key has %d holders and a limit of %d", held, limit);
}

/* The victim stays a member if it lives, as its death would give back whatever it had leaked. */
static void audit_pools(void)
{
	struct domlock_stats stats = {.size = sizeof(stats)};
	domlock *dl = rival()->dl;
	uint32_t members = 0;

	for (enum role role = 0; role < ROLES; role++) {
		if (parties[role].dl) {
			EXPECT_OK(act(role, give_up_all));
			members++;
		}
	}
	/* Past every pause, rest and learnt delay. Nobody waits, so no keeper need know. */
	parties_settle();
	world_move_clock(2 * LONG_TIME);
	EXPECT_OK(domlock_sweep(dl, NULL));
	EXPECT_OK(domlock_get_stats(dl, &stats));
	EXPECT(stats.leases.used == 0, "%u leases are lost", stats.leases.used);
	EXPECT(stats.places.used == 0, "%u places are lost", stats.places.used);
	EXPECT(stats.members.used == members && view_slots_taken() == members,
	       "a member's slot is lost");
	EXPECT(view_cells_taken() == stats.values.used, "a value's cell is lost");
	EXPECT(fill_table(BY_HOLDING) == view_key_entries(), "a key's entry is lost");
	empty_table();
}

void audit(const struct trial *trial)
{
	bool has_demand = *trial->scenario->demand.keys;

	audit_outcome(trial);
	expect_sound_table();
	empty_table();
	if (has_demand)
		audit_demand(trial);
	audit_limit(trial->scenario);
	if (has_demand) {
		audit_all_or_nothing();
		audit_spending(trial);
	}
	audit_pools();
	expect_sound_table();
}
