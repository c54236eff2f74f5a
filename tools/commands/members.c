/* SPDX-License-Identifier: MIT */
#include "commands/commands.h"

#include "common/flags.h"
#include "common/signals.h"
#include "common/table.h"
#include "common/text.h"
#include "view/document.h"
#include "view/grid.h"
#include "view/labels.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { KEYS_NAMED = 3 };

struct member {
	struct domlock_member_info info;
	size_t held, waiting;
	json_t *holds, *waits_for; /* for --json */
	char *keys;                /* otherwise: the first few that it holds */
};

static struct member *members;
static size_t member_count;
static const char *label_to_come, *label_to_go;
static int64_t timeout_ns = DOMLOCK_FOREVER;

static int add_member(const struct domlock_member_info *info, void *unused)
{
	(void)unused;
	members = grown(members, member_count, sizeof(*members));
	members[member_count++] = (struct member){
		.info = *info,
		.holds = wants_json ? array_new() : NULL,
		.waits_for = wants_json ? array_new() : NULL,
	};
	return 0;
}

static int compare_ids(const void *a, const void *b)
{
	uint64_t first = ((const struct domlock_member_info *)a)->id;
	uint64_t second = ((const struct domlock_member_info *)b)->id;

	return (first > second) - (first < second);
}

/* NULL for one that joined after the members were listed. */
static struct member *find_member(const struct domlock_member_info *info)
{
	return bsearch(info, members, member_count, sizeof(*members), compare_ids);
}

static json_t *add_key_to(json_t *array, const struct domlock_key_info *key)
{
	json_t *object = object_new();

	put_key_name(object, key->kind, key->name, key->name_length, key->full_length);
	array_add(array, object);
	return object;
}

static void name_key(struct member *member, const struct domlock_key_info *key)
{
	char *name = text_of_key(key->kind, key->name, key->name_length, key->full_length);

	text_append(&member->keys, "%s%s", member->keys ? " " : "", name);
	free(name);
}

static int add_key(const struct domlock_key_info *key, void *unused)
{
	(void)unused;
	for (size_t i = 0; i < key->holder_count; i++) {
		struct member *member = find_member(key->holders[i]->member);

		if (!member)
			continue;
		if (wants_json)
			put_holding(add_key_to(member->holds, key), key->holders[i]);
		else if (member->held < KEYS_NAMED)
			name_key(member, key);
		member->held++;
	}
	for (size_t i = 0; i < key->place_count; i++) {
		struct member *member = find_member(key->places[i]->member);

		if (!member)
			continue;
		if (wants_json)
			put_waiting(add_key_to(member->waits_for, key), key->places[i]);
		member->waiting += key->places[i]->waiting;
	}
	return 0;
}

static json_t *document_of_member(size_t index, const void *context)
{
	const struct member *member = (const struct member *)context + index;
	json_t *object = object_new();

	put_member(object, &member->info);
	put_seconds(object, "started_unix_seconds", member->info.started_unix_ns);
	put(object, "holds", member->holds);
	put(object, "waits_for", member->waits_for);
	return object;
}

static void print_members(const struct labels *labels)
{
	static const struct column columns[] = {
		{"MEMBER", true, 0},  {"PID", true, 0},     {"LABEL", false, 12},
		{"HELD", true, 0},    {"WAITING", true, 0}, {"STARTED", false, 0},
		{"HOLDS", false, 12},
	};
	struct grid grid = {.columns = columns, .column_count = COUNT_OF(columns)};
	struct screen screen = screen_for_stdout();

	for (size_t i = 0; i < member_count; i++) {
		struct member *member = &members[i];

		if (member->held > KEYS_NAMED)
			text_append(&member->keys, " +%zu", member->held - KEYS_NAMED);
		grid_add(&grid, "%" PRIu64, member->info.id);
		grid_add(&grid, "%" PRIu32, member->info.pid);
		grid_add_escaped(&grid, member->info.label, strlen(member->info.label));
		grid_add(&grid, "%zu", member->held);
		grid_add(&grid, "%zu", member->waiting);
		grid_add(&grid, "%s", phrase_of_time(member->info.started_unix_ns).text);
		grid_add(&grid, "%s", member->keys ? member->keys : "");
		free(member->keys);
	}
	grid_print(&grid, &screen);
	labels_print(labels, &screen);
}

static void list(void)
{
	domlock *dl = table_inspect();

	must(domlock_list_members(dl, add_member, NULL));
	if (member_count) {
		qsort(members, member_count, sizeof(*members), compare_ids);
		must(domlock_list_keys(dl, NULL, DOMLOCK_SCOPES_TOO, add_key, NULL));
	}

	struct labels labels = labels_take(dl);

	if (wants_json)
		print_json_with_array(labels_document(&labels), "members", member_count,
		                      document_of_member, members);
	else
		print_members(&labels);
	free(labels.items);
	free(members);
}

/* Not as an operator: a script may start hundreds of these. */
static domlock *join(void)
{
	struct domlock_options options = {.flags = DOMLOCK_EXISTING, .slot_timeout_ns = timeout_ns};
	domlock *dl = NULL;
	int code = table_try_open(options, &dl);

	if (code == -ETIMEDOUT)
		fail(EXIT_TRY_AGAIN, "the wait ran out, as %s", domlock_explain(code));
	if (code < 0)
		table_fail(code);
	return dl;
}

static void await_label(const char *label, bool present)
{
	int64_t since_ns = monotonic_ns();
	domlock *dl = join();
	int code = domlock_await_label(dl, label, present, timeout_left(timeout_ns, since_ns));

	if (code == -EAGAIN || code == -ETIMEDOUT)
		fail(EXIT_TRY_AGAIN, "%s the label '%s'; try later, or wait longer with -w",
		     present ? "no member has" : "a member still has", label);
	must(code);
}

static int run(char **operands)
{
	const char *label = label_to_come ? label_to_come : label_to_go;

	(void)operands;
	if (label_to_come && label_to_go)
		fail_usage("--await and --await-gone exclude each other");
	if (label && !*label)
		fail_usage("no member has an empty label");
	if (!label && timeout_ns != DOMLOCK_FOREVER)
		fail_usage("-w needs --await or --await-gone");
	if (label)
		await_label(label, label == label_to_come);
	else
		list();
	return EXIT_SUCCESS;
}

static const struct flag flags[] = {
	{"await", 0, "LABEL", read_text, &label_to_come, "wait until a member has this label"},
	{"await-gone", 0, "LABEL", read_text, &label_to_go, "wait until none has"},
	{"wait", 'w', "DURATION", read_duration, &timeout_ns,
         "give up after this long, with status 75"},
	JSON_FLAG,
	{0},
};

const struct command members_command = {
	.name = "members",
	.summary = "List the members and what they hold, or wait for one",
	.details = "Then, for each label, the grants and the sites' refusals and failures,\n"
		   "including those of members that have left.",
	.flags = flags,
	.run = run,
};
