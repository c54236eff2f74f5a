/* SPDX-License-Identifier: MIT */
/* What a target is limited under. */
#ifndef DOMLOCK_KEY_H
#define DOMLOCK_KEY_H

#include "table/name.h"
#include "text/span.h"

#include <stdlib.h>

struct key {
	const char *bytes;
	size_t length;
	enum domlock_kind kind;
	/* These two are only a site's, and give the keys of its scopes. */
	uint32_t subdomain_length; /* its host starts this many bytes before `bytes` */
	const char *address;       /* from the caller, as address_format() writes it; or NULL */
	struct name name;
	_Atomic uint64_t *memo; /* NULL unless the key was prepared; see policy.h */
};

/* Sets all but the name. */
static inline void key_begin(struct key *key, enum domlock_kind kind, const char *bytes,
                             size_t length)
{
	key->bytes = bytes;
	key->length = length;
	key->kind = kind;
	key->subdomain_length = 0;
	key->address = NULL;
	key->memo = NULL;
}

static inline void key_make(const struct table *table, enum domlock_kind kind, const char *bytes,
                            size_t length, struct key *out)
{
	key_begin(out, kind, bytes, length);
	name_make(table, kind_as_stored(kind), bytes, length, &out->name);
}

/*
 * The key that an entry is named after; it must not be moved. False, with only
 * out->name set, if the entry does not spell one out. See name_read() on tearing.
 */
static inline bool key_read(const struct table *table, const struct shm_entry *entry,
                            struct key *out)
{
	name_read(table, entry, &out->name);
	key_begin(out, shape_key_kind(out->name.shape), (const char *)out->name.words,
	          name_length(&out->name));
	return shape_is_key(out->name.shape) && out->length && name_is_whole(&out->name);
}

/* A copy that owns its bytes, until key_drop(). It must not be moved. */
int key_copy(struct key *to, const struct key *from);
void key_drop(struct key *key);

/* The text of a site's key in a scope, which lasts as long as the site. False: it has none. */
bool key_in_scope(const struct key *site, enum domlock_kind scope, struct span *out);

/* For messages: as a rule's pattern would name it, but perhaps cut short. Returns `out`. */
enum { KEY_TEXT_SIZE = sizeof("group:") + 80 };
const char *key_format(const struct key *key, char out[static KEY_TEXT_SIZE]);

#endif
