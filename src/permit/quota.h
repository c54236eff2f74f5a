/* SPDX-License-Identifier: MIT */
/* A key's quota: what has been charged in each window of its rate (G12). */
#ifndef DOMLOCK_QUOTA_H
#define DOMLOCK_QUOTA_H

#include "permit/block.h"
#include "rules/rate.h"

enum { WINDOW_BLOCKS = 2 };

/* Where a window is kept. */
struct window {
	shm_word *blocks[WINDOW_BLOCKS];
	uint64_t first_sum; /* what its sum word stands for while it is vacant */
	int64_t slice_ns;

	/* Until this time its sum word need only be swapped from `sum`. 0: it lacks a mark. */
	int64_t marked_until;
	uint64_t sum;
};

/* A key's quota, as quota_read() found it. */
struct quota {
	struct window windows[DOMLOCK_WINDOWS_MAX];
	uint64_t used[DOMLOCK_WINDOWS_MAX];
	bool lacks_blocks; /* see entry_add_quota(); until then it cannot be charged */
	int64_t free_at;   /* when the cost will fit in every window; 0 if it does now */
	int64_t window_ns; /* the span of the one where it fits last */
};

static inline void window_block_name(const struct table *table, const struct entry_ref *ref,
                                     int64_t span_ns, int which, struct name *out)
{
	block_name(table, ref, ROLE_WINDOW, (uint64_t)span_ns << 1 | (unsigned)which, out);
}

/* `cost` is at most the least count. What this finds is good if entry_has_same_name(). */
void quota_read(const struct table *table, const struct entry_ref *ref, const struct rate *rate,
                uint32_t cost, struct quota *out);

/*
 * Charges a grant of the cost that quota_read() admitted, at a time since then.
 * 0, -EUCLEAN, or RETRY if it may no longer
 * fit. The shorter windows may then have been charged all the same.
 */
int quota_take(const struct table *table, const struct entry_ref *ref, const struct rate *rate,
               const struct quota *quota, uint32_t cost, int64_t time);

/* Charges one window now, whether the cost fits or not. RETRY: read the quota again. */
int quota_overdraw(const struct table *table, const struct entry_ref *ref,
                   const struct window *window, uint32_t cost);

/* ---- For saving and restoring ---- */

struct window_mark {
	int64_t time; /* in its slice, and no earlier than that slice's charges */
	uint64_t charged_since;
};

/* The span of the window whose first block this is, or else 0. It may be torn. */
int64_t window_block_span(const struct entry_ref *block);

/* Gives how many marks count now. They are the key's if entry_has_same_name(). */
int window_export(const struct table *table, const struct entry_ref *ref, int64_t span_ns,
                  struct window_mark out[static WINDOW_MARKS]);

/* When it stops counting. */
int64_t window_mark_expiry(int64_t span_ns, const struct window_mark *mark);

/* Sets a window that has its blocks, in a table with no members. Every mark must count now. */
int window_import(const struct table *table, const struct entry_ref *ref, int64_t span_ns,
                  const struct window_mark *marks, int count);

#endif
