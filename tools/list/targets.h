/* SPDX-License-Identifier: MIT */
/* The targets of `key` and `shard`: the operands, or else a list on standard input. */
#ifndef TOOLS_TARGETS_H
#define TOOLS_TARGETS_H

#include "common/flags.h"
#include "common/json.h"
#include "common/target.h"

extern const char *targets_rule_file, *targets_column;
extern bool targets_by_exact_host;

/* clang-format off */
#define TARGETS_FLAGS \
	{"column", 0, "COLUMN", read_text, &targets_column, "the name or number of the field with the target"}, \
	{"rules", 0, "FILE", read_text, &targets_rule_file, "go by this rule file, not by the table"}, \
	{"exact-host", 0, NULL, read_switch, &targets_by_exact_host, "key by host name, not by the table"}
/* clang-format on */

domlock *targets_open_table(char **operands);

/*
 * Prints the answer for a target, and returns 0 or the library's error. The
 * target is NULL for a line that has none, or that was just refused. `whole`
 * is the row that it is a field of, or else its own word.
 */
typedef int target_visitor(domlock *dl, const struct target *target, struct span whole);

/* Reports each refused target and goes on. Returns the exit status. */
int targets_visit(domlock *dl, char **operands, target_visitor *visit);

/* The answer for a line that has no target, which keeps the output in step with the input. */
int targets_print_nothing(void);

/* The start of an answer in JSON: the target as it was written. */
json_t *targets_new_object(const struct target *target);

#endif
