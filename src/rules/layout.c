/* SPDX-License-Identifier: MIT */
#include "rules/layout.h"

#include "rules/column.h"
#include "rules/lookup.h"
#include "sys/error.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct layout {
	uint64_t size;
	uint64_t extension; /* or 0 */
	uint64_t columns[SETTINGS];
};

/* Adds a part at the end, and returns its offset. */
static uint64_t append(struct layout *layout, uint64_t size)
{
	uint64_t offset = (layout->size + RULESET_ALIGNMENT - 1) & -(uint64_t)RULESET_ALIGNMENT;

	layout->size = offset + size;
	return offset;
}

static uint64_t column_size(const struct draft *draft, enum setting setting)
{
	uint64_t values = 1;

	for (size_t i = 0; i < draft->count; i++)
		values += rule_states(draft->rules[i], setting);
	return draft->count * sizeof(struct column_cell) + values * setting_size(setting);
}

static struct layout plan(const struct draft *draft)
{
	struct layout layout = {.size = ruleset_names_offset(draft->count)};
	bool has_scopes = false;
	unsigned stated = 0;

	for (size_t i = 0; i < draft->count; i++) {
		layout.size += span_length(draft->rules[i]->pattern.name) + 1;
		has_scopes |= draft->rules[i]->pattern.kind >= FIRST_SCOPE_PATTERN;
		stated |= draft->rules[i]->stated;
	}
	if (has_scopes || stated >= SETTING_BIT(SETTING_GROUP + 1))
		layout.extension = append(&layout, sizeof(struct ruleset_extension));
	for (enum setting setting = SETTING_GROUP + 1; setting < SETTINGS; setting++)
		if (stated & SETTING_BIT(setting))
			layout.columns[setting] = append(&layout, column_size(draft, setting));
	return layout;
}

static void add_to_buckets(struct ruleset *set, uint32_t index, struct pattern pattern)
{
	size_t length = span_length(pattern.name);
	uint32_t *buckets = ruleset_buckets(set);
	struct bucket_probe probe = ruleset_first_probe(set, pattern.kind, pattern.name.at, length);

	while (buckets[probe.bucket])
		ruleset_next_probe(set, &probe);
	buckets[probe.bucket] = probe.tag | (index + 1);
	ruleset_lengths(set, pattern.kind)[length / 64] |= UINT64_C(1) << length % 64;
	set->kinds |= 1U << pattern.kind;
}

static void add_nameless(struct ruleset *set, uint32_t index, enum pattern_kind kind)
{
	if (kind == PATTERN_RAW_PREFIX)
		set->all_raw_rule = index;
	if (kind >= FIRST_SCOPE_PATTERN) {
		ruleset_extension(set)->all_rules[kind - FIRST_SCOPE_PATTERN] = index;
		set->kinds |= 1U << kind;
	}
}

static void add_rules(const struct draft *draft, struct ruleset *set)
{
	size_t name = ruleset_names_offset(draft->count);

	for (uint32_t i = 0; i < set->compiled_count; i++) {
		const struct rule *rule = draft->rules[i];
		size_t length = span_length(rule->pattern.name);

		set->rules[i] = (struct compiled_rule){
			.group = rule->pattern.kind == PATTERN_GROUP ? i : NO_RULE,
			.name = (uint32_t)name,
			.name_length = (uint8_t)length,
			.kind = (uint8_t)rule->pattern.kind,
			.stated = (uint8_t)(rule->stated % SETTING_BIT(SETTING_GROUP + 1)),
		};
		memcpy((char *)set + name, rule->pattern.name.at, length);
		name += length + 1;
		set->stated_count += rule->stated != 0;
		if (length)
			add_to_buckets(set, i, rule->pattern);
		else
			add_nameless(set, i, rule->pattern.kind);
	}
}

static void add_column(const struct draft *draft, struct ruleset *set, enum setting setting)
{
	const union setting_room usual =
		setting_of_number(setting_descriptors[setting].site_default);
	struct column_cell *cells = column_of(set, setting);
	char *first = (char *)(cells + draft->count), *last = first;
	size_t size = setting_size(setting);

	memcpy(first, &usual, size);
	for (size_t i = 0; i < draft->count; i++) {
		const struct rule *rule = draft->rules[i];
		bool states = rule_states(rule, setting);

		if (states) {
			last += size;
			memcpy(last, setting_value(&rule->values, setting), size);
		}
		cells[i].own = (uint32_t)((states ? last : first) - (char *)set);
	}
}

int draft_lay_out(const struct draft *draft, struct ruleset **out)
{
	struct layout layout = plan(draft);

	if (draft->count > COMPILED_RULES_MAX || layout.size > UINT32_MAX)
		return error_set(-ENOSPC, "there are too many rules for any table");

	struct ruleset *set = *out = calloc(1, (size_t)layout.size);

	if (!set)
		return error_plain(-ENOMEM);
	set->version = layout.extension ? RULESET_EXTENDED : RULESET_FIRST;
	set->size = (uint32_t)layout.size;
	set->compiled_count = (uint32_t)draft->count;
	set->extension = (uint32_t)layout.extension;
	for (enum setting setting = 0; setting < SETTINGS; setting++) {
		if (!layout.columns[setting])
			continue;
		ruleset_extension(set)->columns[setting] = (uint32_t)layout.columns[setting];
		add_column(draft, set, setting);
	}
	add_rules(draft, set);
	return 0;
}
