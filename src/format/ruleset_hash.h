/* SPDX-License-Identifier: MIT */
/*
 * The hashes in a compiled rule set. Its buckets are probed linearly, and are at
 * most a third full. Their hash has no secret: only rules are inserted, and
 * whoever writes those is trusted.
 */
#ifndef DOMLOCK_FORMAT_RULESET_HASH_H
#define DOMLOCK_FORMAT_RULESET_HASH_H

#include "format/ruleset.h"
#include "sys/hash.h"

static inline uint64_t ruleset_checksum(const struct ruleset *set)
{
	return XXH3_64bits(&set->version, set->size - sizeof(set->checksum));
}

struct bucket_probe {
	uint32_t bucket;
	uint32_t tag; /* the hash's low byte, shifted to where a bucket holds it */
};

static inline struct bucket_probe ruleset_first_probe(const struct ruleset *set,
                                                      enum pattern_kind kind, const char *name,
                                                      size_t length)
{
	uint64_t hash = XXH3_64bits_withSeed(name, length, kind);

	return (struct bucket_probe){(uint32_t)((hash >> 32) * ruleset_bucket_count(set) >> 32),
	                             (uint32_t)hash << BUCKET_INDEX_BITS};
}

static inline void ruleset_next_probe(const struct ruleset *set, struct bucket_probe *probe)
{
	if (++probe->bucket == ruleset_bucket_count(set))
		probe->bucket = 0;
}

#endif
