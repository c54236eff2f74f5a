/* SPDX-License-Identifier: MIT */
/*
 * The lock-free hash table: open addressing with double hashing, and no delete.
 * An insert takes over an entry that is empty or idle.
 *
 * Whoever changes an entry reads its control word first and commits by swapping
 * in the next version. Recycling is one more such swap, so of a recycler and a
 * user who both read the same version, only one succeeds.
 */
#ifndef DOMLOCK_INDEX_H
#define DOMLOCK_INDEX_H

#include "table/name.h"

/* An entry, as it was at one version. */
struct entry_ref {
	struct shm_entry *entry;
	uint64_t control;
	uint64_t identity;
};

enum verdict {
	VERDICT_IN_USE,
	VERDICT_LAST_RESORT, /* idle, but it holds something that is worth keeping */
	VERDICT_CACHED,      /* idle, but it holds something that could be learnt again */
	VERDICT_IDLE,
};

/* What comes with a verdict. */
struct grounds {
	/* The entry that this one belongs to, if any, as it was judged. It is emptied first. */
	struct entry_ref owner;
	int64_t used_at; /* with VERDICT_CACHED: the least recently used is given up */
};

/* `judge` says whether a live entry may be recycled, or gives an error. *out starts zeroed. */
struct recycler {
	int (*judge)(const struct entry_ref *ref, struct grounds *out, void *context);
	void *context;
	bool is_thorough; /* takes a cached entry only if no probe at all finds an idle one */
};

/* -ENOSPC, with no cause recorded: every entry that the name could have is in use. */
int index_insert(struct table *table, const struct index *index, const struct name *name,
                 const struct recycler *recycler, struct entry_ref *out);

static inline enum entry_state control_state(uint64_t control)
{
	return control & BITS(CONTROL_DETAIL_SHIFT);
}

static inline uint32_t control_detail(uint64_t control)
{
	return control >> CONTROL_DETAIL_SHIFT & BITS(CONTROL_DETAIL_BITS);
}

static inline uint64_t control_next(uint64_t control, enum entry_state state, uint32_t detail)
{
	return ((control >> CONTROL_VERSION_SHIFT) + 1) << CONTROL_VERSION_SHIFT |
	       (uint64_t)detail << CONTROL_DETAIL_SHIFT | state;
}

static inline struct entry_ref entry_read(struct shm_entry *entry)
{
	uint64_t control = atomic_load(&entry->control);

	return (struct entry_ref){entry, control, atomic_load(&entry->identity)};
}

static inline uint64_t entry_birth(const struct entry_ref *ref)
{
	return ref->identity >> IDENTITY_BIRTH_SHIFT;
}

/* Nothing has committed since, so all that was read in between belongs to this version. */
static inline bool entry_is_current(const struct entry_ref *ref)
{
	return atomic_load(&ref->entry->control) == ref->control;
}

/* False if `ref` is torn by a recycling, or else if the entry is damaged. */
static inline bool entry_has_sound_birth(const struct entry_ref *ref)
{
	return entry_birth(ref) < ref->control >> CONTROL_VERSION_SHIFT;
}

/* The weaker test, for readers: the entry has not been recycled since. */
static inline bool entry_has_same_name(const struct entry_ref *ref)
{
	struct entry_ref now = entry_read(ref->entry);

	return now.control == ref->control ||
	       (control_state(now.control) == ENTRY_LIVE && now.identity == ref->identity &&
	        entry_has_sound_birth(ref));
}

static inline bool entry_commit_detail(const struct entry_ref *ref, uint32_t detail)
{
	return shm_swap(&ref->entry->control, ref->control,
	                control_next(ref->control, ENTRY_LIVE, detail));
}

static inline bool entry_commit(const struct entry_ref *ref)
{
	return shm_swap(&ref->entry->control, ref->control,
	                ref->control + (UINT64_C(1) << CONTROL_VERSION_SHIFT));
}

/*
 * Commits at whatever version the entry has now, so that a recycler either sees what was
 * written before this, or fails. False: the entry has been recycled since `ref` was read.
 */
static inline bool entry_touch(const struct entry_ref *ref)
{
	for (;;) {
		struct entry_ref now = entry_read(ref->entry);

		if (control_state(now.control) != ENTRY_LIVE || now.identity != ref->identity)
			return false;
		if (entry_commit(&now))
			return true;
	}
}

static inline bool entry_make_empty(const struct entry_ref *ref)
{
	return shm_swap(&ref->entry->control, ref->control,
	                control_next(ref->control, ENTRY_EMPTY, 0));
}

/* Reads the entry, and compares its name. A match is torn unless entry_is_current() afterwards. */
static inline bool entry_has_name(struct shm_entry *entry, const struct name *name,
                                  struct entry_ref *out)
{
	*out = entry_read(entry);

	uint64_t difference = (out->identity & BITS(IDENTITY_BIRTH_SHIFT)) ^ name->shape;

#pragma GCC unroll 6
	for (int i = 0; i < NAME_WORDS; i++)
		difference |= atomic_load(&entry->name[i]) ^ name->words[i];
	return !difference;
}

/* Whether the entry is live or a candidate under this name. */
static inline bool entry_match(struct shm_entry *entry, const struct name *name,
                               struct entry_ref *out)
{
	do {
		if (!entry_has_name(entry, name, out) ||
		    control_state(out->control) < ENTRY_CANDIDATE)
			return false;
	} while (!entry_is_current(out));
	return true;
}

static inline uint32_t index_home(const struct index *index, const struct name *name)
{
	return (uint32_t)((name->hash & UINT32_MAX) * index->count >> 32);
}

static inline uint32_t index_of(const struct index *index, const struct shm_entry *entry)
{
	return (uint32_t)(entry - index->entries);
}

/* Finds the live entry with this name. Writes nothing. */
bool index_find(const struct index *index, const struct name *name, struct entry_ref *out);

/* The same for the usual case, an entry at its first probe that nobody changes meanwhile. */
static inline bool index_find_quickly(const struct index *index, const struct name *name,
                                      struct entry_ref *out)
{
	struct shm_entry *home = &index->entries[index_home(index, name)];

	__builtin_prefetch(home->words);
	return entry_has_name(home, name, out) && control_state(out->control) == ENTRY_LIVE &&
	       entry_is_current(out);
}

#endif
