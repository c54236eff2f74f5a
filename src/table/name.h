/* SPDX-License-Identifier: MIT */
/* A key or a value's name, in the fixed-size form that an entry holds. */
#ifndef DOMLOCK_NAME_H
#define DOMLOCK_NAME_H

#include "table/table.h"

#include <string.h>

struct name {
	uint64_t words[NAME_WORDS]; /* padded with zeros */
	uint64_t hash;
	uint64_t shape; /* kind and length, as in an identity word */
};

void name_make(const struct table *table, uint32_t kind, const void *bytes, size_t length,
               struct name *out);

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

static inline bool name_equals(const struct name *a, const struct name *b)
{
	return memcmp(a, b, sizeof(*a)) == 0;
}

#endif
