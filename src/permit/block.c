/* SPDX-License-Identifier: MIT */
#include "permit/block.h"

void block_name(const struct table *table, const struct entry_ref *ref, enum block_role role,
                uint64_t number, struct name *out)
{
	const uint64_t words[BLOCK_WORDS] = {
		[BLOCK_ENTRY] = index_of(&table->keys, ref->entry),
		[BLOCK_BIRTH] = entry_birth(ref),
		[BLOCK_NUMBER] = number,
		[BLOCK_ROLE] = role,
	};

	name_make(table, KIND_BLOCK, words,
	          (role == ROLE_ARRAY ? BLOCK_ROLE : BLOCK_WORDS) * sizeof(*words), out);
}

shm_word *block_find(const struct table *table, const struct name *name)
{
	struct entry_ref block;

	return index_find_quickly(&table->keys, name, &block) ||
	                       index_find(&table->keys, name, &block)
	               ? block.entry->words
	               : NULL;
}

bool block_owner(const struct table *table, const struct entry_ref *block, struct entry_ref *out)
{
	uint64_t index = atomic_load(&block->entry->name[BLOCK_ENTRY]);

	if (index >= table->keys.count)
		return false;
	*out = entry_read(&table->keys.entries[index]);
	return control_state(out->control) == ENTRY_LIVE &&
	       shape_kind(out->identity) != KIND_BLOCK &&
	       entry_birth(out) == atomic_load(&block->entry->name[BLOCK_BIRTH]);
}

shm_word *annex_find(const struct table *table, const struct entry_ref *ref)
{
	struct name name;

	annex_name(table, ref, &name);
	return block_find(table, &name);
}

static enum entry_hint hint_of(enum annex_word which)
{
	return which == ANNEX_KEPT_UNTIL ? HINT_HAS_QUOTA : HINT_HAS_HOSTS;
}

int64_t annex_time(const struct table *table, const struct entry_ref *ref, enum annex_word which)
{
	const shm_word *annex = entry_has_hint(ref, hint_of(which)) ? annex_find(table, ref) : NULL;

	return annex ? word_time(atomic_load(&annex[which])) : 0;
}

/* Dying anywhere in here at most keeps the key for longer than it need be. */
int annex_raise(const struct table *table, const struct entry_ref *ref, enum annex_word which,
                int64_t until)
{
	shm_word *annex = annex_find(table, ref);
	uint64_t seen;

	if (!annex)
		return block_missing(table, ref);
	entry_add_hint(ref, hint_of(which));
	do {
		seen = atomic_load(&annex[which]);
		if (!entry_has_same_name(ref))
			return RETRY;
	} while (word_time(seen) < until &&
	         !shm_swap(&annex[which], seen, word_of_time(until, DOMLOCK_RELEASED)));
	/* Commit, even if the time was there already: its writer may not have. */
	return entry_touch(ref) ? 0 : RETRY;
}
