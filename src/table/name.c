/* SPDX-License-Identifier: MIT */
#include "table/name.h"

#include "sys/digest.h"

#include "sys/hash.h"

/* Names come from the web, so the hash is seeded. */
static uint64_t hash(const struct table *table, const struct name *name, const void *bytes)
{
	if (!name_is_whole(name))
		return name->words[NAME_DIGEST_WORD];
	return XXH3_64bits_withSeed(bytes, name_length(name), table->constants.seed + name->shape);
}

HOT void name_make(const struct table *table, uint32_t kind, const void *bytes, size_t length,
                   struct name *out)
{
	*out = (struct name){.shape = (uint64_t)kind << IDENTITY_KIND_SHIFT | length};
	memcpy(out->words, bytes, name_known_length(out));
	if (!name_is_whole(out))
		digest(table->constants.digest_key, bytes, length, &out->words[NAME_DIGEST_WORD]);
	out->hash = hash(table, out, bytes);
}

void name_rehash(const struct table *table, struct name *name)
{
	name->hash = hash(table, name, name->words);
}

void name_read(const struct table *table, const struct shm_entry *entry, struct name *out)
{
	out->shape = atomic_load(&entry->identity) & BITS(IDENTITY_BIRTH_SHIFT);
	for (int i = 0; i < NAME_WORDS; i++)
		out->words[i] = atomic_load(&entry->name[i]);
	name_rehash(table, out);
}
