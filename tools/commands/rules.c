/* SPDX-License-Identifier: MIT */
#include "commands/commands.h"

#include "common/flags.h"
#include "common/json.h"
#include "common/table.h"
#include "common/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void must_change(int code)
{
	if (code == -EINVAL || code == -EFBIG)
		fail(EXIT_FAILURE, "%s; no rule was changed", domlock_explain(code));
	must(code);
}

static int load(char **operands)
{
	struct domlock_options options = {0};
	struct domlock_stats stats = {.size = sizeof(stats)};

	/* A table made here has these rules from its start, and bad ones make no table. */
	table_read_rules(&options, operands[0]);

	domlock *dl = table_join_or_create(options);

	must_change(
		domlock_rules_load(dl, options.rules, options.rules_length, options.rules_origin));
	table_warn_of_rules(dl, options.rules, options.rules_length, options.rules_origin);
	/* That is allowed, but it is also what a failed export leaves. */
	must(domlock_get_stats(dl, &stats));
	if (!stats.rules.used)
		complain("%s has no rules, so only the defaults apply now", options.rules_origin);
	return EXIT_SUCCESS;
}

const struct command rules_load_command = {
	.name = "rules load",
	.operands = "FILE",
	.summary = "Replace all rules with those of a file",
	.details = "FILE may be '-'. Creates the table if it is missing. See domlock-rules(5).",
	.least = 1,
	.most = 1,
	.run = load,
};

static void put_setting(json_t *rule, const char *name, const char *value)
{
	int64_t ns = 0;

	if (strcmp(name, "limit") == 0) {
		put_count(rule, name, strtoull(value, NULL, 10));
	} else if (strcmp(name, "gap_factor") == 0) {
		put(rule, name, json_real(strtod(value, NULL)));
	} else if (strcmp(name, "group") != 0 && domlock_parse_duration(value, &ns) == 0) {
		char *field = text_format("%s_seconds", name);

		put_seconds(rule, field, ns);
		free(field);
	} else {
		put_text(rule, name, value);
	}
}

/* The dump is canonical: a pattern with no space in it, then NAME=VALUE words. */
static json_t *document_of_rule(char *line)
{
	json_t *rule = object_new();
	char *rest = NULL;

	put_text(rule, "pattern", strtok_r(line, " \t", &rest));
	for (char *value; (value = strtok_r(NULL, " \t", &rest));) {
		const char *name = strsep(&value, "=");

		if (value)
			put_setting(rule, name, value);
	}
	return rule;
}

static void print_rules_json(char *text)
{
	json_t *document = object_new();
	json_t *rules = array_new();
	char *rest = NULL;

	for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
		array_add(rules, document_of_rule(line));
	put(document, "rules", rules);
	print_json(document);
}

static int dump(char **operands)
{
	char *text = NULL;

	(void)operands;
	must(domlock_rules_dump(table_inspect(), &text));
	if (wants_json)
		print_rules_json(text);
	else
		fputs(text, stdout);
	domlock_free(text);
	return EXIT_SUCCESS;
}

const struct command rules_dump_command = {
	.name = "rules dump",
	.summary = "Print the rules in a form that loads back the same",
	.flags = json_only,
	.run = dump,
};

static int set(char **operands)
{
	domlock *dl = table_join_or_create((struct domlock_options){0});
	char *line = text_format("%s", *operands++);

	while (*operands)
		text_append(&line, " %s", *operands++);

	must_change(domlock_rules_set(dl, line));
	table_warn_of_rules(dl, line, strlen(line), NULL);
	free(line);
	return EXIT_SUCCESS;
}

const struct command rules_set_command = {
	.name = "rules set",
	.operands = "PATTERN SETTING...",
	.summary = "Add a rule, or change some of its settings",
	.details = "A SETTING is limit=N, gap=DURATION, interval=DURATION, group=NAME,\n"
		   "rate=COUNT/DURATION[,...], gap_factor=NUMBER or max_pause=DURATION.\n"
		   "Creates the table if it is missing.",
	.least = 2,
	.most = ANY_NUMBER,
	.run = set,
};

static int remove_rule(char **operands)
{
	int code = domlock_rules_remove(table_join(), operands[0]);

	if (code == -ENOENT)
		fail_call(code, "'domlockctl rules dump' shows those that exist");
	must_change(code);
	return EXIT_SUCCESS;
}

const struct command rules_remove_command = {
	.name = "rules remove",
	.operands = "PATTERN",
	.summary = "Remove a rule",
	.least = 1,
	.most = 1,
	.run = remove_rule,
};
