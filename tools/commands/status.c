/* SPDX-License-Identifier: MIT */
#include "commands/commands.h"

#include "common/flags.h"
#include "common/table.h"
#include "common/target.h"
#include "common/text.h"
#include "view/document.h"
#include "view/grid.h"
#include "view/learnt.h"
#include "view/overview.h"
#include "view/quota.h"
#include "view/settings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_ROWS = 20 };

#define UNSET (SIZE_MAX - 1)

static struct snapshot snapshot = {.most_rows = UNSET};

static void add_member(struct grid *grid, const struct domlock_member_info *member)
{
	grid_add_escaped(grid, member->label, strlen(member->label));
	grid_add(grid, "%" PRIu32, member->pid);
	grid_add(grid, "%" PRIu64, member->id);
}

static void print_holders(const struct domlock_key_info *key, const struct screen *screen)
{
	static const struct column columns[] = {
		{"HOLDER", false, 12}, {"PID", true, 0},     {"MEMBER", true, 0},
		{"AGE", true, 0},      {"EXPIRES", true, 0},
	};
	struct grid grid = {.columns = columns, .column_count = COUNT_OF(columns)};

	for (size_t i = 0; i < key->holder_count; i++) {
		const struct domlock_holder_info *holder = key->holders[i];

		add_member(&grid, holder->member);
		grid_add(&grid, "%s", phrase_of_duration(holder->held_ns).text);
		grid_add(&grid, "%s",
		         holder->left_ns < 0 ? "never" : phrase_of_duration(holder->left_ns).text);
	}
	screen->put_line("", STYLE_PLAIN);
	grid_print(&grid, screen);
}

static void print_line(const struct domlock_key_info *key, const struct screen *screen)
{
	static const struct column columns[] = {
		{"IN LINE", false, 12}, {"PID", true, 0},     {"MEMBER", true, 0},
		{"WAITED", true, 0},    {"WAITING", true, 0}, {"", false, 0},
	};
	struct grid grid = {.columns = columns, .column_count = COUNT_OF(columns)};

	for (size_t i = 0; i < key->place_count; i++) {
		const struct domlock_place_info *place = key->places[i];

		add_member(&grid, place->member);
		grid_add(&grid, "%s", phrase_of_duration(place->waited_ns).text);
		grid_add(&grid, "%" PRIu32, place->waiting);
		grid_add(&grid, "%s", place->is_silent ? "stopped" : "");
	}
	screen->put_line("", STYLE_PLAIN);
	grid_print(&grid, screen);
}

static void print_key(const struct domlock_key_info *key, const struct domlock_description *rule,
                      const struct screen *screen)
{
	char *name = text_of_key(key->kind, key->name, key->name_length, key->full_length);
	char *settings = text_of_settings(rule);
	char *use = text_of_use(key->rate);

	screen_print(screen, STYLE_HEADING, "key     %s", name);
	screen_print(screen, style_of_key(key), "state   %s, %zu of %s held, %" PRIu32 " waiting",
	             name_of_reason(key->reason), key->holder_count,
	             phrase_of_limit(key->limit, "any number").text, key->waiting);
	screen_print(screen, STYLE_PLAIN, "rule    %s", settings);
	if (quota_windows(key->rate))
		screen_print(screen, STYLE_PLAIN, "quota   %s", use);
	if (key->pause_left_ns)
		screen_print(screen, STYLE_PLAIN, "pause   %s left",
		             phrase_of_duration(key->pause_left_ns).text);
	if (key->rest_left_ns)
		screen_print(screen, STYLE_PLAIN, "rest    %s left",
		             phrase_of_duration(key->rest_left_ns).text);
	if (key->delay_ns)
		screen_print(screen, STYLE_PLAIN, "delay   %s between grants, for another %s",
		             phrase_of_setting(key->delay_ns).text,
		             phrase_of_duration(key->delay_left_ns).text);
	learnt_print_key(key, screen);
	if (key->holder_count)
		print_holders(key, screen);
	if (key->place_count)
		print_line(key, screen);
	free(use);
	free(settings);
	free(name);
}

/* Free the result with snapshot_free(). It has one row. */
static struct snapshot look_at(domlock *dl, const struct domlock_target *target)
{
	struct snapshot one = {.target = target, .most_rows = 1};

	snapshot_take(&one, dl);
	one.target = NULL;
	return one;
}

static struct snapshot look_at_scope(domlock *dl, const struct domlock_description *scope)
{
	struct domlock_target target = {scope->key, strlen(scope->key), (uint32_t)scope->kind};

	return look_at(dl, &target);
}

