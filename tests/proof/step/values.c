/* SPDX-License-Identifier: MIT */
/* Scenarios: values. A version stands for its contents, as read_value() refuses a torn one. */
#include "proof/step/audit.h"
#include "proof/step/meddlings.h"

#include <errno.h>
#include <stdio.h>

/* Several times the entries that the table has for names. */
enum { PASSING_NAMES = 600 };

static uint64_t version_now(void)
{
	struct party reader = {.dl = rival()->dl};

	EXPECT_OK(read_value(&reader));
	return reader.version;
}

/* Three times, so that the cell which the victim saw is used again. */
static void overwrite(const struct trial *trial)
{
	(void)trial;
	version_now();
	for (int i = 0; i < 3; i++)
		EXPECT_OK(write_value(rival()));
	EXPECT_OK(sweep(rival()));
	EXPECT(version_now() == rival()->version, "a write did not take");
	expect_sound_table();
}

static void clear_value(void)
{
	int status = delete_value(rival());

	EXPECT(status == 0 || status == -ENOENT, "a delete gave %d", status);
}

static void recycle(const struct trial *trial)
{
	char name[16];

	clear_value();
	for (int i = 0; i < PASSING_NAMES; i++) {
		snprintf(name, sizeof(name), "%d", i);
		EXPECT_OK(domlock_value_set(rival()->dl, name, name, 1, NULL, NULL));
		EXPECT_OK(domlock_value_delete(rival()->dl, name, NULL));
	}
	overwrite(trial);
}

static const struct meddling overwrite_value = {.name = "wrote the value", .work = overwrite};
static const struct meddling recycle_value = {.name = "recycled the value's entry and wrote it",
                                              .work = recycle};

#define VALUE_MEDDLINGS &overwrite_value, &recycle_value

static void latest_write_stands(const struct trial *trial)
{
	uint64_t ours = rival()->version, theirs = parties[VICTIM].version, now = version_now();

	EXPECT(trial->is_killed ? now >= ours : now == (ours > theirs ? ours : theirs),
	       "the value went back to an earlier write");
}

SCENARIO(first_write, .operation = write_value, .meddlings = {VALUE_MEDDLINGS},
         .expect = latest_write_stands)

/* With a watcher, so that an event is written too. */
SCENARIO(watched_write, .before = {{RIVAL, write_value}, {RIVAL, watch}}, .operation = write_value,
         .meddlings = {&overwrite_value}, .expect = latest_write_stands)

static void value_is_gone_or_rewritten(const struct trial *trial)
{
	uint64_t now = version_now();

	EXPECT(now == 0 || (now == rival()->version && (trial->is_killed || trial->meddling)),
	       "the value outlived its deletion");
}

SCENARIO(delete_a_value, .before = {{RIVAL, write_value}}, .operation = delete_value,
         .meddlings = {VALUE_MEDDLINGS}, .expect = value_is_gone_or_rewritten)

static void rivals_write_stands(const struct trial *trial)
{
	(void)trial;
	EXPECT(version_now() == rival()->version,
	       "the sweep took another value than the dead one's");
}

SCENARIO(sweep_a_dead_members_value, .before = {{DOOMED, write_ephemeral, .dies = true}},
         .operation = sweep, .meddlings = {VALUE_MEDDLINGS}, .expect = rivals_write_stands)

static void read_found_a_value(const struct trial *trial)
{
	EXPECT(trial->is_killed || parties[VICTIM].version, "the read found no value");
	EXPECT(version_now() == rival()->version, "the read changed the value");
}

SCENARIO(read_a_value, .before = {{RIVAL, write_value}}, .operation = read_value,
         .meddlings = {VALUE_MEDDLINGS}, .expect = read_found_a_value)

/* ---- Two writers who both expect the value to be absent ---- */

static int write_if_unchanged(struct party *self)
{
	return write_value_as(self, DOMLOCK_IF_VERSION, 0);
}

