/* SPDX-License-Identifier: MIT */
/*
 * Blocks: ordinary entries that hold further words of a key, and are named after its
 * entry and its birth. Changes commit on the key's own entry, and a block is recycled
 * only after that entry is. So what is read from a block is the key's if
 * entry_has_same_name() holds afterwards.
 *
 * The annex is the block for the words that most keys never need.
 */
#ifndef DOMLOCK_BLOCK_H
#define DOMLOCK_BLOCK_H

#include "permit/word.h"

void block_name(const struct table *table, const struct entry_ref *ref, enum block_role role,
                uint64_t number, struct name *out);

/* Its words, or NULL. */
shm_word *block_find(const struct table *table, const struct name *name);

/* For a block that the key should have had: RETRY if it was recycled, else -EUCLEAN. */
static inline int block_missing(const struct table *table, const struct entry_ref *ref)
{
	return entry_has_same_name(ref) ? table_damaged(table, "a key has lost a block") : RETRY;
}

/* The key that a block belongs to. False if it has been recycled. */
bool block_owner(const struct table *table, const struct entry_ref *block, struct entry_ref *out);

static inline void annex_name(const struct table *table, const struct entry_ref *ref,
                              struct name *out)
{
	block_name(table, ref, ROLE_ANNEX, 0, out);
}

static inline bool entry_has_hint(const struct entry_ref *ref, enum entry_hint any_of)
{
	return atomic_load(&ref->entry->hints) & any_of;
}

static inline void entry_add_hint(const struct entry_ref *ref, enum entry_hint hint)
{
	if (!entry_has_hint(ref, hint))
		atomic_fetch_or(&ref->entry->hints, hint);
}

/* Its words, or NULL. */
shm_word *annex_find(const struct table *table, const struct entry_ref *ref);

/* ANNEX_KEPT_UNTIL or ANNEX_HOSTS_UNTIL, which may be 0. */
int64_t annex_time(const struct table *table, const struct entry_ref *ref, enum annex_word which);

/* Raises such a time, for a key that has an annex: 0, RETRY or -EUCLEAN. */
int annex_raise(const struct table *table, const struct entry_ref *ref, enum annex_word which,
                int64_t until);

#endif
