/* SPDX-License-Identifier: MIT */
/* Opens the one table that a command works on. It is closed at exit, also after a failure. */
#ifndef TOOLS_TABLE_H
#define TOOLS_TABLE_H

#include <domlock.h>
#include <stdbool.h>
#include <stdnoreturn.h>

/* Where tables that have a name are. */
#define TABLE_DIRECTORY "/dev/shm"
#define TABLE_PREFIX "domlock."

/* What the options of every command say. */
extern struct table_choice {
	const char *name; /* NULL: the library's default */
	bool existing;
	bool any_owner;
} table_choice;

/* domlock_open() under table_choice. Fills in `size`, and a label if there is none. */
int table_try_open(struct domlock_options options, domlock **out);

/* Fails with the cause of an error from opening or removing a table, and its cure. */
noreturn void table_fail(int code);

/* These fail rather than return NULL. */
domlock *table_open(struct domlock_options options);
domlock *table_inspect(void); /* read-only */
domlock *table_join(void);    /* as an operator, and only if the table exists */

/*
 * `options` for an operator's command, which must work when jobs have every member slot: it may
 * take a spare one, or else waits a little. Not for what scripts run by the hundred.
 */
struct domlock_options table_as_operator(struct domlock_options options);

/* table_join() that creates a missing table, and says so in case of a typo. */
domlock *table_join_or_create(struct domlock_options options);

/* Closes the table now, and not at exit. */
void table_leave(void);

/* For keys and shards: a private table if there is none, or if given rules or `exact_host`. */
domlock *table_for_keys(const char *rule_file, bool exact_host);

/* Puts a rule file ("-" is standard input) into `options`. */
void table_read_rules(struct domlock_options *options, const char *path);

/* Prints a warning for each rule that probably does not mean what was typed. `text` may be NULL. */
void table_warn_of_rules(domlock *dl, const char *text, size_t length, const char *origin);

/* The same for the file $DOMLOCK_RULES, if a table made with `options` takes its rules from it. */
void table_warn_of_default_rules(domlock *dl, const struct domlock_options *options);

#endif
