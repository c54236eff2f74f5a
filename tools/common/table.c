/* SPDX-License-Identifier: MIT */
#include "common/table.h"

#include "common/fail.h"
#include "common/file.h"
#include "common/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define OPERATOR_SLOT_TIMEOUT_NS (5 * NS_PER_SECOND)

struct table_choice table_choice;

static domlock *table;
static bool is_creating; /* then -ENOENT is about its directory */

void table_leave(void)
{
	domlock_close(table);
	table = NULL;
}

int table_try_open(struct domlock_options options, domlock **out)
{
	options.size = sizeof(options);
	if (!options.label)
		options.label = "domlockctl";
	if (table_choice.existing && !(options.flags & DOMLOCK_NO_TABLE))
		options.flags |= DOMLOCK_EXISTING;
	if (table_choice.any_owner)
		options.flags |= DOMLOCK_ANY_OWNER;
	is_creating = !(options.flags & (DOMLOCK_EXISTING | DOMLOCK_READ_ONLY));

	int code = domlock_open(table_choice.name, &options, out);

	if (code == 0) {
		table = *out;
		atexit(table_leave);
	}
	return code;
}

static const char *table_cure(int code)
{
	switch (code) {
	case -ENOENT:
		return is_creating ? "check the table's path"
		                   : "make it with 'domlockctl create', or name another with -t";
	case -ENOTDIR:
	case -ENAMETOOLONG:
	case -ELOOP:
	case -EPROTO:
		return "check the table's path";
	case -EACCES:
		return "check the permissions of its directory";
	case -EROFS:
		return "mount its tmpfs for writing";
	case -ENOSPC:
	case -EDQUOT:
		return "make room on its tmpfs";
	case -EEXIST:
		return "use it as it is, or delete it first with 'domlockctl remove'";
	case -EINVAL:
		return "correct it and try again";
	default:
		return NULL;
	}
}

void table_fail(int code)
{
	/* The same codes come from system calls too, which these options would not help. */
	if (code == -EBUSY && call_names_cure(code))
		fail_call_with_options(code, "'domlockctl members', --force");
	if (code == -EACCES && call_names_cure(code))
		fail_call_with_options(code, "create --mode and --group, --any-owner");
	fail_call(code, table_cure(code));
}

domlock *table_open(struct domlock_options options)
{
	domlock *dl = NULL;
	int code = table_try_open(options, &dl);

	if (code < 0)
		table_fail(code);
	return dl;
}

void table_warn_of_rules(domlock *dl, const char *text, size_t length, const char *origin)
{
	char *warnings = NULL, *rest = NULL;

	if (!text || domlock_rules_warnings(dl, text, length, origin, &warnings) < 0)
		return; /* whatever loads them will say what is wrong */
	for (char *line = strtok_r(warnings, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
		complain("warning: %s", line);
	domlock_free(warnings);
}

void table_warn_of_default_rules(domlock *dl, const struct domlock_options *options)
{
	const char *path = secure_getenv("DOMLOCK_RULES");
	size_t length = 0;

	if (!path || options->rules || options->saved_state)
		return;

	/* A bad file is no error here: `create --if-missing` may have found a table. */
	char *text = file_try_read(path, DOMLOCK_RULES_MAX, &length);

	table_warn_of_rules(dl, text, length, path);
	free(text);
}

domlock *table_inspect(void)
{
	return table_open((struct domlock_options){.flags = DOMLOCK_READ_ONLY});
}

struct domlock_options table_as_operator(struct domlock_options options)
{
	options.flags |= DOMLOCK_OPERATOR;
	options.slot_timeout_ns = OPERATOR_SLOT_TIMEOUT_NS;
	return options;
}

domlock *table_join(void)
{
	return table_open(table_as_operator((struct domlock_options){.flags = DOMLOCK_EXISTING}));
}

/* Returns NULL if there is no table and --existing allows that. */
static domlock *open_if_there(struct domlock_options options)
{
	domlock *dl = NULL;
	int code = table_try_open(options, &dl);

	if (code < 0 && (code != -ENOENT || table_choice.existing))
		table_fail(code);
	return code < 0 ? NULL : dl;
}

domlock *table_join_or_create(struct domlock_options options)
{
	struct domlock_options existing = {.flags = DOMLOCK_EXISTING};
	domlock *dl = open_if_there(table_as_operator(existing));
	struct domlock_stats stats = {.size = sizeof(stats)};

	if (dl)
		return dl;
	dl = table_open(table_as_operator(options));
	must(domlock_get_stats(dl, &stats));
	complain("there was no table, so %s was created", stats.path);
	table_warn_of_default_rules(dl, &options);
	return dl;
}

domlock *table_for_keys(const char *rule_file, bool exact_host)
{
	struct domlock_options options = {.flags = DOMLOCK_NO_TABLE};
	struct domlock_options read_only = {.flags = DOMLOCK_READ_ONLY};
	domlock *dl = rule_file || exact_host ? NULL : open_if_there(read_only);

	if (dl)
		return dl;
	if (rule_file)
		table_read_rules(&options, rule_file);
	if (exact_host)
		options.flags |= DOMLOCK_EXACT_HOST;
	dl = table_open(options);
	table_warn_of_rules(dl, options.rules, options.rules_length, options.rules_origin);
	table_warn_of_default_rules(dl, &options);
	return dl;
}

void table_read_rules(struct domlock_options *options, const char *path)
{
	options->rules = file_read(path, DOMLOCK_RULES_MAX, &options->rules_length);
	options->rules_origin = file_name_for_messages(path);
}
