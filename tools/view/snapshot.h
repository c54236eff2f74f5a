/* SPDX-License-Identifier: MIT */
/* One look at a table: its counters, totals over all keys, and copies of the first few. */
#ifndef TOOLS_SNAPSHOT_H
#define TOOLS_SNAPSHOT_H

#include "view/key_room.h"

#include <domlock.h>
#include <stdbool.h>

enum order { BY_BUSY, BY_HELD, BY_WAITING, BY_AGE, BY_KEY, BY_RATE, ORDER_COUNT };

struct row {
	struct domlock_key_info key;
	enum cause kept_by;
	double rate; /* grants a second, if the snapshot has rates */
};

struct snapshot {
	/* What to look at. Set these, and leave the rest zero. */
	const struct domlock_target *target; /* NULL: all keys */
	size_t most_rows;
	struct rates *rates; /* NULL: none. With them, idle keys that had grants are rows too. */
	enum order order;

	bool has_totals; /* all keys were visited */
	struct domlock_stats stats;
	struct key_room key_room;
	uint64_t held, waiting;
	size_t row_count, rows_left_out;
	struct row **rows;
	const struct row *bar; /* a key must come before this one to be kept */
};

/* With most_rows at 0 it does not visit the keys at all. */
void snapshot_take(struct snapshot *snapshot, domlock *dl);
void snapshot_free(struct snapshot *snapshot);

const char *name_of_order(enum order order);
void read_order(const char *text, void *out);     /* enum order */
void read_row_count(const char *text, void *out); /* size_t: a number, or "all" */

#endif