static void race(const struct trial *trial)
{
	int status = write_if_unchanged(rival());

	(void)trial;
	EXPECT(status == 0 || status == -EEXIST, "a conditional write gave %d", status);
}

static void one_has_won(const struct trial *trial)
{
	EXPECT(trial->is_killed || (trial->status == 0) != (rival()->version != 0),
	       "both writers won, or neither");
}

static const struct meddling race_to_write = {"wrote the value if it was absent", race, one_has_won,
                                              -EEXIST};

SCENARIO(conditional_write, .operation = write_if_unchanged, .meddlings = {&race_to_write})

static int write_too_late(struct party *self)
{
	return write_if_unchanged(self) == -EEXIST ? 0 : -EPROTO;
}

static void value_is_the_rivals(const struct trial *trial)
{
	(void)trial;
	EXPECT(version_now() == rival()->version, "a refused write changed the value");
}

LONG_SCENARIO(refused_write, .before = {{RIVAL, write_value}}, .operation = write_too_late,
              .meddlings = {&overwrite_value}, .expect = value_is_the_rivals)

/* ---- With no room for another value ---- */

static int write_other_values(struct party *self)
{
	int status = 0;

	for (char name[] = "a"; !status; name[0]++)
		status = domlock_value_set(self->dl, name, "", 0, NULL, NULL);
	return status == -ENOSPC ? 0 : status;
}

static int write_in_vain(struct party *self)
{
	return write_ephemeral(self) == -ENOSPC ? 0 : -EPROTO;
}

LONG_SCENARIO(write_one_value_too_many, .before = {{RIVAL, write_other_values}},
              .operation = write_in_vain, .meddlings = {&spare_key}, .expect = value_is_the_rivals)

/* ---- A leader that is deposed in the middle of a write ---- */

static int write_fenced(struct party *self)
{
	return write_value_as(self, 0, self->permits[0]);
}

static int delete_fenced(struct party *self)
{
	const struct domlock_write how = {.size = sizeof(how), .fence = self->permits[0]};

	return domlock_value_delete(self->dl, VALUE, &how);
}

static void take_over(void)
{
	EXPECT_OK(revoke_key(rival()));
	EXPECT_OK(take(rival()));
}

static void succeed_and_read(const struct trial *trial)
{
	(void)trial;
	take_over();
	EXPECT_OK(read_value(rival()));
}

static void succeed_and_delete(const struct trial *trial)
{
	(void)trial;
	take_over();
	clear_value();
}

static void succeed_and_create(const struct trial *trial)
{
	take_over();
	race(trial);
}

static void value_is_as_seen(const struct trial *trial)
{
	(void)trial;
	EXPECT(version_now() == rival()->version,
	       "a deposed leader wrote after its successor looked");
}

static void value_is_there(const struct trial *trial)
{
	(void)trial;
	EXPECT(version_now(), "a deposed leader deleted what its successor had found");
}

/* A refusal tells the successor something too, and so must shut the old leader out. */
static const struct meddling depose_and_read = {"deposed it and read the value", succeed_and_read,
                                                value_is_as_seen, -ESTALE};
static const struct meddling depose_and_delete = {"deposed it and deleted the value",
                                                  succeed_and_delete, value_is_as_seen, -ESTALE};
static const struct meddling depose_and_create = {"deposed it and wrote the value if it was absent",
                                                  succeed_and_create, value_is_there, -ESTALE};

SCENARIO(fenced_write, .rules = "* limit=1", .before = {{VICTIM, take}, {VICTIM, write_fenced}},
         .operation = write_fenced, .meddlings = {&depose_and_read})

SCENARIO(first_fenced_write, .rules = "* limit=1", .before = {{VICTIM, take}},
         .operation = write_fenced, .meddlings = {&depose_and_read, &depose_and_delete})

SCENARIO(fenced_delete, .rules = "* limit=1", .before = {{VICTIM, take}, {VICTIM, write_fenced}},
         .operation = delete_fenced, .meddlings = {&depose_and_read, &depose_and_create})
