/* SPDX-License-Identifier: MIT */
/*
 * The bytes of a compiled rule set:
 *
 *	struct ruleset | compiled rules | buckets | names
 *
 * There is a compiled rule for each pattern and each group, sorted by kind and
 * then by name. "*" and "raw:*" always have one, even if no line is about them.
 * Inheritance and groups are worked out beforehand, so the most specific rule
 * that matches a key holds all its settings.
 *
 * The buckets are a hash table of the rules that have a name: see ruleset_hash.h.
 */
#ifndef DOMLOCK_FORMAT_RULESET_H
#define DOMLOCK_FORMAT_RULESET_H

#include <assert.h>
#include <domlock.h>

enum pattern_kind {
	PATTERN_SUFFIX = 0,     /* "*.edu" has the name "edu", and "*" an empty one */
	PATTERN_SITE = 1,       /* "example.com" */
	PATTERN_RAW_PREFIX = 2, /* "raw:job-*" has the name "job-" */
	PATTERN_RAW = 3,        /* "raw:job" */
	PATTERN_GROUP = 4,      /* a group, by its name; no rule file can spell this kind */
	PATTERN_KINDS
};

#define PATTERN_SIZE (DOMLOCK_NAME_MAX + 1)

/* A dump prints a rule's settings in this order. */
enum setting {
	SETTING_LIMIT = 0,
	SETTING_GAP = 1,
	SETTING_INTERVAL = 2,
	SETTING_GROUP = 3,
	SETTINGS
};

#define SETTING_BIT(setting) (1U << (setting))

enum {
	RULESET_VERSION = 1,
	COMPILED_NUMBERS = 3, /* a compiled rule has room for the settings below this */
	BUCKETS_PER_RULE = 3,
	ALL_SITES_RULE = 0, /* the index of "*", which sorts first */
	KEY_KINDS = DOMLOCK_GROUP + 1,
};

#define NO_RULE UINT32_MAX

/* An empty bucket is 0. Any other has a tag in its top byte, and a rule's index + 1 below. */
#define BUCKET_INDEX_BITS 24
#define BUCKET_INDEX_MASK ((UINT32_C(1) << BUCKET_INDEX_BITS) - 1)
#define COMPILED_RULES_MAX BUCKET_INDEX_MASK

/* What a table sets aside: a rule takes 61 bytes and its pattern, and so does a group. */
#define RULESET_ROOM(max_rules) (4096 + (size_t)(max_rules)*96)

struct compiled_rule {
	/* Both by enum setting. A number that the rule states is the one in force. */
	int64_t numbers[COMPILED_NUMBERS];
	uint32_t
		sources[COMPILED_NUMBERS]; /* the rule that stated each, or NO_RULE for a default */
	uint32_t group;                    /* its group's rule (a group's is itself), or NO_RULE */
	uint32_t name; /* from the start of the set; the name has a closing NUL */
	uint8_t name_length;
	uint8_t kind;   /* enum pattern_kind */
	uint8_t stated; /* a SETTING_BIT for each setting that its own lines have */
	uint8_t reserved;
};
static_assert(sizeof(struct compiled_rule) == 48, "this changes the table format");
static_assert(SETTINGS == SETTING_GROUP + 1 || (SETTINGS <= (int)COMPILED_NUMBERS && SETTINGS <= 8),
              "a setting after `group` needs room in `numbers`, `sources` and `stated`");

struct ruleset {
	uint64_t checksum; /* see ruleset_checksum() */
	uint32_t version;
	uint32_t size;
	uint32_t compiled_count;
	uint32_t stated_count; /* rules that state something */
	uint32_t all_raw_rule; /* the index of "raw:*" */
	uint32_t kinds;        /* bit K: some rule of kind K has a name */
	/* Bit N: some name of this kind has N bytes. Most misses end here, with nothing hashed. */
	uint64_t lengths[PATTERN_KINDS][PATTERN_SIZE / 64];
	/* The longest of any rule, for each kind of key. Release 1.0 paces long keys by these. */
	struct {
		int64_t gap_ns, interval_ns;
	} slowest[KEY_KINDS];
	uint64_t reserved[2]; /* written as zeros, ignored when read */
	struct compiled_rule rules[];
};
static_assert(sizeof(struct ruleset) == 256, "this changes the table format");

static inline uint32_t ruleset_bucket_count(const struct ruleset *set)
{
	return set->compiled_count * BUCKETS_PER_RULE;
}

static inline uint32_t *ruleset_buckets(const struct ruleset *set)
{
	return (uint32_t *)(set->rules + set->compiled_count);
}

static inline size_t ruleset_names_offset(size_t compiled_count)
{
	return sizeof(struct ruleset) + compiled_count * (sizeof(struct compiled_rule) +
	                                                  BUCKETS_PER_RULE * sizeof(uint32_t));
}

#endif
