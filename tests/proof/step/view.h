/* SPDX-License-Identifier: MIT */
/* The table's file, seen from outside the library. */
#ifndef STEP_VIEW_H
#define STEP_VIEW_H

#include <stdbool.h>
#include <stdint.h>

/* Every trial starts from the same bytes, and so with the same hash seed. */
void view_save(void);
void view_restore(void);

/* Whether the path has changed files, or lost its file. A removed one stays in view. */
bool view_follow(void);

/* Whether any byte has changed since the last call. */
bool view_has_changed(void);

/*
 * The same, but quick enough for every instruction: it leaves out the unused cells and events,
 * which are most of the file. The second call makes sure that this missed nothing.
 */
bool view_was_written(void);
void view_expect_no_change(void);

/* Takes its pages from every process, and puts back the bytes that view_has_changed() saw. */
void view_unmap_everywhere(void);

/* What the timers would do that world.h has stopped: makes each keeper look at the clock. */
void view_wake_keepers(void);

/* Marks the heartbeat of each member that has one as a dozer's, which takes a line of hundreds. */
void view_make_dozers(void);

/* What domlock_get_stats() does not tell. */
uint32_t view_key_entries(void);
uint32_t view_accounts(void);
uint32_t view_slots_taken(void);
uint32_t view_cells_taken(void);
uint32_t view_leases_taken(void);
bool view_has_claimed_entry(void);
bool view_has_candidate(void);

#endif
