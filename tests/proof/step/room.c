/* SPDX-License-Identifier: MIT */
/* Scenarios: a table that has no lease, entry or member slot to spare (G8, G14). */
#include "proof/step/answers.h"
#include "proof/step/audit.h"
#include "proof/step/meddlings.h"

#include <errno.h>

#define MUTEX "* limit=1"

/* ---- With no lease free ---- */

#define MUTEX_AND_MANY MUTEX "\nraw:" MANY " limit=16"

static int free_one_lease(struct party *self)
{
	return domlock_release(self->dl, self->permits[LEASES - 1]);
}

static int free_the_other_leases(struct party *self)
{
	for (int i = 0; i < LEASES - 1; i++)
		domlock_release(self->dl, self->permits[i]);
	return 0;
}

static void let_time_pass(const struct trial *trial)
{
	(void)trial;
	time_pass(LINE_DELAY_MOST);
}

static const struct meddling idle = {"let 100 ms pass", let_time_pass};

static void neighbour_got_the_lease(const struct trial *trial)
{
	if (trial->is_killed)
		time_pass(LINE_DELAY_MOST);
	EXPECT(act(NEIGHBOUR, count_held) == 1, "the waiter did not get the lease");
	if (!trial->is_killed)
		EXPECT_OK(act(VICTIM, free_the_other_leases));
}

SCENARIO(release_to_a_waiter_for_a_lease, .rules = MUTEX_AND_MANY,
         .before = {{RIVAL, sweep}, {VICTIM, take_every_lease}, {NEIGHBOUR, wait_for_room}},
         .operation = free_one_lease, .meddlings = {&idle}, .expect = neighbour_got_the_lease)

/* The neighbour remembers that every lease was held, and must not believe it for too long. */
static void ask_for_the_key(const struct trial *trial)
{
	(void)trial;
	EXPECT(act(NEIGHBOUR, take) != -ENOSPC, "a free permit was refused for want of a lease");
}

static const struct meddling try_with_a_memo = {"tried the key", ask_for_the_key};

static int hold_the_key_and_the_rest(struct party *self)
{
	return take_every_lease(self) || free_one_lease(self) ||
	       domlock_acquire(self->dl, KEY, 0, &self->permits[LEASES - 1]);
}

static int find_no_lease(struct party *self)
{
	return domlock_acquire(self->dl, "other.example", 0, &(domlock_permit){0}) != -ENOSPC;
}

static void free_the_rest(const struct trial *trial)
{
	if (!trial->is_killed)
		EXPECT_OK(act(VICTIM, free_the_other_leases));
}

SCENARIO(release_the_last_lease, .rules = MUTEX_AND_MANY,
         .before = {{RIVAL, sweep},
                    {VICTIM, hold_the_key_and_the_rest},
                    {NEIGHBOUR, find_no_lease}},
         .operation = free_one_lease, .meddlings = {&try_with_a_memo}, .expect = free_the_rest)

static void free_a_lease(const struct trial *trial)
{
	(void)trial;
	EXPECT_OK(act(NEIGHBOUR, free_one_lease));
}

static const struct meddling give_lease = {"freed a lease", free_a_lease};

/* No time has passed, so the news of the lease cannot have come by a heartbeat. */
static void victim_got_the_lease(const struct trial *trial)
{
	if (!trial->meddling)
		free_a_lease(trial);
	parties_settle();
	EXPECT(trial->is_killed || act(VICTIM, count_held) == 1, "the lease went unnoticed");
	EXPECT_OK(act(NEIGHBOUR, free_the_other_leases));
}

SCENARIO(begin_to_wait_for_a_lease, .rules = MUTEX_AND_MANY,
         .before = {{NEIGHBOUR, take_every_lease}}, .operation = wait_for_room,
         .meddlings = {&give_lease}, .expect = victim_got_the_lease)

SCENARIO(keeper_finds_no_lease, .rules = MUTEX_AND_MANY,
         .before = {{RIVAL, pause_key}, {VICTIM, stand_in_line}, {NEIGHBOUR, take_every_lease}},
         .wakes_keeper = {RIVAL, resume_key}, .meddlings = {&give_lease},
         .expect = victim_got_the_lease)

static int ask_in_vain(struct party *self)
{
	int status = ask(self);

	return status == -EAGAIN ? status : status != -ENOSPC;
}

static void take_the_last_lease(const struct trial *trial)
{
	int status = hold_key(rival());

	(void)trial;
	EXPECT(status == 0 || status == -EAGAIN, "a try failed: %s", domlock_explain(status));
}

static const struct meddling take_lease = {"tried for the last lease", take_the_last_lease};

static void last_lease_is_not_lost(const struct trial *trial)
{
	(void)trial;
	EXPECT(rival()->alone[0] || hold_key(rival()) == 0, "the last lease is lost");
	EXPECT_OK(free_key(rival()));
	EXPECT_OK(act(NEIGHBOUR, free_the_other_leases));
}

