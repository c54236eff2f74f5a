/* SPDX-License-Identifier: MIT */
/* A key or a value's name, in the fixed-size form that an entry holds. */
#ifndef DOMLOCK_NAME_H
#define DOMLOCK_NAME_H

#include "table/table.h"

#include <string.h>

enum { NAME_DIGEST_WORD = NAME_PREFIX / 8, NAME_DIGEST_WORDS = NAME_WORDS - NAME_DIGEST_WORD };

struct name {
	uint64_t words[NAME_WORDS]; /* padded with zeros */
	uint64_t hash;
	uint64_t shape; /* kind and length, as in an identity word */
};

void name_make(const struct table *table, uint32_t kind, const void *bytes, size_t length,
               struct name *out);

/* For a name that has only its words and its shape. */
void name_rehash(const struct table *table, struct name *name);

/* An entry's name. It may be torn, unless the entry is seen unchanged afterwards. */
void name_read(const struct table *table, const struct shm_entry *entry, struct name *out);

static inline void name_make_group(const struct table *table, const char *group, struct name *out)
{
	name_make(table, DOMLOCK_GROUP, group, strlen(group), out);
}

static inline uint32_t shape_kind(uint64_t identity)
{
	return (identity & BITS(IDENTITY_BIRTH_SHIFT)) >> IDENTITY_KIND_SHIFT;
}

static inline bool kind_is_scope(uint32_t kind)
{
	return kind >= DOMLOCK_HOST && kind <= DOMLOCK_TOTAL;
}

/* The kind that a key's entry has. */
static inline uint32_t kind_as_stored(enum domlock_kind kind)
{
	switch (kind) {
	case DOMLOCK_HOST:
		return KIND_HOST;
	case DOMLOCK_ADDRESS:
		return KIND_ADDRESS;
	case DOMLOCK_TOTAL:
		return KIND_TOTAL;
	default:
		return kind;
	}
}

static inline bool shape_is_key(uint64_t identity)
{
	return shape_kind(identity) != KIND_BLOCK && shape_kind(identity) != KIND_VALUE;
}

/* The reverse of kind_as_stored(), if shape_is_key(). */
static inline enum domlock_kind shape_key_kind(uint64_t identity)
{
	static const uint8_t kinds[1 << (IDENTITY_BIRTH_SHIFT - IDENTITY_KIND_SHIFT)] = {
		[DOMLOCK_SITE] = DOMLOCK_SITE,    [DOMLOCK_RAW] = DOMLOCK_RAW,
		[DOMLOCK_GROUP] = DOMLOCK_GROUP,  [KIND_HOST] = DOMLOCK_HOST,
		[KIND_ADDRESS] = DOMLOCK_ADDRESS, [KIND_TOTAL] = DOMLOCK_TOTAL};

	return kinds[shape_kind(identity)];
}

static inline size_t name_length(const struct name *name)
{
	return name->shape & BITS(IDENTITY_KIND_SHIFT);
}

static inline bool name_is_whole(const struct name *name)
{
	return name_length(name) <= NAME_BYTES;
}

/* How many bytes at the start of `words` are the name's own. */
static inline size_t name_known_length(const struct name *name)
{
	return name_is_whole(name) ? name_length(name) : NAME_PREFIX;
}

/*
 * Orders keys from those that few requests need to those that many do, and then by
 * hash. Every member has the same order.
 */
static inline bool name_is_narrower(const struct name *name, const struct name *than)
{
	static const uint8_t breadths[] = {
		[DOMLOCK_HOST] = 0,  [DOMLOCK_SITE] = 1,    [DOMLOCK_RAW] = 2,
		[DOMLOCK_GROUP] = 3, [DOMLOCK_ADDRESS] = 4, [DOMLOCK_TOTAL] = 5};
	int order = breadths[shape_key_kind(name->shape)] - breadths[shape_key_kind(than->shape)];

	return order ? order < 0 : name->hash < than->hash;
}

static inline bool name_equals(const struct name *a, const struct name *b)
{
	return memcmp(a, b, sizeof(*a)) == 0;
}

#endif
