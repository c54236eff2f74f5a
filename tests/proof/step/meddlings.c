/* SPDX-License-Identifier: MIT */
#include "proof/step/meddlings.h"

#include "proof/step/audit.h"
#include "proof/step/demand_audit.h"

#include <errno.h>

void take_the_rest(const struct trial *trial)
{
	const struct scenario *scenario = trial->scenario;
	enum domlock_reason reason = take_all();
	struct domlock_key_info info = key_info();

	if (reason == DOMLOCK_PAUSED && scenario->pauses)
		return;
	if (demand_has_waiters()) {
		time_pass(LINE_DELAY_MOST);
		take_all();
	}

	int held = held_from(DOOMED), limit = (int)info.limit;

	EXPECT(held <= limit, "the others hold %d permits of %d", held, limit);
	EXPECT(held + scenario->stake >= limit, "the others can get only %d permits of %d", held,
	       limit);
	EXPECT(demand_is_full(), "the others are kept from a free permit");
}

static void tidy(const struct trial *trial)
{
	(void)trial;
	EXPECT_OK(sweep(rival()));
	hold_another_key(); /* with a lease that the sweep has freed, if it freed one */
	expect_sound_table();
}

static void use(const struct trial *trial)
{
	take_the_rest(trial);
	EXPECT_OK(give_up_all(rival()));
	parties_settle();
}

static void evict(const struct trial *trial)
{
	use(trial);
	time_pass(LINE_DELAY_MOST); /* a key that rests is not recycled */
	fill_table(BY_HOLDING);
	expect_sound_table();
}

static void recycle(const struct trial *trial)
{
	struct party newcomer = {0};

	evict(trial);
	empty_table();
	EXPECT_OK(join(&newcomer));
	EXPECT_OK(sweep(&newcomer));
	EXPECT_OK(leave(&newcomer));
	take_the_rest(trial);
}

void sweep_and_take(const struct trial *trial)
{
	EXPECT_OK(sweep(rival()));
	take_the_rest(trial);
}

static void outwait(const struct trial *trial)
{
	time_pass(TTL);
	take_the_rest(trial);
}

static void spend(const struct trial *trial)
{
	(void)trial;
	spend_the_rest();
}

static void recycle_at_once(const struct trial *trial)
{
	fill_table(BY_HOLDING);
	empty_table();
	spend(trial);
}

static void try_for_room(const struct trial *trial)
{
	int status = ask(rival());

	(void)trial;
	EXPECT(status == 0 || status == -ENOSPC, "a try failed: %s", domlock_explain(status));
}

static void hold_others(const struct trial *trial)
{
	(void)trial;
	fill_table(BY_HOLDING);
}

static void pause_others(const struct trial *trial)
{
	(void)trial;
	fill_table(BY_PAUSING);
}

void try_alone(verb *hold)
{
	int status = hold(rival());

	EXPECT(status == 0 || status == -EAGAIN, "a try failed: %s", domlock_explain(status));
}

static void hold_each(const struct trial *trial)
{
	(void)trial;
	try_alone(hold_key);
	try_alone(hold_second_key);
}

const struct meddling keep_each = {.name = "took each key alone", .work = hold_each};
const struct meddling spare_key = {.name = "swept and took another key", .work = tidy};
const struct meddling keep_key = {.name = "took the key", .work = take_the_rest};
const struct meddling use_key = {.name = "took and released the key", .work = use};
const struct meddling evict_key = {
	.name = "used the key and filled the table", .work = evict, .may_cause = -ENOSPC};
const struct meddling recycle_key = {.name = "recycled the key, joined, swept and took the key",
                                     .work = recycle};
const struct meddling reuse_records = {.name = "swept and took the key", .work = sweep_and_take};
const struct meddling outwait_ttl = {
	.name = "waited out the permit and took the key", .work = outwait, .may_cause = -ESTALE};
const struct meddling spend_key = {.name = "used the key until it was refused", .work = spend};
const struct meddling recycle_and_spend = {
	.name = "recycled what was idle, and used the key until it was refused",
	.work = recycle_at_once};
const struct meddling try_in_a_full_table = {
	.name = "took the idle key", .work = try_for_room, .may_cause = -ENOSPC};
const struct meddling hold_idle_keys = {
	.name = "took the idle keys", .work = hold_others, .may_cause = -ENOSPC};
const struct meddling pause_idle_keys = {
	.name = "paused the idle keys", .work = pause_others, .may_cause = -ENOSPC};
