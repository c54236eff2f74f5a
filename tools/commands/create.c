/* SPDX-License-Identifier: MIT */
/* create and remove. */
#include "commands/commands.h"

#include "common/flags.h"
#include "common/table.h"

#include <ctype.h>
#include <errno.h>
#include <grp.h>
#include <stdlib.h>
#include <sys/stat.h>

static struct domlock_options options;
static const char *rule_file;
static bool wants_exact_host, may_exist, wants_force;

/* To the library, 0 would mean the default. */
static void read_size(const char *text, void *out)
{
	*(uint32_t *)out = (uint32_t)number_from(text, 1, UINT32_MAX);
}

static void read_format(const char *text, void *out)
{
	*(uint64_t *)out = number_from(text, 1, 2);
}

static void read_mode(const char *text, void *out)
{
	char *end = NULL;
	unsigned long mode = strtoul(text, &end, 8);

	if (!isdigit((unsigned char)*text) || *end || !mode || mode > ACCESSPERMS)
		fail_usage("'%.100s' is not an octal mode such as 660", text);
	*(uint32_t *)out = (uint32_t)mode;
}

static void read_group(const char *text, void *out)
{
	const struct group *group = getgrnam(text);

	if (!group && !isdigit((unsigned char)*text))
		fail_usage("there is no group '%.100s'", text);
	*(uint32_t *)out = group ? group->gr_gid : (uint32_t)number_from(text, 0, UINT32_MAX - 1);
	options.flags |= DOMLOCK_SET_GROUP;
}

static int create(char **operands)
{
	(void)operands;
	if (table_choice.existing)
		fail_usage("--existing forbids creating");
	if (rule_file)
		table_read_rules(&options, rule_file);
	if (wants_exact_host)
		options.flags |= DOMLOCK_EXACT_HOST;
	if (!may_exist)
		options.flags |= DOMLOCK_EXCLUSIVE;

	domlock *dl = table_open(table_as_operator(options));

	table_warn_of_rules(dl, options.rules, options.rules_length, options.rules_origin);
	table_warn_of_default_rules(dl, &options);
	return EXIT_SUCCESS;
}

static const struct flag create_flags[] = {
	{"from", 0, "FILE", read_text, &options.saved_state,
         "restore what 'save' wrote; options override it"},
	{"rules", 0, "FILE", read_text, &rule_file, "its rules (default: $DOMLOCK_RULES, if set)"},
	{"exact-host", 0, NULL, read_switch, &wants_exact_host,
         "key by host name, not by registrable domain"},
	{"suffix-list", 0, "FILE", read_text, &options.suffix_list,
         "its Public Suffix List (default: the system's)"},
	{"format", 0, "FORMAT", read_format, &options.format,
         "2 (default), or 1 to share it with release 1.0"},
	{"mode", 0, "MODE", read_mode, &options.mode, "its permissions, in octal (default: 600)"},
	{"group", 0, "GROUP", read_group, &options.group, "the group that owns it"},
	{"keys", 0, "N", read_size, &options.max_keys, "keys in use at once (default: 100000)"},
	{"members", 0, "N", read_size, &options.max_members, "open handles (default: 256)"},
	{"leases", 0, "N", read_size, &options.max_leases,
         "one per key of each permit held (default: 16384)"},
	{"places", 0, "N", read_size, &options.max_places, "places in line (default: 16384)"},
	{"max-rules", 0, "N", read_size, &options.max_rules, "rules (default: 10000)"},
	{"values", 0, "N", read_size, &options.max_values, "shared values (default: 256)"},
	{"if-missing", 0, NULL, read_switch, &may_exist, "succeed, changing nothing, if it exists"},
	{0},
};

const struct command create_command = {
	.name = "create",
	.summary = "Make a table",
	.details = "A table never grows, so choose its room here.\n"
		   "Format 1 has no scopes, quotas or permits for several keys.",
	.flags = create_flags,
	.run = create,
};

static int remove_table(char **operands)
{
	int code = domlock_remove(table_choice.name,
	                          (wants_force ? DOMLOCK_FORCE : 0) |
	                                  (table_choice.any_owner ? DOMLOCK_ANY_OWNER : 0));

	(void)operands;
	if (code == -ENOENT)
		fail_call(code, "'domlockctl list' shows those that exist");
	if (code < 0)
		table_fail(code);
	return EXIT_SUCCESS;
}

static const struct flag remove_flags[] = {
	{"force", 'f', NULL, read_switch, &wants_force,
         "although it has members, or an unknown format"},
	{0},
};

const struct command remove_command = {
	.name = "remove",
	.summary = "Delete a table",
	.details = "Its rules, pauses and values go with it; 'save' keeps them.",
	.flags = remove_flags,
	.run = remove_table,
};
