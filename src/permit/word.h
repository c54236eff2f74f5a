/* SPDX-License-Identifier: MIT */
/* What the words of a key's entry hold. */
#ifndef DOMLOCK_WORD_H
#define DOMLOCK_WORD_H

#include "permit/level.h"
#include "table/index.h"
#include "table/pool.h"

static inline enum word_tag word_tag(uint64_t value)
{
	return value >> TAG_SHIFT;
}

static inline uint64_t word_make(enum word_tag tag, uint64_t payload)
{
	return (uint64_t)tag << TAG_SHIFT | (payload & BITS(TAG_SHIFT));
}

static inline uint64_t word_vacant(uint64_t identity)
{
	return word_make(TAG_VACANT, identity >> IDENTITY_BIRTH_SHIFT);
}

static inline uint64_t word_of_time(int64_t time, enum domlock_ending ending)
{
	return word_make(TAG_TIME, (uint64_t)time << ENDING_BITS | ending);
}

/* 0 if it holds none. */
static inline int64_t word_time(uint64_t value)
{
	return word_tag(value) == TAG_TIME ? (int64_t)((value & BITS(TAG_SHIFT)) >> ENDING_BITS)
	                                   : 0;
}

static inline enum domlock_ending word_ending(uint64_t value)
{
	return word_tag(value) == TAG_TIME ? value & BITS(ENDING_BITS) : DOMLOCK_RELEASED;
}

enum { HOLD_TIME_SHIFT = TIME_BITS + LEVEL_BITS - TAG_SHIFT };

/* A permit that was released at `time`. Both are rounded up. */
static inline uint64_t word_of_hold(int64_t time, int64_t held_ns)
{
	uint64_t units = ((uint64_t)time + BITS(HOLD_TIME_SHIFT)) >> HOLD_TIME_SHIFT;

	return word_make(TAG_HOLD, units << LEVEL_BITS | level_at_least(held_ns));
}

static inline int64_t word_hold_end(uint64_t value)
{
	return (int64_t)((value & BITS(TAG_SHIFT)) >> LEVEL_BITS << HOLD_TIME_SHIFT);
}

static inline int64_t word_hold_ns(uint64_t value)
{
	return level_ns(value & BITS(LEVEL_BITS));
}

/* When the permit of a word that is not held came back; 0 if that is not on record. */
static inline int64_t word_return_time(uint64_t value)
{
	return word_tag(value) == TAG_HOLD ? word_hold_end(value) : word_time(value);
}

/* Both are rounded up. */
static inline uint64_t word_of_delay(int64_t delay_ns, int64_t until)
{
	uint64_t units = ((uint64_t)until + BITS(DELAY_UNIT_SHIFT)) >> DELAY_UNIT_SHIFT;
	uint64_t ms = (uint64_t)((delay_ns + MILLISECOND - 1) / MILLISECOND);

	return word_make(TAG_DELAY, units << DELAY_MS_BITS | ms);
}

static inline int64_t word_delay_ns(uint64_t value)
{
	return word_tag(value) == TAG_DELAY ? (int64_t)(value & BITS(DELAY_MS_BITS)) * MILLISECOND
	                                    : 0;
}

static inline int64_t word_delay_until(uint64_t value)
{
	return (int64_t)((value & BITS(TAG_SHIFT)) >> DELAY_MS_BITS << DELAY_UNIT_SHIFT);
}

/*
 * A lesson is a time, less its low bits, and `bits` of other fields. A late swap could find
 * the same value under another key only if that had learnt the same in the same millisecond.
 */
static inline uint64_t word_of_lesson(int64_t time, int bits, uint64_t fields)
{
	return word_make(TAG_LESSON,
	                 (uint64_t)time >> (TIME_BITS + bits - TAG_SHIFT) << bits | fields);
}

/* Both are 0 if it holds none. */
static inline int64_t lesson_time(uint64_t value, int bits)
{
	return word_tag(value) == TAG_LESSON ? (int64_t)((value & BITS(TAG_SHIFT)) >>
	                                                 bits << (TIME_BITS + bits - TAG_SHIFT))
	                                     : 0;
}

static inline uint64_t lesson_fields(uint64_t value, int bits)
{
	return word_tag(value) == TAG_LESSON ? value & BITS(bits) : 0;
}

static inline uint64_t word_of_record(enum word_tag tag, const struct record_ref *record)
{
	return word_make(tag,
	                 record_generation(record->state) << RECORD_INDEX_BITS | record->index);
}

static inline uint64_t word_generation(uint64_t value)
{
	return (value & BITS(TAG_SHIFT)) >> RECORD_INDEX_BITS;
}

static inline uint32_t word_record_index(uint64_t value)
{
	return value & BITS(RECORD_INDEX_BITS);
}

/* The record that a value names, if it is still in use under that generation. */
static inline bool word_record(const struct pool *pool, uint64_t value, struct record_ref *out)
{
	uint32_t index = word_record_index(value);

	if (index >= pool->count)
		return false;
	*out = pool_read(pool, index);
	return record_phase(out->state) != RECORD_FREE &&
	       record_generation(out->state) == word_generation(value);
}

/* The same for a value just read from `word`, with a sound owner: 0, RETRY or -EUCLEAN. */
static inline int word_follow(const struct table *table, const struct pool *pool,
                              const shm_word *word, uint64_t value, struct record_ref *out)
{
	if (word_record(pool, value, out) && record_owner(out->state) < table->member_count)
		return 0;
	/* A record is freed only after its word is cleared. */
	return atomic_load(word) != value ? RETRY
	                                  : table_damaged(table, "a key names a missing record");
}

/* Before the word names the record, so that a sweep can find the word if we die. */
static inline void record_locate(const struct table *table, const struct record_ref *record,
                                 const struct shm_entry *entry, const shm_word *word)
{
	size_t offset = (size_t)((const char *)word - (const char *)table->keys.entries);

	shm_put(&record->shm->entry, index_of(&table->keys, entry));
	shm_put(&record->shm->word, (uint32_t)(offset / sizeof(*word)));
}

/* These two stay inside the table whatever the record says. */
static inline struct shm_entry *record_entry(const struct table *table,
                                             const struct record_ref *record)
{
	uint32_t index = atomic_load(&record->shm->entry);

	return &table->keys.entries[index < table->keys.count ? index : 0];
}

static inline shm_word *record_word(const struct table *table, const struct record_ref *record)
{
	size_t offset = (size_t)atomic_load(&record->shm->word) * sizeof(shm_word);
	bool is_inside = offset / sizeof(struct shm_entry) < table->keys.count;

	return (void *)((char *)table->keys.entries + (is_inside ? offset : 0));
}

/* Whether the record's word names it now. */
static inline bool record_is_named(const struct table *table, enum word_tag tag,
                                   const struct record_ref *record)
{
	return atomic_load(record_word(table, record)) == word_of_record(tag, record);
}

/* Makes a word vacant if it still holds `value`. */
static inline bool word_clear(const struct table *table, shm_word *word, uint64_t value)
{
	size_t offset = (size_t)((char *)word - (char *)table->keys.entries);
	const struct shm_entry *entry = &table->keys.entries[offset / sizeof(*entry)];

	return shm_swap(word, value, word_vacant(atomic_load(&entry->identity)));
}

#endif
