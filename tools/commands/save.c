/* SPDX-License-Identifier: MIT */
/* save. */
#include "commands/commands.h"

#include "common/fail.h"
#include "common/flags.h"
#include "common/table.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool wants_same_table;

static int save(char **operands)
{
	const char *path = operands[0];

	if (strcmp(path, "-") == 0)
		fail_usage("a state is saved to a file, not to standard output");

	int code = domlock_save(table_inspect(), path, wants_same_table ? DOMLOCK_SAME_TABLE : 0);

	/* Not fail_call(), whose status for -ENOENT would say that there is no table. */
	if (code == -ENOENT || code == -EACCES || code == -ENOSPC || code == -EROFS)
		fail(EXIT_FAILURE, "%s; its directory must exist, be writable and have room",
		     domlock_explain(code));
	must(code);
	return EXIT_SUCCESS;
}

static const struct flag save_flags[] = {
	{"same-table", 0, NULL, read_switch, &wants_same_table,
         "do not replace what another table saved"},
	{0},
};

const struct command save_command = {
	.name = "save",
	.operands = "FILE",
	.summary = "Write rules, pauses, quotas and values to a file",
	.details = "Crawlers may go on meanwhile. 'create --from FILE' makes a table from it.",
	.flags = save_flags,
	.least = 1,
	.most = 1,
	.run = save,
};
