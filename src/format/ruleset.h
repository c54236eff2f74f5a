/* SPDX-License-Identifier: MIT */
/*
 * The bytes of a compiled set, which are part of the table format:
 *
 *	struct ruleset | records | slots | names
 *
 * There is a record for each pattern and each group, in the order of a dump.
 * "*" and "raw:*" always have one, stated or not. Inheritance and groups are
 * worked out beforehand, so a key's most specific record holds all its settings.
 *
 * The slots are a hash table of the records, linearly probed and a third full.
 * Its hash has no secret: only rules are inserted, and their writer is trusted.
 */
#ifndef DOMLOCK_FORMAT_RULESET_H
#define DOMLOCK_FORMAT_RULESET_H

#include "sys/hash.h"

#include <assert.h>
#include <domlock.h>

/* In the order of a dump. */
enum pattern_kind {
	PATTERN_SUFFIX = 0,     /* "*.edu" has the name "edu", and "*" an empty one */
	PATTERN_SITE = 1,       /* "example.com" */
	PATTERN_RAW_PREFIX = 2, /* "raw:job-*" has the name "job-" */
	PATTERN_RAW = 3,        /* "raw:job" */
	PATTERN_GROUP = 4,      /* never written: it stands for a group, by name */
	PATTERN_KINDS
};

#define PATTERN_SIZE (DOMLOCK_NAME_MAX + 1)

/* In the order of a dump. */
enum setting {
	SETTING_LIMIT = 0,
	SETTING_GAP = 1,
	SETTING_INTERVAL = 2,
	SETTING_GROUP = 3,
	SETTINGS,
	NUMBERS = SETTING_GROUP /* the settings before it are numbers */
};

#define SETTING_BIT(setting) (1U << (setting))

/* What a table sets aside: a rule takes 61 bytes and its pattern, and so does a group. */
#define RULESET_ROOM(max_rules) (4096 + (size_t)(max_rules)*96)

enum {
	RULESET_VERSION = 1,
	SLOTS_PER_RECORD = 3,
	ALL_SITES = 0, /* the record of "*" */
	KEY_KINDS = DOMLOCK_GROUP + 1,
};

#define NO_RECORD UINT32_MAX

/* A slot is 0, or the low byte of the hash above a record's index + 1. */
#define SLOT_RECORD_BITS 24
#define SLOT_RECORD_MASK ((UINT32_C(1) << SLOT_RECORD_BITS) - 1)
#define COMPILED_RULES_MAX SLOT_RECORD_MASK

struct record {
	int64_t numbers[NUMBERS];  /* in force; where stated, also what was stated */
	uint32_t sources[NUMBERS]; /* the record that stated each, or NO_RECORD for a default */
	uint32_t group;            /* its group's record (a group's is itself), or NO_RECORD */
	uint32_t name;             /* from the start of the set; the name has a closing NUL */
	uint8_t name_length;
	uint8_t kind;   /* enum pattern_kind */
	uint8_t stated; /* SETTING_BITs */
	uint8_t reserved;
};
static_assert(sizeof(struct record) == 48, "this changes the table format");

struct ruleset {
	uint64_t checksum; /* XXH3 of all that follows */
	uint32_t version;
	uint32_t size;
	uint32_t record_count;
	uint32_t rule_count; /* records that state something */
	uint32_t all_raw;    /* the record of "raw:*" */
	uint32_t kinds;      /* bit K: some record of kind K has a name */
	/* Bit N: some name of this kind has N bytes. Most misses end here, with nothing hashed. */
	uint64_t lengths[PATTERN_KINDS][PATTERN_SIZE / 64];
	/* Of any rule for each kind of key. Release 1.0 paces long keys by these. */
	struct {
		int64_t gap_ns, interval_ns;
	} slowest[KEY_KINDS];
	uint64_t reserved[2]; /* written as zeros, ignored when read */
	struct record records[];
};
static_assert(sizeof(struct ruleset) == 256, "this changes the table format");

static inline uint32_t layout_slot_count(const struct ruleset *set)
{
	return set->record_count * SLOTS_PER_RECORD;
}

static inline uint32_t *layout_slots(const struct ruleset *set)
{
	return (uint32_t *)(set->records + set->record_count);
}

static inline size_t layout_names_offset(size_t record_count)
{
	return sizeof(struct ruleset) +
	       record_count * (sizeof(struct record) + SLOTS_PER_RECORD * sizeof(uint32_t));
}

static inline uint64_t layout_checksum(const struct ruleset *set)
{
	return XXH3_64bits(&set->version, set->size - sizeof(set->checksum));
}

struct probe {
	uint32_t slot;
	uint32_t tag; /* in its place in a slot */
};

static inline struct probe layout_first_probe(const struct ruleset *set, enum pattern_kind kind,
                                              const char *name, size_t length)
{
	uint64_t hash = XXH3_64bits_withSeed(name, length, kind);

	return (struct probe){(uint32_t)((hash >> 32) * layout_slot_count(set) >> 32),
	                      (uint32_t)hash << SLOT_RECORD_BITS};
}

static inline void layout_next_probe(const struct ruleset *set, struct probe *probe)
{
	if (++probe->slot == layout_slot_count(set))
		probe->slot = 0;
}

#endif
