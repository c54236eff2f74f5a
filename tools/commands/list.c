/* SPDX-License-Identifier: MIT */
#include "commands/commands.h"

#include "common/flags.h"
#include "common/table.h"
#include "common/text.h"
#include "view/document.h"
#include "view/grid.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct found {
	const char *name;
	char *path;
	char *owner;
	struct stat file;
	struct snapshot snapshot;
	char *problem; /* why there is no snapshot, or NULL */
};

static int is_table_name(const struct dirent *entry)
{
	return strncmp(entry->d_name, TABLE_PREFIX, strlen(TABLE_PREFIX)) == 0;
}

static char *name_of_user(uid_t uid)
{
	const struct passwd *user = getpwuid(uid);

	return user ? text_format("%s", user->pw_name) : text_format("%ju", (uintmax_t)uid);
}

static void look_inside(struct found *table)
{
	/* Only to read counters, which commits us to nothing that its owner says. */
	struct domlock_options options = {
		.size = sizeof(options),
		.flags = DOMLOCK_READ_ONLY | DOMLOCK_ANY_OWNER,
	};
	domlock *dl = NULL;
	int code = domlock_open(table->name, &options, &dl);

	table->snapshot.stats.size = sizeof(table->snapshot.stats);
	if (code == 0)
		code = domlock_get_stats(dl, &table->snapshot.stats);
	if (code < 0)
		table->problem = text_format("%s", domlock_strerror(code));
	domlock_close(dl);
}

static json_t *document_of_table(size_t index, const void *context)
{
	const struct found *table = (const struct found *)context + index;
	json_t *object = object_new();

	put_text(object, "name", table->name);
	put_text(object, "path", table->path);
	put_text(object, "owner", table->owner);
	put(object, "mode", json_sprintf("%04o", table->file.st_mode & ALLPERMS));
	put_count(object, "bytes", (uint64_t)table->file.st_size);
	put_count_or_null(object, "format", table->problem ? 0 : table->snapshot.stats.format);
	put(object, "room", table->problem ? json_null() : document_of_room(&table->snapshot));
	put_text(object, "problem", table->problem);
	return object;
}

static void print_tables(const struct found *tables, size_t count)
{
	static const struct column columns[] = {
		{"TABLE", false, 20}, {"OWNER", false, 0}, {"MODE", true, 0},   {"SIZE", true, 0},
		{"MEMBERS", true, 0}, {"GRANTS", true, 0}, {"FORMAT", true, 0}, {"", false, 12},
	};
	struct grid grid = {.columns = columns, .column_count = COUNT_OF(columns)};
	struct screen screen = screen_for_stdout();

	for (const struct found *table = tables; count--; table++) {
		grid.style = table->problem ? STYLE_NOTICE : STYLE_PLAIN;
		grid_add_escaped(&grid, table->name, strlen(table->name));
		grid_add_escaped(&grid, table->owner, strlen(table->owner));
		grid_add(&grid, "%04o", table->file.st_mode & ALLPERMS);
		grid_add(&grid, "%s", phrase_of_size((uint64_t)table->file.st_size).text);
		if (table->problem) {
			grid_add(&grid, "-");
			grid_add(&grid, "-");
			grid_add(&grid, "-");
		} else {
			grid_add(&grid, "%" PRIu32, table->snapshot.stats.members.used);
			grid_add(&grid, "%" PRIu64, table->snapshot.stats.grants);
			grid_add(&grid, "%" PRIu32, table->snapshot.stats.format);
		}
		grid_add(&grid, "%s", table->problem ? table->problem : "");
	}
	grid_print(&grid, &screen);
}

/* Returns false if the file has gone since the directory was read. */
static bool examine(const char *file_name, struct found *table)
{
	table->name = file_name + strlen(TABLE_PREFIX);
	table->path = text_format("%s/%s", TABLE_DIRECTORY, file_name);
	if (lstat(table->path, &table->file) < 0) {
		free(table->path);
		return false;
	}
	table->owner = name_of_user(table->file.st_uid);
	look_inside(table);
	return true;
}

static int list(char **operands)
{
	struct dirent **entries = NULL;
	int entry_count = scandir(TABLE_DIRECTORY, &entries, is_table_name, alphasort);

	(void)operands;
	if (entry_count < 0)
		fail_errno("read " TABLE_DIRECTORY, errno,
		           errno == ENOENT ? "mount a tmpfs there" : NULL);

	struct found *tables = allocated(calloc((size_t)entry_count + 1, sizeof(*tables)));
	size_t count = 0;

	for (int i = 0; i < entry_count; i++)
		count += examine(entries[i]->d_name, &tables[count]);
	if (wants_json)
		print_json_with_array(object_new(), "tables", count, document_of_table, tables);
	else
		print_tables(tables, count);

	for (size_t i = 0; i < count; i++) {
		free(tables[i].path);
		free(tables[i].owner);
		free(tables[i].problem);
	}
	for (int i = 0; i < entry_count; i++)
		free(entries[i]);
	free(entries);
	free(tables);
	return EXIT_SUCCESS;
}

const struct command list_command = {
	.name = "list",
	.summary = "List the tables on this host",
	.details = "Finds those that have a name, and not those made at some other path.",
	.flags = json_only,
	.run = list,
};