static int has_delay(const struct domlock_key_info *key, void *unused)
{
	(void)unused;
	return key->delay_ns != 0;
}

/* A learnt delay binds a host that no rule covers, and which is therefore not among the needs. */
static void add_delayed_host(domlock *dl, const struct domlock_target *site, struct needs *needs)
{
	struct domlock_target host = {site->data, site->length, DOMLOCK_HOST};
	struct domlock_description *place = &needs->keys[1];
	struct domlock_description key = {.size = sizeof(key)};

	if (site->kind != DOMLOCK_SITE || (needs->count > 1 && place->kind == DOMLOCK_HOST))
		return;
	/* A table of format 1 has no hosts to look at, which is no fault. */
	if (domlock_list_keys(dl, &host, 0, has_delay, NULL) <= 0)
		return;
	must(domlock_describe(dl, &host, &key));
	memmove(place + 1, place, (needs->count++ - 1) * sizeof(*place));
	*place = key;
}

static void print_target_json(const struct snapshot *views, const struct needs *needs)
{
	json_t *more = object_new();
	json_t *scopes = array_new();

	put_rules(more, needs->keys);
	put_seconds(more, "max_pause_seconds", needs->keys->max_pause_ns);
	for (size_t i = 1; i < needs->count; i++)
		array_add(scopes, document_of_key(&views[i], 0));
	put(more, "scopes", scopes);
	document_print(views, more);
}

static void print_target(const struct snapshot *views, const struct needs *needs,
                         const struct screen *screen)
{
	for (size_t i = 0; i < needs->count && views[i].row_count; i++) {
		if (i)
			screen->put_line("", STYLE_PLAIN);
		print_key(&views[i].rows[0]->key, &needs->keys[i], screen);
	}
	if (views->stats.sites_pause_left_ns && needs->keys->kind != DOMLOCK_RAW) {
		screen->put_line("", STYLE_PLAIN);
		overview_print_sites_pause(views, screen);
	}
}

/* A site that is itself free may be kept waiting by a scope, so those are shown with it. */
static void show_target(const char *operand, const struct screen *screen)
{
	struct target word;
	struct needs needs;
	domlock *dl = table_inspect();
	const struct domlock_target *target = target_from(dl, operand, &word);

	must(target_needs(dl, target, NULL, &needs));
	add_delayed_host(dl, target, &needs);

	struct snapshot views[COUNT_OF(needs.keys)] = {look_at(dl, target)};

	for (size_t i = 1; i < needs.count; i++)
		views[i] = look_at_scope(dl, &needs.keys[i]);
	if (wants_json)
		print_target_json(views, &needs);
	else
		print_target(views, &needs, screen);
	for (size_t i = 0; i < needs.count; i++)
		snapshot_free(&views[i]);
}

static void print_table(const struct screen *screen)
{
	overview_print_summary(&snapshot, screen);
	if (snapshot.row_count) {
		screen->put_line("", STYLE_PLAIN);
		overview_print_keys(&snapshot, screen);
	}
	if (snapshot.rows_left_out)
		screen_print(screen, STYLE_PLAIN, "and %zu more; see --top",
		             snapshot.rows_left_out);
	learnt_print_keys(&snapshot, SIZE_MAX, screen);
}

static void show_table(const struct screen *screen)
{
	if (snapshot.most_rows == UNSET)
		snapshot.most_rows = wants_json ? SIZE_MAX : DEFAULT_ROWS;
	snapshot_take(&snapshot, table_inspect());
	if (wants_json)
		document_print(&snapshot, NULL);
	else
		print_table(screen);
	snapshot_free(&snapshot);
}

static int status(char **operands)
{
	struct screen screen = screen_for_stdout();

	if (snapshot.order == BY_RATE)
		fail_usage("only 'top' can sort by rate");
	if (operands[0])
		show_target(operands[0], &screen);
	else
		show_table(&screen);
	return EXIT_SUCCESS;
}

static const struct flag flags[] = {
	{"top", 0, "N", read_row_count, &snapshot.most_rows,
         "show N keys, or all (default: 20; --json: all)"},
	{"sort", 's', "ORDER", read_order, &snapshot.order,
         "busy (default), held, waiting, age or key"},
	RAW_FLAG,
	JSON_FLAG,
	{0},
};

const struct command status_command = {
	.name = "status",
	.operands = "[TARGET]",
	.summary = "Show the keys in use, their holders and waiters",
	.details =
		"With TARGET: its rule, holders, line, quota, pause or rest, what was learnt and\n"
		"the latest incident; and the same for its scopes.",
	.flags = flags,
	.most = 1,
	.run = status,
};
