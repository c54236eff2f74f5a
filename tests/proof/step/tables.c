/* SPDX-License-Identifier: MIT */
/* Scenarios: creating, joining, leaving and removing a table. */
#include "proof/step/audit.h"
#include "proof/step/meddlings.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void nothing_is_left_beside_the_table(const struct trial *trial)
{
	DIR *directory = opendir(test_directory());

	(void)trial;
	EXPECT(directory, "cannot list the directory");
	for (const struct dirent *entry; (entry = readdir(directory));)
		EXPECT(strspn(entry->d_name, ".") == strlen(entry->d_name) ||
		               strcmp(entry->d_name, basename(test_table())) == 0,
		       "%s was left behind", entry->d_name);
	closedir(directory);
}

SCENARIO(create_a_table, .has_no_table = true, .starts_outside = true, .operation = join,
         .meddlings = {&keep_key}, .expect = nothing_is_left_beside_the_table)

static const char *saved_path(void)
{
	static char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/saved", test_directory());
	return path;
}

static void save_a_pause(void)
{
	EXPECT_OK(pause_key(rival()));
	EXPECT_OK(domlock_save(rival()->dl, saved_path(), 0));
	party_end(RIVAL);
}

static int restore(struct party *self)
{
	return join_with(self, 0, saved_path());
}

static void restore_and_find_the_pause(const struct trial *trial)
{
	(void)trial;
	if (!parties[RIVAL].dl)
		EXPECT_OK(act(RIVAL, restore));
	EXPECT(take_all() == DOMLOCK_PAUSED && !rival()->count, "a restored table lacks its pause");
}

static const struct meddling restore_too = {"restored it too", restore_and_find_the_pause};

LONG_SCENARIO(restore_a_table, .prepare = save_a_pause, .has_no_table = true,
              .starts_outside = true, .operation = restore, .pauses = true,
              .meddlings = {&restore_too}, .expect = restore_and_find_the_pause)

SCENARIO(open_a_table, .starts_outside = true, .before = {{NEIGHBOUR, take}}, .operation = join,
         .meddlings = {&recycle_key})

SCENARIO(open_in_a_dead_members_slot, .rules = "* limit=1", .starts_outside = true,
         .before = {{DOOMED, take}, {DOOMED, stand_in_line, .dies = true}}, .operation = join,
         .meddlings = {&keep_key, &recycle_key})

static void ephemeral_value_is_gone(const struct trial *trial)
{
	(void)trial;
	EXPECT_OK(read_value(rival()));
	EXPECT(!rival()->version, "an ephemeral value outlived its member");
}

SCENARIO(close_a_table, .rules = "* limit=1",
         .before = {{VICTIM, take}, {VICTIM, stand_in_line}, {VICTIM, write_ephemeral}},
         .operation = leave, .stake = 1, .meddlings = {&keep_key, &recycle_key},
         .expect = ephemeral_value_is_gone)

static int hear_of_a_pause(struct party *self)
{
	struct domlock_event event = {.size = sizeof(event)};
	int status;

	do
		status = domlock_next_event(self->dl, &event);
	while (!status && event.type != DOMLOCK_EVENT_PAUSED);
	return status;
}

static void watcher_hears_of_a_pause(const struct trial *trial)
{
	EXPECT_OK(pause_another_key(rival()));
	EXPECT(trial->is_killed || act(VICTIM, hear_of_a_pause) == 0,
	       "the watcher missed an event");
}

LONG_SCENARIO(begin_to_watch, .operation = watch, .meddlings = {&keep_key},
              .expect = watcher_hears_of_a_pause)

static int remove_table(struct party *self)
{
	(void)self;
	return domlock_remove(NULL, 0);
}

/* The audit then finds out if the table was removed under the rival. */
static void join_unless_too_late(const struct trial *trial)
{
	int status = act(RIVAL, join);

	EXPECT(status == 0 || status == -EIDRM, "an open gave %d", status);
	if (status == 0)
		take_the_rest(trial);
}

static const struct meddling join_meanwhile = {"joined and took the key", join_unless_too_late,
                                               NULL, -EBUSY};

SCENARIO(remove_a_table, .starts_outside = true, .operation = remove_table,
         .meddlings = {&join_meanwhile})

static int force_removal(struct party *self)
{
	(void)self;
	return domlock_remove(NULL, DOMLOCK_FORCE);
}

/* Members have a second to find out (G9). The audit then starts on a new table. */
static void waiter_is_told(const struct trial *trial)
{
	bool is_removed = access(test_table(), F_OK) != 0;

	EXPECT(is_removed || trial->is_killed, "the table is still there");
	if (!is_removed)
		return;
	time_pass(SECOND);
	count_held(&parties[NEIGHBOUR]);
	EXPECT(parties[NEIGHBOUR].result.status == -EIDRM, "the waiter was not told");
	party_end(NEIGHBOUR);
}

static void look_on(const struct trial *trial)
{
	(void)trial;
	time_pass(SECOND);
}

static const struct meddling keep_waiting = {"kept waiting", look_on};

SCENARIO(remove_a_table_by_force, .rules = "* limit=1", .starts_outside = true,
         .before = {{NEIGHBOUR, take}, {NEIGHBOUR, stand_in_line}}, .operation = force_removal,
         .meddlings = {&keep_waiting}, .expect = waiter_is_told)
