/* SPDX-License-Identifier: MIT */
#include "permit/array.h"

void block_name(const struct table *table, const struct entry_ref *ref, enum array array,
                uint32_t number, struct name *out)
{
	const uint64_t words[BLOCK_WORDS] = {
		[BLOCK_ENTRY] = index_of(&table->keys, ref->entry),
		[BLOCK_BIRTH] = entry_birth(ref),
		[BLOCK_NUMBER] = (uint64_t)number << 1 | array,
	};

	name_make(table, KIND_BLOCK, words, sizeof(words), out);
}

int array_block(const struct table *table, const struct entry_ref *ref, enum array array,
                uint32_t number, shm_word **out)
{
	struct name name;
	struct entry_ref block;

	block_name(table, ref, array, number, &name);
	if (!index_find(&table->keys, &name, &block))
		return entry_has_same_name(ref) ? table_damaged(table, "a key has lost a block")
		                                : RETRY;
	*out = block.entry->words;
	return 0;
}

static bool has_block(const struct table *table, const struct entry_ref *ref, enum array array,
                      uint32_t number)
{
	struct entry_ref block;
	struct name name;

	block_name(table, ref, array, number, &name);
	return index_find(&table->keys, &name, &block);
}

uint32_t array_entries(const struct table *table, const struct entry_ref *ref)
{
	bool has_shrunk = atomic_load(&ref->entry->hints) & HINT_HAS_SHRUNK;
	uint32_t entries = 1;

	for (enum array array = ARRAY_PERMITS; array <= ARRAY_LINE; array++) {
		uint32_t blocks = array_blocks(ref, array);

		while (has_shrunk && has_block(table, ref, array, blocks + 1))
			blocks++;
		entries += blocks;
	}
	return entries;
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
