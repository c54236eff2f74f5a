/* SPDX-License-Identifier: MIT */
/* The settings that a compiled set gives a key. */
#include "rules/column.h"
#include "rules/lookup.h"
#include "rules/range.h"
#include "rules/ruleset.h"

#include <string.h>

static inline uint32_t match_host(const struct ruleset *set, struct span key)
{
	uint32_t index = lookup_in_scope(set, PATTERN_HOST, key);

	return index == NO_RULE ? lookup_host_suffix(set, key) : index;
}

static uint32_t match_address(const struct ruleset *set, struct span key)
{
	char storage[RANGE_NAME_MAX];
	struct address address;

	if (!ruleset_has_kind(set, PATTERN_RANGE))
		return NO_RULE;

	const uint64_t *lengths = ruleset_lengths(set, PATTERN_RANGE);
	bool has_ranges = lengths[0] || lengths[1] || lengths[2];

	return has_ranges && address_parse(key, &address)
	               ? lookup_range(set, range_of_address(&address, storage))
	               : lookup_or_all(set, PATTERN_RANGE, NO_RULE);
}

LOOKUP_OUT_OF_LINE static uint32_t match_scope(const struct ruleset *set, enum domlock_kind kind,
                                               struct span key)
{
	if (kind == DOMLOCK_ADDRESS)
		return match_address(set, key);
	return kind == DOMLOCK_HOST ? match_host(set, key)
	                            : lookup_or_all(set, PATTERN_TOTAL, NO_RULE);
}

/* The most specific rule for a key. Only a scope's key or a group can have none. */
static inline uint32_t match(const struct ruleset *set, enum domlock_kind kind, struct span key)
{
	uint32_t index;

	if (kind == DOMLOCK_SITE)
		return (index = lookup_exact(set, PATTERN_SITE, key)) == NO_RULE
		               ? lookup_suffix(set, key)
		               : index;
	if (kind == DOMLOCK_RAW)
		return (index = lookup_exact(set, PATTERN_RAW, key)) == NO_RULE
		               ? lookup_prefix(set, key)
		               : index;
	return kind == DOMLOCK_GROUP ? lookup_group(set, key) : match_scope(set, kind, key);
}

static const char *group_name(const struct ruleset *set, uint32_t index)
{
	uint32_t group = set->rules[index].group;

	return group == NO_RULE ? NULL : (const char *)set + set->rules[group].name;
}

static inline void read_numbers(const struct ruleset *set, uint32_t index, struct settings *out)
{
	FOR_EACH_NUMBER (setting) {
		if (ruleset_keeps(set, setting))
			settings_set(out, setting, compiled_value(set, index, setting));
		else
			settings_set_number(out, setting,
			                    setting_descriptors[setting].site_default);
	}
}

LOOKUP_OUT_OF_LINE static void match_nothing(const struct ruleset *set, enum domlock_kind kind,
                                             struct settings *out)
{
	*out = settings_plain(LIMIT_NONE);
	if (kind == DOMLOCK_GROUP)
		read_numbers(set, ALL_SITES_RULE, out);
}

bool ruleset_match(const struct ruleset *set, enum domlock_kind kind, const char *key,
                   size_t length, struct settings *out)
{
	uint32_t index = match(set, kind, span_of(key, length));

	if (index == NO_RULE) {
		match_nothing(set, kind, out);
		return kind == DOMLOCK_GROUP;
	}
	read_numbers(set, index, out);
	out->group = group_name(set, index);
	return true;
}

bool ruleset_covers_host(const struct ruleset *set, const char *host, size_t length)
{
	return match_host(set, span_of(host, length)) != NO_RULE;
}

static void name_source(const struct ruleset *set, uint32_t source, char *out)
{
	if (source != NO_RULE)
		pattern_format(compiled_pattern(set, &set->rules[source]), out);
}

static void describe_numbers(const struct ruleset *set, uint32_t index,
                             struct domlock_description *out)
{
	FOR_EACH_KEPT (set, setting) {
		setting_describe(setting, compiled_value(set, index, setting), out);
		name_source(set, *compiled_source(set, index, setting),
		            (char *)out + setting_descriptors[setting].described.source);
	}
}

void ruleset_describe(const struct ruleset *set, enum domlock_kind kind, const char *key,
                      size_t length, struct domlock_description *out)
{
	uint32_t index = match(set, kind, span_of(key, length));

	*out = (struct domlock_description){
		.limit = DOMLOCK_NO_LIMIT, .kind = kind, .max_pause_ns = USUAL_MAX_PAUSE};
	if (index == NO_RULE) {
		if (kind == DOMLOCK_GROUP)
			describe_numbers(set, ALL_SITES_RULE, out);
		return;
	}
	describe_numbers(set, index, out);
	if (group_name(set, index))
		memcpy(out->group, group_name(set, index),
		       set->rules[set->rules[index].group].name_length);
	if (set->rules[index].stated & SETTING_BIT(SETTING_GROUP))
		name_source(set, index, out->group_rule);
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
