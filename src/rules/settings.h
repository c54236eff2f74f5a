/* SPDX-License-Identifier: MIT */
/*
 * The settings that a rule can state. All that the rules know of a setting is in
 * its descriptor here: parsing, inheritance, groups, the check of a table's
 * bytes, dumps and domlock_describe() all loop over the descriptors.
 */
#ifndef DOMLOCK_SETTINGS_H
#define DOMLOCK_SETTINGS_H

#include "format/ruleset.h"
#include "times/duration.h"

/* What is in force for a key. A number's field is an int64_t or a uint32_t. */
struct settings {
	int64_t gap_ns;
	int64_t interval_ns;
	uint32_t limit;
	const char *group; /* inside the set, with a closing NUL; NULL for none */
};

/* What a rule states. */
struct setting_values {
	int64_t numbers[SETTINGS];         /* by enum setting */
	char group[DOMLOCK_LABEL_MAX + 1]; /* "" for none */
};

/* The time, recorded in a key's entry, from which a setting that is a duration counts. */
enum settings_origin {
	SINCE_NOTHING,
	SINCE_RETURN, /* when a permit came back */
	SINCE_GRANT,  /* the key's latest grant */
};

#define SETTING_NAME_MAX 15
#define SETTING_VALUE_SIZE (DOMLOCK_LABEL_MAX + 1)

typedef int setting_parser(enum setting setting, struct span text, struct setting_values *out);
typedef void setting_printer(enum setting setting, const struct setting_values *values,
                             char out[static SETTING_VALUE_SIZE]);

setting_parser setting_parse_count, setting_parse_duration, setting_parse_group;
setting_printer setting_print_count, setting_print_duration, setting_print_group;

struct setting_descriptor {
	const char *name; /* in lower case, of up to SETTING_NAME_MAX bytes */
	setting_parser *parse;
	setting_printer *print;

	/* The rest is only for numbers, which all settings but `group` are. */
	int64_t most;                      /* the least is 0 */
	int64_t site_default, raw_default; /* only a limit's may differ: see settings_plain() */
	enum { HIGHER_IS_STRICTER, LOWER_IS_STRICTER } stricter;
	enum settings_origin origin;
	struct {
		size_t offset, size;
	} field; /* in struct settings */
	/* The offsets in struct domlock_description of its 64-bit value and its pattern, or 0. */
	struct {
		size_t value, source;
	} described;
};

/* clang-format off */
#define SETTING_FIELD(name) {offsetof(struct settings, name), sizeof((struct settings){0}.name)}
#define SETTING_DESCRIBED(value, source) \
	{offsetof(struct domlock_description, value), offsetof(struct domlock_description, source)}

/* In the header, so that the compiler can fold them into the inline functions below. */
static const struct setting_descriptor setting_descriptors[SETTINGS] = {
	[SETTING_LIMIT] = {
		.name = "limit",
		.parse = setting_parse_count,
		.print = setting_print_count,
		.most = DOMLOCK_LIMIT_MAX,
		.site_default = 2,
		.raw_default = 1,
		.stricter = LOWER_IS_STRICTER,
		.origin = SINCE_NOTHING,
		.field = SETTING_FIELD(limit),
		.described = SETTING_DESCRIBED(limit, limit_rule),
	},
	[SETTING_GAP] = {
		.name = "gap",
		.parse = setting_parse_duration,
		.print = setting_print_duration,
		.most = 366 * DURATION_DAY,
		.stricter = HIGHER_IS_STRICTER,
		.origin = SINCE_RETURN,
		.field = SETTING_FIELD(gap_ns),
		.described = SETTING_DESCRIBED(gap_ns, gap_rule),
	},
	[SETTING_INTERVAL] = {
		.name = "interval",
		.parse = setting_parse_duration,
		.print = setting_print_duration,
		.most = 366 * DURATION_DAY,
		.stricter = HIGHER_IS_STRICTER,
		.origin = SINCE_GRANT,
		.field = SETTING_FIELD(interval_ns),
		.described = SETTING_DESCRIBED(interval_ns, interval_rule),
	},
	[SETTING_GROUP] = {
		.name = "group",
		.parse = setting_parse_group,
		.print = setting_print_group,
	},
};

/* Loops over the settings that are numbers. Unrolled, so that each descriptor is a constant. */
#define FOR_EACH_NUMBER(name) \
	_Pragma("GCC unroll 16") \
	for (int (name) = 0; (name) < SETTINGS; (name) += (name) + 1 == SETTING_GROUP ? 2 : 1)
/* clang-format on */

/* Finds a setting by its name, in any case. -EINVAL: there is none, and the cause lists them. */
int setting_find(struct span name, enum setting *out);

static inline bool setting_allows(enum setting setting, int64_t number)
{
	return number >= 0 && number <= setting_descriptors[setting].most;
}

static inline bool setting_is_stricter(enum setting setting, int64_t number, int64_t than)
{
	return setting_descriptors[setting].stricter == LOWER_IS_STRICTER ? number < than
	                                                                  : number > than;
}

static inline int64_t setting_laxest(enum setting setting)
{
	return setting_descriptors[setting].stricter == LOWER_IS_STRICTER
	               ? setting_descriptors[setting].most
	               : 0;
}

static inline int64_t settings_get(const struct settings *settings, enum setting setting)
{
	const void *field = (const char *)settings + setting_descriptors[setting].field.offset;

	if (setting_descriptors[setting].field.size == sizeof(uint32_t))
		return *(const uint32_t *)field;
	return *(const int64_t *)field;
}

static inline void settings_set(struct settings *settings, enum setting setting, int64_t number)
{
	void *field = (char *)settings + setting_descriptors[setting].field.offset;

	if (setting_descriptors[setting].field.size == sizeof(uint32_t))
		*(uint32_t *)field = (uint32_t)number;
	else
		*(int64_t *)field = number;
}

/* A limit, with every other setting at its default, which need not be 0. */
static inline struct settings settings_plain(uint32_t limit)
{
	struct settings settings = {.limit = limit};

	FOR_EACH_NUMBER (setting)
		if (setting != SETTING_LIMIT)
			settings_set(&settings, setting, setting_descriptors[setting].site_default);
	return settings;
}

/* Whether nothing but a limit is in force, so that settings_plain() can stand for these. */
static inline bool settings_are_plain(const struct settings *settings)
{
	FOR_EACH_NUMBER (setting)
		if (setting != SETTING_LIMIT &&
		    settings_get(settings, setting) != setting_descriptors[setting].site_default)
			return false;
	return !settings->group;
}

/*
 * For how many nanoseconds a time of this origin can delay a grant: the longest
 * setting that counts from it. 0: the time need not be recorded.
 */
static inline int64_t settings_lookback(const struct settings *settings,
                                        enum settings_origin origin)
{
	int64_t longest_ns = 0;

	FOR_EACH_NUMBER (setting)
		if (setting_descriptors[setting].origin == origin &&
		    settings_get(settings, setting) > longest_ns)
			longest_ns = settings_get(settings, setting);
	return longest_ns;
}

#endif
