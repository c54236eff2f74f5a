/* SPDX-License-Identifier: MIT */
/* Putting a saved state into a new table, which nobody else can see yet. */
#ifndef DOMLOCK_RESTORE_H
#define DOMLOCK_RESTORE_H

#include "saved/state.h"
#include "table/table.h"

/* How the saved table's time goes on in the new one. */
struct resumption {
	int64_t elapsed_ns; /* since the save */
	int64_t shift_ns;   /* from a saved time to the new table's */
};

/* Gives the constants of a new table the saved one's digest key, and sets its clock. */
void restore_plan(const struct saved_state *state, struct shm_constants *constants,
                  struct resumption *out);

/*
 * Fills a table that has its constants, suffixes and rules. `file` need only be mapped.
 * -EXFULL, with no cause recorded: the keys do not fit.
 */
int restore_table(struct saved_state *state, const struct resumption *resumption,
                  const struct file *file, int64_t namespace_offset_ns);

#endif
