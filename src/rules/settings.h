/* SPDX-License-Identifier: MIT */
/*
 * The settings that a rule can state. All that the rules know of a setting is in
 * its descriptor here: parsing, inheritance, groups, the check of a table's
 * bytes, dumps and domlock_describe() all loop over the descriptors.
 */
#ifndef DOMLOCK_SETTINGS_H
#define DOMLOCK_SETTINGS_H

#include "rules/rate.h"

#include <string.h>

/*
 * What is in force for a key. All but `group` are numbers: a uint32_t, an int64_t, or
 * a struct that starts with an int64_t, which is 0 just if all of it is.
 */
struct settings {
	int64_t gap_ns;
	int64_t interval_ns;
	uint32_t limit; /* may be LIMIT_NONE */
	int64_t gap_factor;
	int64_t max_pause_ns;
	struct rate rate;
	const char *group; /* inside the set, with a closing NUL; NULL for none */
};

/* What a rule states. */
struct setting_values {
	int64_t numbers[SETTINGS]; /* by enum setting; see setting_value() */
	struct rate rate;
	char group[DOMLOCK_LABEL_MAX + 1]; /* "" for none */
};

/* The time, recorded for a key, from which a setting that paces it counts. */
enum settings_origin {
	SINCE_NOTHING,
	SINCE_RETURN, /* when a permit came back */
	SINCE_HOLD,   /* the same, if how long it was held is recorded too */
	SINCE_GRANT,  /* the key's latest grant */
	SINCE_CHARGE, /* each charge to a quota, which keeps its own record */
};

#define SETTING_NAME_MAX 15
#define SETTING_VALUE_SIZE RATE_TEXT_SIZE
static_assert(SETTING_VALUE_SIZE > DOMLOCK_LABEL_MAX, "a group's name fits too");

typedef int setting_parser(enum setting setting, struct span text, struct setting_values *out);
typedef void setting_printer(enum setting setting, const struct setting_values *values,
                             char out[static SETTING_VALUE_SIZE]);

setting_parser setting_parse_count, setting_parse_duration, setting_parse_group, setting_parse_rate,
	setting_parse_factor;
setting_printer setting_print_count, setting_print_duration, setting_print_group,
	setting_print_rate, setting_print_factor;

struct setting_descriptor {
	const char *name; /* in lower case, of up to SETTING_NAME_MAX bytes */
	setting_parser *parse;
	setting_printer *print;
	bool is_list; /* a comma and a digit go on with its value */

	/* The rest is only for numbers, which all settings but `group` are. */
	int64_t most; /* the least is 0 */
	/* Only a limit's may differ: see settings_plain(). A scope starts with the laxest value. */
	int64_t site_default, raw_default, laxest;
	enum { HIGHER_IS_STRICTER, LOWER_IS_STRICTER, SLOWER_IS_STRICTER } stricter;
	enum settings_origin origin;
	struct {
		size_t offset, size;
	} field; /* in struct settings */
	/* The offsets in struct domlock_description of its value and its pattern, or 0. */
	struct {
		size_t value, source;
	} described;
};

#define USUAL_MAX_PAUSE (3600 * DURATION_SECOND)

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
		.laxest = LIMIT_NONE,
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
	[SETTING_RATE] = {
		.name = "rate",
		.parse = setting_parse_rate,
		.print = setting_print_rate,
		.is_list = true,
		.stricter = SLOWER_IS_STRICTER,
		.origin = SINCE_CHARGE,
		.field = SETTING_FIELD(rate),
		.described = SETTING_DESCRIBED(rate, rate_rule),
	},
	[SETTING_GAP_FACTOR] = {
		.name = "gap_factor",
		.parse = setting_parse_factor,
		.print = setting_print_factor,
		.most = INT64_C(1000) * FACTOR_ONE,
		.stricter = HIGHER_IS_STRICTER,
		.origin = SINCE_HOLD,
		.field = SETTING_FIELD(gap_factor),
		.described = SETTING_DESCRIBED(gap_factor, gap_factor_rule),
	},
	[SETTING_MAX_PAUSE] = {
		.name = "max_pause",
		.parse = setting_parse_duration,
		.print = setting_print_duration,
		.most = 366 * DURATION_DAY,
		.site_default = USUAL_MAX_PAUSE,
		.raw_default = USUAL_MAX_PAUSE,
		.laxest = USUAL_MAX_PAUSE,
		.stricter = LOWER_IS_STRICTER,
		.origin = SINCE_NOTHING,
		.field = SETTING_FIELD(max_pause_ns),
		.described = SETTING_DESCRIBED(max_pause_ns, max_pause_rule),
	},
};

