/* SPDX-License-Identifier: MIT */
#include "view/learnt.h"

#include "common/text.h"
#include "view/grid.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

enum { LINES_ABOVE_ROWS = 2 };

static bool has_learnt(const struct domlock_key_info *key)
{
	return key->learnt_interval_ns || key->allowance >= 0 || key->failures || key->incident;
}

static struct phrase phrase_of_age(const struct domlock_incident *incident)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);

	int64_t now_ns = now.tv_sec * NS_PER_SECOND + now.tv_nsec;
	bool is_past = incident->unix_ns > 0 && incident->unix_ns < now_ns;

	/* The clock may have been set back since. */
	return phrase_of_duration(is_past ? now_ns - incident->unix_ns : 0);
}

/* Free the result. */
static char *text_of_asker(const struct domlock_incident *incident)
{
	return incident->pid ? text_of_member(incident->label, incident->pid)
	                     : text_format("unknown");
}

static void print_incident(const struct domlock_incident *incident, const struct screen *screen)
{
	char *asker = text_of_asker(incident);

	screen_print(screen, STYLE_NOTICE, "latest  incident: %s to %s at %s, %s ago",
	             phrase_of_answer(incident->status).text, asker,
	             phrase_of_time(incident->unix_ns).text, phrase_of_age(incident).text);
	free(asker);
}

void learnt_print_key(const struct domlock_key_info *key, const struct screen *screen)
{
	if (key->learnt_interval_ns)
		screen_print(screen, STYLE_PLAIN, "learnt  interval of %s between grants",
		             phrase_of_duration(key->learnt_interval_ns).text);
	if (key->allowance >= 0)
		screen_print(screen, STYLE_PLAIN,
		             "learnt  allowance of %" PRId64 " until a reset in %s", key->allowance,
		             phrase_of_duration(key->allowance_left_ns).text);
	if (key->failures)
		screen_print(screen, STYLE_PLAIN, "failed  %" PRIu32 " in a row", key->failures);
	if (key->incident)
		print_incident(key->incident, screen);
}

static void add_incident(struct grid *grid, const struct domlock_incident *incident)
{
	if (!incident) {
		grid_add(grid, "-");
		grid_add(grid, "-");
		return;
	}

	char *asker = text_of_asker(incident);

	grid_add(grid, "%s, %s ago", phrase_of_answer(incident->status).text,
	         phrase_of_age(incident).text);
	grid_add(grid, "%s", asker);
	free(asker);
}

static void add_row(struct grid *grid, const struct domlock_key_info *key)
{
	char *name = text_of_key(key->kind, key->name, key->name_length, key->full_length);

	grid_add(grid, "%s", name);
	grid_add(grid, "%s",
	         key->learnt_interval_ns ? phrase_of_duration(key->learnt_interval_ns).text : "-");
	add_incident(grid, key->incident);
	if (key->allowance >= 0)
		grid_add(grid, "%" PRId64 " for %s", key->allowance,
		         phrase_of_duration(key->allowance_left_ns).text);
	else
		grid_add(grid, "-");
	grid_add(grid, "%" PRIu32, key->failures);
	free(name);
}

size_t learnt_count_lines(const struct snapshot *snapshot, size_t most_lines)
{
	size_t lines = LINES_ABOVE_ROWS;

	for (size_t i = 0; i < snapshot->row_count && lines < most_lines; i++)
		lines += has_learnt(&snapshot->rows[i]->key);
	return lines > LINES_ABOVE_ROWS ? lines : 0;
}

void learnt_print_keys(const struct snapshot *snapshot, size_t most_lines,
                       const struct screen *screen)
{
	static const struct column columns[] = {
		{"LEARNT", false, 18},   {"INTERVAL", true, 0},  {"INCIDENT", false, 0},
		{"ASKED BY", false, 12}, {"ALLOWANCE", true, 0}, {"FAILURES", true, 0},
	};
	struct grid grid = {.columns = columns, .column_count = COUNT_OF(columns)};
	size_t lines = learnt_count_lines(snapshot, most_lines);

	if (!lines)
		return;
	for (struct row *const *row = snapshot->rows; lines > LINES_ABOVE_ROWS; row++) {
		if (has_learnt(&(*row)->key)) {
			add_row(&grid, &(*row)->key);
			lines--;
		}
	}
	screen->put_line("", STYLE_PLAIN);
	grid_print(&grid, screen);
}
