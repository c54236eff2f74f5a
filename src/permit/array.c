/* SPDX-License-Identifier: MIT */
#include "permit/array.h"

static shm_word *find_array_block(const struct table *table, const struct entry_ref *ref,
                                  enum array array, uint32_t number)
{
	struct name name;

	array_block_name(table, ref, array, number, &name);
	return block_find(table, &name);
}

int array_block(const struct table *table, const struct entry_ref *ref, enum array array,
                uint32_t number, shm_word **out)
{
	*out = find_array_block(table, ref, array, number);
	return *out ? 0 : block_missing(table, ref);
}

uint32_t array_entries(const struct table *table, const struct entry_ref *ref)
{
	bool has_shrunk = entry_has_hint(ref, HINT_HAS_SHRUNK);
	uint32_t entries = 1;

	for (enum array array = ARRAY_PERMITS; array <= ARRAY_LINE; array++) {
		uint32_t blocks = array_blocks(ref, array);

		while (has_shrunk && find_array_block(table, ref, array, blocks + 1))
			blocks++;
		entries += blocks;
	}
	return entries;
}
