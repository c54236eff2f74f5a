/* SPDX-License-Identifier: MIT */
/*
 * A key has two arrays of words: its permits and its line. Each starts in the
 * key's own entry and goes on in blocks, which its control word counts.
 */
#ifndef DOMLOCK_ARRAY_H
#define DOMLOCK_ARRAY_H

#include "permit/block.h"

enum array { ARRAY_PERMITS, ARRAY_LINE };

enum { PERMIT_WORDS_MAX = WORD_LINE + BITS(PERMIT_BLOCKS_BITS) * ENTRY_WORDS };

struct array_iter {
	const struct table *table;
	const struct entry_ref *ref;
	shm_word *next, *end;
	enum array array;
	uint32_t block;
	int result; /* once it has ended: 0, RETRY or -EUCLEAN */
};

static inline uint32_t array_blocks(const struct entry_ref *ref, enum array array)
{
	uint32_t detail = control_detail(ref->control);

	return array == ARRAY_PERMITS ? detail & BITS(PERMIT_BLOCKS_BITS)
	                              : detail >> PERMIT_BLOCKS_BITS;
}

/* What one block adds to the control word's detail. */
static inline uint32_t array_block_unit(enum array array)
{
	return array == ARRAY_PERMITS ? 1 : 1 << PERMIT_BLOCKS_BITS;
}

static inline struct array_iter array_begin(const struct table *table, const struct entry_ref *ref,
                                            enum array array)
{
	shm_word *words = ref->entry->words;

	return (struct array_iter){
		.table = table,
		.ref = ref,
		.next = &words[array == ARRAY_PERMITS ? WORD_PERMITS : WORD_LINE],
		.end = &words[array == ARRAY_PERMITS ? WORD_LINE : WORD_LINE + 1],
		.array = array,
	};
}

/* The words of an array's block, counted from 1: 0, RETRY or -EUCLEAN. */
int array_block(const struct table *table, const struct entry_ref *ref, enum array array,
                uint32_t number, shm_word **out);

static inline shm_word *array_next(struct array_iter *iter)
{
	if (iter->next == iter->end) {
		shm_word *words;

		if (iter->block == array_blocks(iter->ref, iter->array))
			return NULL;
		iter->result =
			array_block(iter->table, iter->ref, iter->array, ++iter->block, &words);
		if (iter->result)
			return NULL;
		iter->next = words;
		iter->end = words + ENTRY_WORDS;
	}
	return iter->next++;
}

/* The entries that a key has: its own, and its blocks, which stay after it stops using them. */
uint32_t array_entries(const struct table *table, const struct entry_ref *ref);

static inline void array_block_name(const struct table *table, const struct entry_ref *ref,
                                    enum array array, uint32_t number, struct name *out)
{
	block_name(table, ref, ROLE_ARRAY, (uint64_t)number << 1 | array, out);
}

#endif
