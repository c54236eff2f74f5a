/* SPDX-License-Identifier: MIT */
/* Reading a compiled set. */
#include "rules/lookup.h"

#include <string.h>

static bool has_kind(const struct ruleset *set, enum pattern_kind kind)
{
	return set->kinds >> kind & 1;
}

static bool record_is(const struct ruleset *set, uint32_t index, enum pattern_kind kind,
                      struct span name)
{
	const struct record *record = &set->records[index];

	return record->kind == kind && record->name_length == span_length(name) &&
	       memcmp((const char *)set + record->name, name.at, record->name_length) == 0;
}

static uint32_t probe_for(const struct ruleset *set, enum pattern_kind kind, struct span name)
{
	const uint32_t *slots = layout_slots(set);
	struct probe probe = layout_first_probe(set, kind, name.at, span_length(name));

	for (; slots[probe.slot]; layout_next_probe(set, &probe)) {
		uint32_t index = (slots[probe.slot] & SLOT_RECORD_MASK) - 1;

		if ((slots[probe.slot] & ~SLOT_RECORD_MASK) == probe.tag &&
		    record_is(set, index, kind, name))
			return index;
	}
	return NO_RECORD;
}

static inline uint32_t find(const struct ruleset *set, enum pattern_kind kind, struct span name)
{
	size_t length = span_length(name);

	if (length >= PATTERN_SIZE || !(set->lengths[kind][length / 64] >> length % 64 & 1))
		return NO_RECORD;
	return probe_for(set, kind, name);
}

/* The longest suffix that follows a dot in the name, else "*". */
static inline uint32_t find_suffix(const struct ruleset *set, struct span name)
{
	if (!has_kind(set, PATTERN_SUFFIX))
		return ALL_SITES;
	for (const char *dot; (dot = memchr(name.at, '.', span_length(name)));) {
		name.at = dot + 1;

		uint32_t index = find(set, PATTERN_SUFFIX, name);

		if (index != NO_RECORD)
			return index;
	}
	return ALL_SITES;
}

/* The longest prefix of the name, which may be all of it, else "raw:*". */
static uint32_t find_prefix(const struct ruleset *set, struct span name)
{
	if (!has_kind(set, PATTERN_RAW_PREFIX))
		return set->all_raw;
	if (span_length(name) > DOMLOCK_NAME_MAX)
		name.end = name.at + DOMLOCK_NAME_MAX;
	for (; !span_is_empty(name); name.end--) {
		uint32_t index = find(set, PATTERN_RAW_PREFIX, name);

		if (index != NO_RECORD)
			return index;
	}
	return set->all_raw;
}

static uint32_t find_group(const struct ruleset *set, struct span name)
{
	char lowered[DOMLOCK_LABEL_MAX];
	size_t length = span_length(name);

	if (length > sizeof(lowered))
		return NO_RECORD;
	for (size_t i = 0; i < length; i++)
		lowered[i] = ascii_lower(name.at[i]);
	return find(set, PATTERN_GROUP, span_of(lowered, length));
}

uint32_t ruleset_find(const struct ruleset *set, struct pattern pattern)
{
	return find(set, pattern.kind, pattern.name);
}

uint32_t ruleset_find_broader(const struct ruleset *set, struct pattern pattern)
{
	if (span_is_empty(pattern.name) || pattern.kind == PATTERN_GROUP)
		return NO_RECORD;
	if (pattern.kind == PATTERN_SITE || pattern.kind == PATTERN_SUFFIX)
		return find_suffix(set, pattern.name);
	pattern.name.end -= pattern.kind == PATTERN_RAW_PREFIX;
	return find_prefix(set, pattern.name);
}

/* Returns the key's most specific record, and sets *group to its group's or to NO_RECORD. */
static inline const struct record *match(const struct ruleset *set, enum domlock_kind kind,
                                         struct span key, uint32_t *group)
{
	uint32_t index;

	if (kind == DOMLOCK_GROUP) {
		*group = find_group(set, key);
		return &set->records[*group == NO_RECORD ? ALL_SITES : *group];
	}
	index = find(set, kind == DOMLOCK_RAW ? PATTERN_RAW : PATTERN_SITE, key);
	if (index == NO_RECORD)
		index = kind == DOMLOCK_RAW ? find_prefix(set, key) : find_suffix(set, key);
	*group = set->records[index].group;
	return &set->records[index];
}

static const char *group_name(const struct ruleset *set, uint32_t group)
{
	return group == NO_RECORD ? NULL : (const char *)set + set->records[group].name;
}

void ruleset_match(const struct ruleset *set, enum domlock_kind kind, const char *key,
                   size_t length, struct settings *out)
{
	uint32_t group;
	const struct record *record = match(set, kind, span_of(key, length), &group);

	*out = (struct settings){
		.gap_ns = record->numbers[SETTING_GAP],
		.interval_ns = record->numbers[SETTING_INTERVAL],
		.limit = (uint32_t)record->numbers[SETTING_LIMIT],
		.group = group_name(set, group),
	};
}

static void name_source(const struct ruleset *set, uint32_t source, char *out)
{
	out[0] = '\0';
	if (source != NO_RECORD)
		pattern_format(layout_pattern(set, &set->records[source]), out);
}

void ruleset_describe(const struct ruleset *set, enum domlock_kind kind, const char *key,
                      size_t length, struct domlock_description *out)
{
	uint32_t group;
	const struct record *record = match(set, kind, span_of(key, length), &group);
	bool states_group = kind != DOMLOCK_GROUP && (record->stated & SETTING_BIT(SETTING_GROUP));

	out->limit = (uint64_t)record->numbers[SETTING_LIMIT];
	out->gap_ns = record->numbers[SETTING_GAP];
	out->interval_ns = record->numbers[SETTING_INTERVAL];
	out->group[0] = '\0';
	if (group != NO_RECORD)
		memcpy(out->group, group_name(set, group), set->records[group].name_length + 1U);
	name_source(set, record->sources[SETTING_LIMIT], out->limit_rule);
	name_source(set, record->sources[SETTING_GAP], out->gap_rule);
	name_source(set, record->sources[SETTING_INTERVAL], out->interval_rule);
	name_source(set, states_group ? (uint32_t)(record - set->records) : NO_RECORD,
	            out->group_rule);
}

size_t ruleset_size(const struct ruleset *set)
{
	return set->size;
}

uint32_t ruleset_count(const struct ruleset *set)
{
	return set->rule_count;
}

bool ruleset_has_groups(const struct ruleset *set)
{
	return has_kind(set, PATTERN_GROUP);
}
