/* SPDX-License-Identifier: MIT */
/* One process's view of a table: checked pointers and counts, which no peer can change. */
#ifndef DOMLOCK_TABLE_H
#define DOMLOCK_TABLE_H

#include "format/table.h"
#include "sys/clock.h"
#include "sys/error.h"
#include "table/file.h"

#include <errno.h>

/* An inner call's result when what it read has changed under it: read it again. */
enum { RETRY = 1 };

/* HOT inlines into one function all that it calls in its file, except what is NOINLINE. */
#define HOT __attribute__((flatten))
#define NOINLINE __attribute__((noinline))

struct index {
	struct shm_entry *entries;
	uint32_t count; /* a prime */
};

struct pool {
	char *records;
	uint32_t count, stride;
	_Atomic uint32_t *mark;
	/* Where to look first, and next. Only hints, so relaxed. */
	_Atomic uint32_t last_freed, lowest_free;
};

struct table {
	struct shm_header *header;
	struct shm_member *members;
	struct shm_member *me;       /* NULL if read-only */
	struct shm_account *account; /* this member's; see account.h */
	uintptr_t opener;            /* the thread_identity() that took it */
	uint32_t member_count, self;
	uint64_t permit_mask; /* see permit_of_word() */
	int64_t clock_offset;
	_Atomic int64_t healthy_until; /* see health.h */
	_Atomic int fault;
	_Atomic bool has_joined;
	struct index keys, names;
	struct pool leases, places, cells;
	struct shm_tie *ties; /* by lease; NULL in format 1 */
	struct shm_constants constants;
	struct file file;
	struct shm_account unshared_account;
};

/* Checks the header of the mapped file and fills in the view. */
int table_attach(struct table *table);

/* Next, before any time is read. The offset is from clock_offset(). */
int table_set_clock(struct table *table, int64_t namespace_offset_ns);

/* Says that a table of format 1 cannot hold `what`, and how to get one that can. */
int format_refuse(const char *what);

static inline bool table_is_extended(const struct table *table)
{
	return table->constants.format != FORMAT_FIRST;
}

static inline int table_require_extended(const struct table *table, const char *what)
{
	return table_is_extended(table) ? 0 : format_refuse(what);
}

/* Whether the file starts like a table, of any format. */
bool table_has_magic(const struct file *file);

/* Copies whole words to and from a table; `size` is rounded up to one on that side. */
void shm_write(shm_word *to, const void *from, size_t size);
void shm_read(void *to, const shm_word *from, size_t size);

static inline void *table_item(const struct table *table, enum shm_section section, size_t index)
{
	const struct shm_extent *extent = &table->constants.sections[section];

	return (char *)table->file.base + extent->offset + index * extent->stride;
}

/* How many member slots or records a scan must cover. */
static inline uint32_t mark_read(const _Atomic uint32_t *mark, uint32_t count)
{
	uint32_t used = atomic_load(mark);

	return used < count ? used : count;
}

/* Comes before the one at `index` is taken, so that no scan misses it. */
static inline void mark_raise(_Atomic uint32_t *mark, uint32_t index)
{
	uint32_t used = atomic_load(mark);

	while (used <= index && !atomic_compare_exchange_weak(mark, &used, index + 1))
		;
}

static inline int64_t table_now(const struct table *table)
{
	return clock_read(CLOCK_MONOTONIC) - table->clock_offset;
}

/* A fifth of the cost, and up to a scheduler tick behind. */
static inline int64_t table_coarse_now(const struct table *table)
{
	return clock_read(CLOCK_MONOTONIC_COARSE) - table->clock_offset;
}

/* The precise time, read at most once, and only if it is needed. Start `*moment` at 0. */
static inline int64_t table_now_once(const struct table *table, int64_t *now)
{
	if (!*now)
		*now = table_now(table);
	return *now;
}

static inline void table_count(const struct table *table, unsigned counter)
{
	/* Readers add up every slot's counts, so a process that has no slot can use any. */
	atomic_fetch_add(&(table->me ? table->me : table->members)->counters[counter], 1);
}

#define table_damaged(table, what) \
	error_set(-EUCLEAN, "%.300s is damaged (%s); run domlockctl check", (table)->file.path, \
	          what)

/* What a table has a fixed amount of. */
enum room_kind { ROOM_KEYS, ROOM_MEMBERS, ROOM_LEASES, ROOM_RULES, ROOM_VALUES };

/* For messages: what one is called, and how to get more. */
const char *room_item(enum room_kind room);
const char *room_cure(enum room_kind room);

#define table_lacks_as(code, table, room) \
	error_set(code, "%.300s has no room for another %s; %s", (table)->file.path, \
	          room_item(room), room_cure(room))

#define table_lacks(table, room) table_lacks_as(-ENOSPC, table, room)

/* Counts a call's result if it is for want of room, and returns it. */
static inline int table_count_if_full(const struct table *table, int result)
{
	if (result == -ENOSPC)
		table_count(table, COUNT_FULL);
	return result;
}

#endif
