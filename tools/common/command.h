/* SPDX-License-Identifier: MIT */
/* Commands and their options are tables, from which both parsing and --help follow. */
#ifndef TOOLS_COMMAND_H
#define TOOLS_COMMAND_H

#include "common/fail.h"
#include "common/flags.h"

#include <limits.h>
#include <stdbool.h>

enum { ANY_NUMBER = INT_MAX };

struct command {
	const char *name; /* one word, or a family and a word */
	const char *operands;
	const char *summary;
	const char *details;      /* further lines for --help, or NULL */
	const struct flag *flags; /* up to one with no name; may be NULL */
	int least, most;          /* operands */
	bool takes_program;       /* "-- PROGRAM..." must follow them, and is appended to them */
	int (*run)(char **operands);
	const char *helper; /* instead of all this but name and summary: see helper_exec() */
};

/* Parses the command line, runs one of `commands` (NULL ends them), and returns its status. */
int command_main(const struct command *const *commands, int argc, char **argv);

/*
 * Replaces this process with a program from libexec, on the same command line.
 * Parts that need a further library live there, so that `run` does not load it.
 */
noreturn void helper_exec(const char *name);

#endif
