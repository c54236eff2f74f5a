/* SPDX-License-Identifier: MIT */
/* Where a compiled set keeps each number: in the compiled rule, or else in a column. */
#ifndef DOMLOCK_COLUMN_H
#define DOMLOCK_COLUMN_H

#include "rules/settings.h"

/* Whether the set has room for the setting. If not, every rule has the default. */
static inline bool ruleset_keeps(const struct ruleset *set, enum setting setting)
{
	return setting < (int)COMPILED_NUMBERS ||
	       (set->version != RULESET_FIRST && ruleset_extension(set)->columns[setting]);
}

static inline struct column_cell *column_of(const struct ruleset *set, enum setting setting)
{
	return (void *)((char *)set + ruleset_extension(set)->columns[setting]);
}

/*
 * These two are for a setting that the set keeps. The source is the rule that stated
 * the value, or NO_RULE for a default.
 */
static inline uint32_t *compiled_source(const struct ruleset *set, uint32_t index,
                                        enum setting setting)
{
	if (setting < (int)COMPILED_NUMBERS)
		return (uint32_t *)&set->rules[index].sources[setting];
	return &column_of(set, setting)[index].source;
}

static inline const void *compiled_value(const struct ruleset *set, uint32_t index,
                                         enum setting setting)
{
	if (setting < (int)COMPILED_NUMBERS)
		return &set->rules[index].numbers[setting];

	const struct column_cell *cells = column_of(set, setting);

	return (const char *)set +
	       cells[cells[index].source == NO_RULE ? index : cells[index].source].own;
}

/* clang-format off */
#define FOR_EACH_KEPT(set, name) \
	for (int (name) = 0; (name) < SETTINGS; (name)++) \
		if ((name) == SETTING_GROUP || !ruleset_keeps(set, name)) \
			continue; \
		else
/* clang-format on */

#endif
