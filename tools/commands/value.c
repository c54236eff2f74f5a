/* SPDX-License-Identifier: MIT */
#include "commands/commands.h"

#include "common/file.h"
#include "common/flags.h"
#include "common/json.h"
#include "common/table.h"
#include "common/text.h"
#include "view/grid.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct value {
	char name[DOMLOCK_NAME_MAX + 1];
	char data[DOMLOCK_VALUE_MAX];
	size_t length;
	uint64_t version;
	uint64_t owner;
};

static struct domlock_write how = {.size = sizeof(how)};
static const char *value_file;

static void read_version(const char *text, void *unused)
{
	(void)unused;
	how.version = number_from(text, 0, UINT64_MAX);
	how.flags |= DOMLOCK_IF_VERSION;
}

static void must_succeed(int code, const char *name)
{
	if (code == -ENOENT)
		fail(EXIT_MISSING,
		     "there is no value '%s'; 'domlockctl value list' shows those that exist",
		     name);
	if (code == -EEXIST)
		fail(EXIT_TRY_AGAIN,
		     "the value '%s' is not at version %" PRIu64 "; read it again with --json",
		     name, how.version);
	must(code);
}

static json_t *document_of_version(const char *name, uint64_t version)
{
	json_t *object = object_new();

	put_text(object, "name", name);
	put_count(object, "version", version);
	return object;
}

static int get(char **operands)
{
	char data[DOMLOCK_VALUE_MAX];
	size_t length = sizeof(data);
	uint64_t version = 0;

	must_succeed(domlock_value_get(table_inspect(), operands[0], data, &length, &version),
	             operands[0]);
	if (wants_json) {
		json_t *object = document_of_version(operands[0], version);

		put_bytes(object, "value", data, length);
		print_json(object);
	} else {
		print_data(data, length, "");
	}
	return EXIT_SUCCESS;
}

const struct command value_get_command = {
	.name = "value get",
	.operands = "NAME",
	.summary = "Print a shared value",
	.details = "A pipe or file gets its exact bytes. --json adds its version.",
	.flags = json_only,
	.least = 1,
	.most = 1,
	.run = get,
};

static int set(char **operands)
{
	if (!operands[1] == !value_file)
		fail_usage("expected either VALUE or --file");

	size_t length = value_file ? 0 : strlen(operands[1]);
	const char *data =
		value_file ? file_read(value_file, DOMLOCK_VALUE_MAX, &length) : operands[1];
	domlock *dl = table_join_or_create((struct domlock_options){0});
	uint64_t version = 0;

	must_succeed(domlock_value_set(dl, operands[0], data, length, &how, &version), operands[0]);
	if (wants_json)
		print_json(document_of_version(operands[0], version));
	return EXIT_SUCCESS;
}

static const struct flag set_flags[] = {
	{"file", 0, "FILE", read_text, &value_file, "take the value from FILE, which may be '-'"},
	{"if-version", 0, "N", read_version, NULL,
         "only if it is at version N; 0: if it is absent"},
	{"json", 0, NULL, read_switch, &wants_json, "print the new version, as JSON"},
	{0},
};

const struct command value_set_command = {
	.name = "value set",
	.operands = "NAME [VALUE]",
	.summary = "Write a shared value",
	.details = "A value has at most 4096 bytes. Creates the table if it is missing.",
	.flags = set_flags,
	.least = 1,
	.most = 2,
	.run = set,
};

static int delete_value(char **operands)
{
	must_succeed(domlock_value_delete(table_join(), operands[0], &how), operands[0]);
	return EXIT_SUCCESS;
}

static const struct flag delete_flags[] = {
	{"if-version", 0, "N", read_version, NULL, "only if it is at version N"},
	{0},
};

const struct command value_delete_command = {
	.name = "value delete",
	.operands = "NAME",
	.summary = "Delete a shared value",
	.flags = delete_flags,
	.least = 1,
	.most = 1,
	.run = delete_value,
};

/* ---- value list ---- */

static struct value *values;
static size_t value_count;

static int copy_value(const struct domlock_value_info *info, void *unused)
{
	(void)unused;
	values = grown(values, value_count, sizeof(*values));

	struct value *value = &values[value_count++];

	snprintf(value->name, sizeof(value->name), "%s", info->name);
	value->length = info->length < sizeof(value->data) ? info->length : sizeof(value->data);
	memcpy(value->data, info->data, value->length);
	value->version = info->version;
	value->owner = info->owner;
	return 0;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct value *)a)->name, ((const struct value *)b)->name);
}

static json_t *document_of_value(size_t index, const void *context)
{
	const struct value *value = (const struct value *)context + index;
	json_t *object = document_of_version(value->name, value->version);

	put_bytes(object, "value", value->data, value->length);
	put_count_or_null(object, "owner", value->owner);
	return object;
}

static void print_values(void)
{
	static const struct column columns[] = {
		{"NAME", false, 20}, {"VERSION", true, 0}, {"BYTES", true, 0},
		{"OWNER", true, 0},  {"VALUE", false, 12},
	};
	struct grid grid = {.columns = columns, .column_count = COUNT_OF(columns)};
	struct screen screen = screen_for_stdout();

	for (size_t i = 0; i < value_count; i++) {
		grid_add_escaped(&grid, values[i].name, strlen(values[i].name));
		grid_add(&grid, "%" PRIu64, values[i].version);
		grid_add(&grid, "%zu", values[i].length);
		if (values[i].owner)
			grid_add(&grid, "%" PRIu64, values[i].owner);
		else
			grid_add(&grid, "-");
		grid_add_escaped(&grid, values[i].data, values[i].length);
	}
	grid_print(&grid, &screen);
}

static int list(char **operands)
{
	(void)operands;
	must(domlock_list_values(table_inspect(), copy_value, NULL));
	if (value_count)
		qsort(values, value_count, sizeof(*values), compare_names);
	if (wants_json)
		print_json_with_array(object_new(), "values", value_count, document_of_value,
		                      values);
	else
		print_values();
	free(values);
	return EXIT_SUCCESS;
}

const struct command value_list_command = {
	.name = "value list",
	.summary = "List the shared values",
	.details = "OWNER is the member that an ephemeral value will go with.",
	.flags = json_only,
	.run = list,
};