LONG_SCENARIO(find_one_lease_for_two_keys, .rules = MUTEX_AND_MANY "\nraw:" SECOND_KEY " limit=1",
              .demand = {{&key, &second_key}},
              .before = {{NEIGHBOUR, take_every_lease}, {NEIGHBOUR, free_one_lease}},
              .operation = ask_in_vain, .meddlings = {&take_lease},
              .expect = last_lease_is_not_lost)

static int free_every_lease(struct party *self)
{
	return free_one_lease(self) || free_the_other_leases(self);
}

/* The table still says that a lease is wanted, and the victim finds that it is not. */
LONG_SCENARIO(acquire_after_a_shortage, .rules = MUTEX_AND_MANY,
              .before = {{NEIGHBOUR, take_every_lease},
                         {RIVAL, wait_for_room},
                         {RIVAL, cancel},
                         {NEIGHBOUR, free_every_lease}},
              .operation = take, .stake = 1, .meddlings = {&keep_key, &recycle_key})

LONG_SCENARIO(open_in_the_slot_of_a_watcher_that_wanted_a_lease, .rules = MUTEX_AND_MANY,
              .starts_outside = true,
              .before = {{NEIGHBOUR, take_every_lease},
                         {DOOMED, watch},
                         {DOOMED, wait_for_room, .time_ns = MS},
                         {DOOMED, .dies = true},
                         {NEIGHBOUR, free_every_lease}},
              .operation = join, .meddlings = {&keep_key})

/* ---- With no entry free ---- */

static void make_room(const struct trial *trial)
{
	(void)trial;
	empty_table();
}

static const struct meddling free_entries = {"released the other keys", make_room};

/* The line has no room for a block, so the victim gives its place back and polls. */
LONG_SCENARIO(wait_without_a_place, .rules = MUTEX,
              .before = {{RIVAL, take},
                         {NEIGHBOUR, stand_in_line, .time_ns = MS},
                         {RIVAL, hold_other_keys}},
              .operation = stand_in_line, .stake = 1, .meddlings = {&free_entries})

static int be_refused_room(struct party *self)
{
	verb *const calls[] = {pause_key, learn_delay, charge, report_refusal};

	for (size_t i = 0; i < sizeof(calls) / sizeof(*calls); i++)
		if (calls[i](self) != -ENOSPC)
			return -EPROTO;
	return 0;
}

static uint64_t count_of_full(void)
{
	struct domlock_stats stats = {.size = sizeof(stats)};

	EXPECT_OK(domlock_get_stats(rival()->dl, &stats));
	return stats.full;
}

/* Filling the table counts too. */
static void four_calls_are_counted(const struct trial *trial)
{
	EXPECT(trial->is_killed ? count_of_full() <= 5 : count_of_full() == 5,
	       "%d calls are said to have found no room", (int)count_of_full());
	empty_table();
	EXPECT_OK(domlock_rules_set(rival()->dl, "* limit=2 rate=none"));
}

LONG_SCENARIO(find_no_entry, .rules = "* limit=2 rate=9/12s", .before = {{RIVAL, hold_other_keys}},
              .operation = be_refused_room, .meddlings = {&idle}, .expect = four_calls_are_counted)

static int give_back_with_no_pause(struct party *self)
{
	return give_back_and_pause(self) == -ENOSPC ? 0 : -EPROTO;
}

/* The key has moved, and has no entry to be paused in. The audit finds the permit released. */
LONG_SCENARIO(release_and_find_no_entry_to_pause, .rules = MUTEX "\n" KEY " group=g",
              .before = {{VICTIM, take}, {VICTIM, leave_group}, {RIVAL, hold_other_keys}},
              .operation = give_back_with_no_pause, .stake = 1, .meddlings = {&idle})

/* ---- With no member slot free ---- */

static struct party crowd[ROLES];

static int take_every_slot(struct party *self)
{
	int status = 0;

	(void)self;
	for (size_t i = 0; i < ROLES && !status; i++)
		status = join(&crowd[i]);
	return status;
}

static int join_as_operator(struct party *self)
{
	return join_with(self, DOMLOCK_OPERATOR, NULL);
}

static int be_refused_and_join_as_operator(struct party *self)
{
	return join(self) == -ENOSPC ? join_as_operator(self) : -EPROTO;
}

static void operate(const struct trial *trial)
{
	(void)trial;
	EXPECT_OK(act(NEIGHBOUR, join_as_operator));
	EXPECT_OK(act(NEIGHBOUR, use_once));
}

static const struct meddling operate_too = {"joined as an operator too", operate};

/* The operators go too, since the statistics leave out those in spare slots. */
static void disperse(const struct trial *trial)
{
	EXPECT(trial->is_killed || count_of_full() == 1, "the refused open was not counted once");
	for (size_t i = 0; i < ROLES; i++)
		EXPECT_OK(leave(&crowd[i]));
	party_end(NEIGHBOUR);
	if (!trial->is_killed)
		EXPECT_OK(act(VICTIM, leave));
}

LONG_SCENARIO(operator_joins_a_full_table, .starts_outside = true,
              .before = {{RIVAL, take_every_slot}}, .operation = be_refused_and_join_as_operator,
              .meddlings = {&operate_too}, .expect = disperse)
