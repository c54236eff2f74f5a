/* SPDX-License-Identifier: MIT */
/* Getting room in the hash table for a key, by recycling the idle ones. */
#ifndef DOMLOCK_ENTRY_H
#define DOMLOCK_ENTRY_H

#include "permit/array.h"
#include "permit/limiter.h"
#include "rules/rate.h"

/* The most keys of one grant: see bundle.h. */
#define PARTS_MAX (4 * DOMLOCK_ALL_MAX + 1)

/*
 * The entries that a caller needs together. To make room for one it must not recycle
 * another, or in a table with no room for them all it would go round for ever.
 */
struct spared {
	const struct shm_entry *entries[2 * PARTS_MAX]; /* a key's own, and its group's */
	size_t count;
};

/* The rest of entry_get(), for when a quick look has failed. */
int entry_find_or_insert(struct limiter *limiter, const struct name *name,
                         const struct spared *spared, struct entry_ref *out);

/*
 * The key's entry, made if need be. It may be recycled until the caller commits on it.
 * Here and below, `spared` may be NULL.
 */
static inline int entry_get(struct limiter *limiter, const struct name *name,
                            const struct spared *spared, struct entry_ref *out)
{
	struct entry_ref elsewhere; /* so that *out can stay in registers */

	if (index_find_quickly(&limiter->table.keys, name, out))
		return 0;

	int error = entry_find_or_insert(limiter, name, spared, &elsewhere);

	*out = elsewhere;
	return error;
}

/* Adds a block to an array: RETRY, or an error. */
int entry_grow(struct limiter *limiter, const struct entry_ref *ref, enum array array,
               const struct spared *spared);

/* Finds or adds the annex. Dying after this leaves an empty one, which goes with its key. */
int entry_add_annex(struct limiter *limiter, const struct entry_ref *ref,
                    const struct spared *spared, shm_word **out);

/* Adds the annex, and the blocks of each window that has none: RETRY, or an error. */
int entry_add_quota(struct limiter *limiter, const struct entry_ref *ref, const struct rate *rate,
                    const struct spared *spared);

/*
 * Changes a word of the key at `ref`, unless it no longer holds `seen`. Dying
 * before the commit leaves a change that takes effect or is recycled, whole.
 */
bool entry_commit_word(const struct entry_ref *ref, enum entry_word which, uint64_t seen,
                       uint64_t wanted);

/*
 * Stops counting an array's last blocks, which were seen empty at this version, so
 * that a crowd does not slow its key for good. The blocks stay, for entry_grow() to
 * find. Whoever is putting a record in one fails to commit. False: the entry changed.
 */
static inline bool entry_shrink(const struct entry_ref *ref, enum array array, uint32_t blocks)
{
	atomic_fetch_or(&ref->entry->hints, HINT_HAS_SHRUNK);
	return entry_commit_detail(ref,
	                           control_detail(ref->control) - blocks * array_block_unit(array));
}

#endif
