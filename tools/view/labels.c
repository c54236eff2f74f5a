/* SPDX-License-Identifier: MIT */
#include "view/labels.h"

#include "view/grid.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static int add_label(const struct domlock_label_info *info, void *context)
{
	struct labels *labels = context;
	struct label label = {
		.tallies[TALLY_GRANTS] = info->grants,
		.tallies[TALLY_REFUSALS] = info->refusals,
		.tallies[TALLY_FAILURES] = info->failures,
	};

	snprintf(label.text, sizeof(label.text), "%s", info->label);
	labels->items = grown(labels->items, labels->count, sizeof(label));
	labels->items[labels->count++] = label;
	return 0;
}

struct labels labels_take(domlock *dl)
{
	struct labels labels = {0};

	must(domlock_list_labels(dl, add_label, &labels));
	return labels;
}

static bool has_counted(const struct label *label)
{
	return label->tallies[TALLY_GRANTS] || label->tallies[TALLY_REFUSALS] ||
	       label->tallies[TALLY_FAILURES];
}

void labels_print(const struct labels *labels, const struct screen *screen)
{
	static const struct column columns[1 + TALLY_COUNT] = {
		{"LABEL", false, 12},
		{"GRANTS", true, 0},
		{"REFUSALS", true, 0},
		{"FAILURES", true, 0},
	};
	struct grid grid = {.columns = columns, .column_count = COUNT_OF(columns)};

	for (size_t i = 0; i < labels->count; i++) {
		const struct label *label = &labels->items[i];

		if (!has_counted(label))
			continue;
		grid_add_escaped(&grid, label->text, strlen(label->text));
		for (enum tally tally = 0; tally < TALLY_COUNT; tally++)
			grid_add(&grid, "%" PRIu64, label->tallies[tally]);
	}
	if (grid.cell_count) {
		screen->put_line("", STYLE_PLAIN);
		grid_print(&grid, screen);
	}
}

json_t *labels_document(const struct labels *labels)
{
	json_t *document = object_new();
	json_t *array = array_new();

	for (size_t i = 0; i < labels->count; i++) {
		const struct label *label = &labels->items[i];
		json_t *object = object_new();

		put_text(object, "label", label->text);
		put_count(object, "grants", label->tallies[TALLY_GRANTS]);
		put_count(object, "refusals", label->tallies[TALLY_REFUSALS]);
		put_count(object, "failures", label->tallies[TALLY_FAILURES]);
		array_add(array, object);
	}
	put(document, "labels", array);
	return document;
}
