/* SPDX-License-Identifier: MIT */
/*
 * The bytes of a compiled rule set:
 *
 *	struct ruleset | compiled rules | buckets | names | extension | columns
 *
 * There is a compiled rule for each pattern and each group, sorted by kind and
 * then by name. "*" and "raw:*" always have one, even if no line is about them.
 * Inheritance and groups are worked out beforehand, so the most specific rule
 * that matches a key holds all its settings.
 *
 * The buckets are a hash table of the rules that have a name: see ruleset_hash.h.
 *
 * A set that release 1.0 could have made has version 1, and ends with its names. Any
 * other has version 2. A setting after `group` has a column there if any rule states
 * it: a cell for each compiled rule, then the default, then each value that is stated.
 * So a new setting needs only a number, and takes no room in a set that does not use it.
 */
#ifndef DOMLOCK_FORMAT_RULESET_H
#define DOMLOCK_FORMAT_RULESET_H

#include <assert.h>
#include <domlock.h>
#include <stdbool.h>

enum pattern_kind {
	PATTERN_SUFFIX = 0,     /* "*.edu" has the name "edu", and "*" an empty one */
	PATTERN_SITE = 1,       /* "example.com" */
	PATTERN_RAW_PREFIX = 2, /* "raw:job-*" has the name "job-" */
	PATTERN_RAW = 3,        /* "raw:job" */
	PATTERN_GROUP = 4,      /* a group, by its name; no rule file can spell this kind */

	/* The scopes. */
	PATTERN_HOST_SUFFIX = 5, /* "host:*.edu" has the name "edu", and "host:*" an empty one */
	PATTERN_HOST = 6,        /* "host:api.example.com" */
	PATTERN_RANGE = 7, /* "4" or "6", then each leading bit as a digit; "ip:*" has no name */
	PATTERN_TOTAL = 8, /* "total:*", with no name */
	PATTERN_KINDS,
	FIRST_SCOPE_PATTERN = PATTERN_HOST_SUFFIX,
	PATTERN_KINDS_ROOM = 16,
};

#define PATTERN_SIZE (DOMLOCK_NAME_MAX + 1)

/* A dump prints a rule's settings in this order. */
enum setting {
	SETTING_LIMIT = 0,
	SETTING_GAP = 1,
	SETTING_INTERVAL = 2,
	SETTING_GROUP = 3,
	SETTING_RATE = 4,
	SETTING_GAP_FACTOR = 5, /* FACTOR_ONE is 1 */
	SETTING_MAX_PAUSE = 6,
	SETTINGS,
	SETTINGS_ROOM = 32,
};

enum { FACTOR_ONE = 1000 };

#define SETTING_BIT(setting) (1U << (setting))

enum {
	RULESET_FIRST = 1,
	RULESET_EXTENDED = 2,
	COMPILED_NUMBERS = 3, /* a compiled rule has room for the settings below this */
	BUCKETS_PER_RULE = 3,
	ALL_SITES_RULE = 0,                 /* the index of "*", which sorts first */
	LIMIT_NONE = DOMLOCK_LIMIT_MAX + 1, /* a scope's, until a rule states one */
};

#define NO_RULE UINT32_MAX

/* An empty bucket is 0. Any other has a tag in its top byte, and a rule's index + 1 below. */
#define BUCKET_INDEX_BITS 24
#define BUCKET_INDEX_MASK ((UINT32_C(1) << BUCKET_INDEX_BITS) - 1)
#define COMPILED_RULES_MAX BUCKET_INDEX_MASK

/* What a table sets aside. A rule or a group takes 61 bytes, its pattern, and its columns. */
enum { RULESET_ROOM_FIXED = 4096, RULE_ROOM_FIRST = 96, RULE_ROOM_EXTENDED = 112 };

/* The windows of a quota, shortest first. Those not in use are zero. */
struct rate {
	int64_t spans_ns[DOMLOCK_WINDOWS_MAX];
	uint32_t counts[DOMLOCK_WINDOWS_MAX];
	uint32_t reserved;
};
static_assert(sizeof(struct rate) == 40, "this changes the table format");

struct compiled_rule {
	/* Both by enum setting. A number that the rule states is the one in force. */
	int64_t numbers[COMPILED_NUMBERS];
	uint32_t
		sources[COMPILED_NUMBERS]; /* the rule that stated each, or NO_RULE for a default */
	uint32_t group;                    /* its group's rule (a group's is itself), or NO_RULE */
	uint32_t name; /* from the start of the set; the name has a closing NUL */
	uint8_t name_length;
	uint8_t kind;   /* enum pattern_kind */
	uint8_t stated; /* a SETTING_BIT for each that its own lines have, up to `group` */
	uint8_t reserved;
};
static_assert(sizeof(struct compiled_rule) == 48, "this changes the table format");

struct ruleset {
	uint64_t checksum; /* see ruleset_checksum() */
	uint32_t version;
	uint32_t size;
	uint32_t compiled_count;
	uint32_t stated_count; /* rules that state something */
	uint32_t all_raw_rule; /* the index of "raw:*" */
	uint32_t kinds;        /* bit K: some rule of kind K has a name, or is a scope's */
	/* Bit N: some name of this kind has N bytes. Most misses end here, with nothing hashed. */
	uint64_t lengths[FIRST_SCOPE_PATTERN][PATTERN_SIZE / 64];
	/* The longest of any rule, for each kind of key. Release 1.0 paces long keys by these. */
	struct {
		int64_t gap_ns, interval_ns;
	} slowest[DOMLOCK_GROUP + 1];
	uint32_t extension;   /* from the start of the set, in version 2 */
	uint32_t reserved[3]; /* written as zeros, ignored when read */
	struct compiled_rule rules[];
};
static_assert(sizeof(struct ruleset) == 256, "this changes the table format");

struct ruleset_extension {
	/* These two go by kind, from FIRST_SCOPE_PATTERN. */
	uint64_t lengths[PATTERN_KINDS_ROOM - FIRST_SCOPE_PATTERN][PATTERN_SIZE / 64];
	uint32_t all_rules[PATTERN_KINDS_ROOM - FIRST_SCOPE_PATTERN]; /* the nameless one, or 0 */
	uint32_t reserved;
	uint32_t columns[SETTINGS_ROOM]; /* by enum setting, from the start of the set; or 0 */
};
static_assert(sizeof(struct ruleset_extension) == 528, "this changes the table format");

struct column_cell {
	uint32_t source; /* the rule that stated the value in force, or NO_RULE for the default */
	uint32_t own;    /* from the start of the set: what this rule states, or else the default */
};
static_assert(sizeof(struct column_cell) == 8, "this changes the table format");

/* The extension and each column start at a multiple of this. */
enum { RULESET_ALIGNMENT = 8 };

static inline struct ruleset_extension *ruleset_extension(const struct ruleset *set)
{
	return (void *)((char *)set + set->extension);
}

static inline bool ruleset_has_kind(const struct ruleset *set, enum pattern_kind kind)
{
	return set->kinds >> kind & 1;
}

/* Only for a kind that the set has, or that version 1 has. */
static inline uint64_t *ruleset_lengths(const struct ruleset *set, enum pattern_kind kind)
{
	return kind < FIRST_SCOPE_PATTERN
	               ? (uint64_t *)set->lengths[kind]
	               : ruleset_extension(set)->lengths[kind - FIRST_SCOPE_PATTERN];
}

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
