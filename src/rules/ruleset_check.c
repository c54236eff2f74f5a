/* SPDX-License-Identifier: MIT */
/*
 * The checksum catches damage. The rest makes sure that no bytes at all, even
 * with the right checksum, can lead a reader out of range or into a loop.
 */
#include "format/ruleset_hash.h"
#include "rules/ruleset.h"

static bool header_is_valid(const struct ruleset *set, size_t size)
{
	if (size < sizeof(*set) || set->version != RULESET_VERSION || set->size != size ||
	    set->compiled_count > COMPILED_RULES_MAX ||
	    ruleset_names_offset(set->compiled_count) > size ||
	    set->all_raw_rule >= set->compiled_count || set->stated_count > set->compiled_count)
		return false;
	for (size_t kind = 0; kind < KEY_KINDS; kind++)
		if (!setting_allows(SETTING_GAP, set->slowest[kind].gap_ns) ||
		    !setting_allows(SETTING_INTERVAL, set->slowest[kind].interval_ns))
			return false;
	return set->checksum == ruleset_checksum(set);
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
	return compiled->kind == PATTERN_SUFFIX || compiled->kind == PATTERN_RAW_PREFIX ||
	       (compiled->kind < PATTERN_KINDS && compiled->name_length > 0);
}

static bool compiled_is_valid(const struct ruleset *set, const struct compiled_rule *compiled)
{
	FOR_EACH_NUMBER (setting)
		if (!setting_allows(setting, compiled->numbers[setting]) ||
		    (compiled->sources[setting] != NO_RULE &&
		     compiled->sources[setting] >= set->compiled_count))
			return false;
	if (compiled->group != NO_RULE && (compiled->group >= set->compiled_count ||
	                                   set->rules[compiled->group].kind != PATTERN_GROUP))
		return false;
	return name_is_valid(set, compiled) && compiled->stated < SETTING_BIT(SETTINGS);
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
		if (!compiled_is_valid(set, &set->rules[i]))
			return false;
	return buckets_are_valid(set);
}