/* Loops over the settings that are numbers. Unrolled, so that each descriptor is a constant. */
#define FOR_EACH_NUMBER(name) \
	_Pragma("GCC unroll 16") \
	for (int (name) = 0; (name) < SETTINGS; (name)++) \
		if ((name) == SETTING_GROUP) \
			continue; \
		else
/* clang-format on */

/* Finds a setting by its name, in any case. -EINVAL: there is none, and the cause lists them. */
int setting_find(struct span name, enum setting *out);

/* The bytes of a number's value in a rule or a compiled set. */
static inline size_t setting_size(enum setting setting)
{
	return setting == SETTING_RATE ? sizeof(struct rate) : sizeof(int64_t);
}

static inline void *setting_value(const struct setting_values *values, enum setting setting)
{
	return setting == SETTING_RATE ? (void *)&values->rate : (void *)&values->numbers[setting];
}

static inline bool setting_equals(enum setting setting, const void *value, const void *other)
{
	return memcmp(value, other, setting_size(setting)) == 0;
}

/* Whether untrusted bytes are a value that can be in force. */
bool setting_allows(enum setting setting, const void *value);
bool setting_is_stricter(enum setting setting, const void *value, const void *than);

/* Writes a value as struct domlock_description has it. */
void setting_describe(enum setting setting, const void *value, struct domlock_description *out);

static inline double factor_as_shown(int64_t factor)
{
	return (double)factor / FACTOR_ONE;
}

static inline uint32_t limit_as_shown(uint32_t limit)
{
	return limit == LIMIT_NONE ? DOMLOCK_NO_LIMIT : limit;
}

/* Of a struct, this gives the number that it starts with. */
static inline int64_t settings_get(const struct settings *settings, enum setting setting)
{
	const void *field = (const char *)settings + setting_descriptors[setting].field.offset;

	if (setting_descriptors[setting].field.size == sizeof(uint32_t))
		return *(const uint32_t *)field;
	return *(const int64_t *)field;
}

static inline void settings_set(struct settings *settings, enum setting setting, const void *value)
{
	void *field = (char *)settings + setting_descriptors[setting].field.offset;

	if (setting_descriptors[setting].field.size == sizeof(uint32_t))
		*(uint32_t *)field = (uint32_t) * (const int64_t *)value;
	else
		memcpy(field, value, setting_size(setting));
}

/* Room for any value. A number is at its start. */
union setting_room {
	int64_t number;
	struct rate rate;
};

static inline union setting_room setting_of_number(int64_t number)
{
	union setting_room value = {.rate = {.reserved = 0}};

	value.number = number;
	return value;
}

static inline void settings_set_number(struct settings *settings, enum setting setting,
                                       int64_t number)
{
	char *field = (char *)settings + setting_descriptors[setting].field.offset;

	if (setting_size(setting) == sizeof(number)) {
		settings_set(settings, setting, &number);
	} else {
		memset(field, 0, setting_size(setting));
		memcpy(field, &number, sizeof(number));
	}
}

/* A limit, with every other setting at its default, which need not be 0. */
static inline struct settings settings_plain(uint32_t limit)
{
	struct settings settings = {.limit = limit};

	FOR_EACH_NUMBER (setting)
		if (setting != SETTING_LIMIT)
			settings_set_number(&settings, setting,
			                    setting_descriptors[setting].site_default);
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

/* How far apart these keep grants, on average, however short the holds. */
static inline int64_t settings_spacing(const struct settings *settings)
{
	int64_t by_gap_ns = settings->gap_ns / (settings->limit ? settings->limit : 1);

	return by_gap_ns > settings->interval_ns ? by_gap_ns : settings->interval_ns;
}

/*
 * For how many nanoseconds a time of this origin can delay a grant: the longest
 * setting that counts from it. 0: the time need not be recorded. For SINCE_HOLD
 * it is a factor.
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
