/* SPDX-License-Identifier: MIT */
/*
 * Cells hold values. A value's name has an entry in a hash table of its own,
 * whose control word names the current cell; a write fills a spare cell and
 * commits with one swap. A named cell is never written, so no reader waits.
 */
#ifndef DOMLOCK_CELL_H
#define DOMLOCK_CELL_H

#include "table/index.h"
#include "table/pool.h"

struct value {
	uint64_t version; /* 0: there is none */
	uint64_t owner;
	size_t length;
	char name[DOMLOCK_NAME_MAX + 1];
};

static inline struct shm_cell *cell_of(const struct record_ref *record)
{
	return (struct shm_cell *)(void *)record->shm;
}

/* The cell that a name's entry had at that version. Its record is NULL for none. */
int cell_current(const struct table *table, const struct entry_ref *ref, struct record_ref *out);

/*
 * Copies a cell, and its data unless that is NULL. An ephemeral value whose
 * member has gone reads as none. RETRY: the cell was reused meanwhile.
 */
int cell_read(const struct table *table, const struct record_ref *record, struct value *out,
              void *data);

/* Commit: makes `fresh` (NULL for none) the name's cell in place of `old`. */
bool cell_replace(struct table *table, const struct entry_ref *ref, const struct record_ref *old,
                  const struct record_ref *fresh, const char *name);

/* How many names have a cell. */
uint32_t cells_named(const struct table *table);

/* Deletes ownerless ephemeral values and frees unnamed cells. Returns how many it deleted. */
uint64_t cells_sweep(struct table *table);

#endif
