/* SPDX-License-Identifier: MIT */
/* The settings that a compiled set gives a key. */
#include "rules/lookup.h"
#include "rules/ruleset.h"

#include <string.h>

/* Returns the most specific rule for a key, and sets *group to its group's rule or NO_RULE. */
static inline const struct compiled_rule *match(const struct ruleset *set, enum domlock_kind kind,
                                                struct span key, uint32_t *group)
{
	uint32_t index;

	if (kind == DOMLOCK_SITE) {
		if ((index = lookup_exact(set, PATTERN_SITE, key)) == NO_RULE)
			index = lookup_suffix(set, key);
	} else if (kind == DOMLOCK_RAW) {
		if ((index = lookup_exact(set, PATTERN_RAW, key)) == NO_RULE)
			index = lookup_prefix(set, key);
	} else if ((index = lookup_group(set, key)) == NO_RULE) {
		*group = NO_RULE;
		return &set->rules[ALL_SITES_RULE];
	}
	*group = set->rules[index].group;
	return &set->rules[index];
}

static const char *group_name(const struct ruleset *set, uint32_t group)
{
	return group == NO_RULE ? NULL : (const char *)set + set->rules[group].name;
}

void ruleset_match(const struct ruleset *set, enum domlock_kind kind, const char *key,
                   size_t length, struct settings *out)
{
	uint32_t group;
	const struct compiled_rule *compiled = match(set, kind, span_of(key, length), &group);

	FOR_EACH_NUMBER (setting)
		settings_set(out, setting, compiled->numbers[setting]);
	out->group = group_name(set, group);
}

static void name_source(const struct ruleset *set, uint32_t source, char *out)
{
	out[0] = '\0';
	if (source != NO_RULE)
		pattern_format(compiled_pattern(set, &set->rules[source]), out);
}

static void describe_number(const struct ruleset *set, const struct compiled_rule *compiled,
                            enum setting setting, struct domlock_description *out)
{
	const struct setting_descriptor *descriptor = &setting_descriptors[setting];

	if (!descriptor->described.value)
		return;
	memcpy((char *)out + descriptor->described.value, &compiled->numbers[setting],
	       sizeof(int64_t));
	name_source(set, compiled->sources[setting], (char *)out + descriptor->described.source);
}

void ruleset_describe(const struct ruleset *set, enum domlock_kind kind, const char *key,
                      size_t length, struct domlock_description *out)
{
	uint32_t group;
	const struct compiled_rule *compiled = match(set, kind, span_of(key, length), &group);
	bool states_group =
		kind != DOMLOCK_GROUP && (compiled->stated & SETTING_BIT(SETTING_GROUP));

	FOR_EACH_NUMBER (setting)
		describe_number(set, compiled, setting, out);
	out->group[0] = '\0';
	if (group != NO_RULE)
		memcpy(out->group, group_name(set, group), set->rules[group].name_length + 1U);
	name_source(set, states_group ? (uint32_t)(compiled - set->rules) : NO_RULE,
	            out->group_rule);
}

size_t ruleset_size(const struct ruleset *set)
{
	return set->size;
}

uint32_t ruleset_count(const struct ruleset *set)
{
	return set->stated_count;
}

bool ruleset_has_groups(const struct ruleset *set)
{
	return ruleset_has_kind(set, PATTERN_GROUP);
}
