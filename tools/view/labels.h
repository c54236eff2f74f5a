/* SPDX-License-Identifier: MIT */
/* The counts of each label, whether or not a member still has it. */
#ifndef TOOLS_LABELS_H
#define TOOLS_LABELS_H

#include "common/json.h"
#include "view/screen.h"

#include <domlock.h>

enum tally { TALLY_GRANTS, TALLY_REFUSALS, TALLY_FAILURES, TALLY_COUNT };

struct label {
	char text[DOMLOCK_LABEL_MAX + 1];
	uint64_t tallies[TALLY_COUNT];
};

struct labels {
	struct label *items; /* free() it */
	size_t count;
};

struct labels labels_take(domlock *dl);

/* An empty line and a grid of those that have counted anything, or nothing if none has. */
void labels_print(const struct labels *labels, const struct screen *screen);

/* An object with the one field "labels". */
json_t *labels_document(const struct labels *labels);

#endif
