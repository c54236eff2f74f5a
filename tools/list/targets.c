/* SPDX-License-Identifier: MIT */
#include "list/targets.h"

#include "common/fail.h"
#include "common/table.h"
#include "list/list.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *targets_rule_file, *targets_column;
bool targets_by_exact_host;

/* Returns why the word was refused, or NULL. */
static const char *visit_word(domlock *dl, struct span word, struct span whole,
                              target_visitor *visit)
{
	struct target target;

	target_read(dl, word, &target);

	int code = visit(dl, &target, whole);

	if (code == -EINVAL)
		return domlock_explain(code);
	must(code);
	return NULL;
}

static void visit_nothing(domlock *dl, size_t times, target_visitor *visit)
{
	while (times--)
		must(visit(dl, NULL, span_of("", 0)));
}

static bool visit_list(domlock *dl, target_visitor *visit)
{
	bool all_good = true;

	for (struct item item; list_next(&item);) {
		bool has_word = !span_is_empty(item.word);
		const char *trouble =
			has_word ? visit_word(dl, item.word, item.whole, visit) : item.trouble;

		if (trouble && item.line_count > 1)
			complain("lines %zu to %zu: %s", item.line, item.line + item.line_count - 1,
			         trouble);
		else if (trouble)
			complain("line %zu: %s", item.line, trouble);
		visit_nothing(dl, item.line_count - (has_word && !trouble), visit);
		all_good &= !trouble;
	}
	return all_good;
}

int targets_visit(domlock *dl, char **operands, target_visitor *visit)
{
	bool all_good = *operands || visit_list(dl, visit);

	for (size_t i = 0; operands[i]; i++) {
		struct span word = span_of(operands[i], strlen(operands[i]));
		const char *trouble = visit_word(dl, word, word, visit);

		if (trouble) {
			complain("target %zu: %s", i + 1, trouble);
			visit_nothing(dl, 1, visit);
			all_good = false;
		}
	}
	return all_good ? EXIT_SUCCESS : EXIT_FAILURE;
}

domlock *targets_open_table(char **operands)
{
	if (targets_rule_file && strcmp(targets_rule_file, "-") == 0 && !*operands)
		fail_usage("standard input cannot hold both the rules and the targets");
	if (targets_column && *operands)
		fail_usage(
			"--column is for a list on standard input, as in: key --column 2 < FILE");
	columns_choose(targets_column);
	return table_for_keys(targets_rule_file, targets_by_exact_host);
}

int targets_print_nothing(void)
{
	puts(wants_json ? "null" : "-");
	return 0;
}

json_t *targets_new_object(const struct target *target)
{
	json_t *object = object_new();

	put_bytes(object, "target", target->word.at, span_length(target->word));
	return object;
}
