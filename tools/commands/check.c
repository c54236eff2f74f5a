/* SPDX-License-Identifier: MIT */
/* check and sweep. */
#include "commands/commands.h"

#include "common/escape.h"
#include "common/flags.h"
#include "common/json.h"
#include "common/table.h"
#include "common/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void add_problem(const char *problem, const char *cure, void *problems)
{
	json_t *object = object_new();

	put_text(object, "problem", problem);
	put_text(object, "cure", cure);
	array_add(problems, object);
}

static void print_problem(const char *problem, const char *cure, void *unused)
{
	char *line = text_format("%s; %s", problem, cure);
	char *printable = allocated(malloc(ESCAPED_SIZE(strlen(line))));

	(void)unused;
	escape_message(printable, line);
	puts(printable);
	free(printable);
	free(line);
}

static int check(char **operands)
{
	domlock_problem_visitor *report = wants_json ? add_problem : print_problem;
	domlock *dl = NULL;
	int code = table_try_open((struct domlock_options){.flags = DOMLOCK_READ_ONLY}, &dl);

	(void)operands;
	if (code < 0 && code != -EUCLEAN)
		table_fail(code);

	json_t *document = object_new();
	json_t *problems = array_new();

	if (code < 0)
		report(domlock_explain(code),
		       "end its members, then 'domlockctl remove --force' and create it again",
		       problems);
	else
		code = domlock_check(dl, report, problems);
	put(document, "ok", json_boolean(code == 0));
	put(document, "problems", problems);
	if (wants_json && (code == 0 || code == -EUCLEAN))
		print_json(document);
	else
		json_decref(document);

	if (code == -EUCLEAN) {
		output_flush();
		fail(EXIT_FAILURE, "the table is damaged; do as standard output says");
	}
	must(code);
	if (!wants_json)
		puts("ok");
	return EXIT_SUCCESS;
}

const struct command check_command = {
	.name = "check",
	.summary = "Verify the table's invariants",
	.details = "Names each fault and its cure, and exits 0 if there is none. Safe at any time.",
	.flags = json_only,
	.run = check,
};

static int sweep(char **operands)
{
	struct domlock_swept swept = {.size = sizeof(swept)};

	(void)operands;
	must(domlock_sweep(table_join(), &swept));
	if (wants_json) {
		json_t *object = object_new();

		put_count(object, "members", swept.members);
		put_count(object, "permits", swept.permits);
		put_count(object, "places", swept.places);
		put_count(object, "values", swept.values);
		print_json(object);
	} else {
		printf("cleared: members %" PRIu64 ", permits %" PRIu64 ", places %" PRIu64
		       ", values %" PRIu64 "\n",
		       swept.members, swept.permits, swept.places, swept.values);
	}
	return EXIT_SUCCESS;
}

const struct command sweep_command = {
	.name = "sweep",
	.summary = "Clear what the dead and the expired left",
	.details = "Members do the same as they come across it, so this is never needed.",
	.flags = json_only,
	.run = sweep,
};
