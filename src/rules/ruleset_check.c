/* SPDX-License-Identifier: MIT */
/*
 * The checksum catches damage. The rest makes sure that no bytes at all, even
 * with the right checksum, can lead a reader out of range or into a loop.
 */
#include "format/ruleset_hash.h"
#include "rules/column.h"
#include "rules/ruleset.h"

static bool lies_within(const struct ruleset *set, uint32_t offset, uint64_t size)
{
	return offset % RULESET_ALIGNMENT == 0 &&
	       offset >= ruleset_names_offset(set->compiled_count) && offset + size <= set->size;
}

static bool column_is_valid(const struct ruleset *set, enum setting setting)
{
	if (!lies_within(set, ruleset_extension(set)->columns[setting],
	                 (uint64_t)set->compiled_count * sizeof(struct column_cell)))
		return false;
	for (uint32_t i = 0; i < set->compiled_count; i++)
		if (!lies_within(set, column_of(set, setting)[i].own, setting_size(setting)))
			return false;
	return true;
}

/* A column for a setting that this release does not know would be silently ignored. */
static bool extension_is_valid(const struct ruleset *set)
{
	if (set->version == RULESET_FIRST)
		return !ruleset_has_scopes(set);
	if (set->version != RULESET_EXTENDED ||
	    !lies_within(set, set->extension, sizeof(struct ruleset_extension)))
		return false;
	for (int kind = FIRST_SCOPE_PATTERN; kind < PATTERN_KINDS; kind++)
		if (ruleset_extension(set)->all_rules[kind - FIRST_SCOPE_PATTERN] >=
		    set->compiled_count)
			return false;
	for (int setting = 0; setting < SETTINGS_ROOM; setting++)
		if (ruleset_extension(set)->columns[setting] &&
		    (setting <= SETTING_GROUP || setting >= SETTINGS ||
		     !column_is_valid(set, setting)))
			return false;
	return true;
}

static bool header_is_valid(const struct ruleset *set, size_t size)
{
	if (size < sizeof(*set) || set->size != size || set->compiled_count > COMPILED_RULES_MAX ||
	    ruleset_names_offset(set->compiled_count) > size ||
	    set->all_raw_rule >= set->compiled_count || set->stated_count > set->compiled_count)
		return false;
	for (size_t kind = 0; kind <= DOMLOCK_GROUP; kind++)
		if (!setting_allows(SETTING_GAP, &set->slowest[kind].gap_ns) ||
		    !setting_allows(SETTING_INTERVAL, &set->slowest[kind].interval_ns))
			return false;
	return extension_is_valid(set) && set->checksum == ruleset_checksum(set);
}

static bool name_is_valid(const struct ruleset *set, const struct compiled_rule *compiled)
{
	uint64_t end = (uint64_t)compiled->name + compiled->name_length;

	if (compiled->name < ruleset_names_offset(set->compiled_count) || end >= set->size ||
	    ((const char *)set)[end] != '\0')
		return false;
	if (compiled->kind == PATTERN_GROUP)
		return compiled->name_length > 0 && compiled->name_length <= DOMLOCK_LABEL_MAX &&
		       !compiled->stated;
	if (compiled->kind == PATTERN_SITE || compiled->kind == PATTERN_RAW ||
	    compiled->kind == PATTERN_HOST)
		return compiled->name_length > 0;
	return compiled->kind < PATTERN_KINDS;
}

static bool compiled_is_valid(const struct ruleset *set, uint32_t index)
{
	const struct compiled_rule *compiled = &set->rules[index];

	FOR_EACH_KEPT (set, setting) {
		uint32_t source = *compiled_source(set, index, setting);

		if ((source != NO_RULE && source >= set->compiled_count) ||
		    !setting_allows(setting, compiled_value(set, index, setting)))
			return false;
	}
	/* Only a scope, or a group of them, can be without a limit. */
	if (compiled->kind < PATTERN_GROUP && compiled->numbers[SETTING_LIMIT] == LIMIT_NONE)
		return false;
	if (compiled->group != NO_RULE && (compiled->group >= set->compiled_count ||
	                                   set->rules[compiled->group].kind != PATTERN_GROUP))
		return false;
	return name_is_valid(set, compiled) && compiled->stated < SETTING_BIT(SETTING_GROUP + 1);
}

static bool buckets_are_valid(const struct ruleset *set)
{
	const uint32_t *buckets = ruleset_buckets(set);
	uint32_t used = 0;
	bool in_range = true;

	/* With no branch, since which buckets are in use cannot be predicted. */
	for (uint32_t i = 0; i < ruleset_bucket_count(set); i++) {
		used += buckets[i] != 0;
		in_range &= (buckets[i] == 0) |
		            ((buckets[i] & BUCKET_INDEX_MASK) - 1 < set->compiled_count);
	}
	return in_range && used <= set->compiled_count; /* so every probe meets an empty bucket */
}

bool ruleset_is_valid(const void *bytes, size_t size)
{
	const struct ruleset *set = bytes;

	if (!header_is_valid(set, size))
		return false;
	for (uint32_t i = 0; i < set->compiled_count; i++)
		if (!compiled_is_valid(set, i))
			return false;
	return buckets_are_valid(set);
}
