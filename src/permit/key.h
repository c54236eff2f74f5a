/* SPDX-License-Identifier: MIT */
/* What a target is limited under. */
#ifndef DOMLOCK_KEY_H
#define DOMLOCK_KEY_H

#include "table/name.h"

#include <stdlib.h>

struct key {
	const char *bytes;
	size_t length;
	enum domlock_kind kind;
	struct name name;
	_Atomic uint64_t *memo; /* NULL unless the key was prepared; see policy.h */
};

/*
 * The key that an entry is named after; it must not be moved. False, with only
 * out->name set, if the entry does not spell one out. See name_read() on tearing.
 */
static inline bool key_read(const struct table *table, const struct shm_entry *entry,
                            struct key *out)
{
	name_read(table, entry, &out->name);
	out->bytes = (const char *)out->name.words;
	out->length = name_length(&out->name);
	out->kind = shape_kind(out->name.shape);
	out->memo = NULL;
	return out->kind <= DOMLOCK_GROUP && out->length && name_is_whole(&out->name);
}

/* A copy that owns its bytes, until key_drop(). It must not be moved. */
static inline int key_copy(struct key *to, const struct key *from)
{
	char *bytes = name_is_whole(&from->name) ? (char *)to->name.words : malloc(from->length);

	if (!bytes)
		return error_plain(-ENOMEM);
	*to = *from;
	to->bytes = memcpy(bytes, from->bytes, from->length);
	to->memo = NULL;
	return 0;
}

static inline void key_drop(struct key *key)
{
	if (!name_is_whole(&key->name))
		free((char *)key->bytes);
}

#endif
