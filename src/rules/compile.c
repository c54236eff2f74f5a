/* SPDX-License-Identifier: MIT */
/*
 * Turns a draft into a set. Once the draft is merged, both have the same rules
 * in the same order: the draft says what was stated, and the set what is in force.
 */
#include "rules/compile.h"

#include "rules/lookup.h"
#include "sys/error.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static enum domlock_kind key_kind(enum pattern_kind kind)
{
	if (kind == PATTERN_GROUP)
		return DOMLOCK_GROUP;
	return kind == PATTERN_RAW || kind == PATTERN_RAW_PREFIX ? DOMLOCK_RAW : DOMLOCK_SITE;
}

static bool is_in_group(const struct rule *rule)
{
	return rule->values.group[0] != '\0';
}

static struct pattern group_pattern(const struct rule *rule)
{
	return (struct pattern){PATTERN_GROUP,
	                        span_of(rule->values.group, strlen(rule->values.group))};
}

static int add_empty_rule(struct draft *draft, struct pattern pattern)
{
	return draft_add(draft, &(struct rule){.pattern = pattern});
}

/* "*", "raw:*" and the groups get compiled rules whether or not a line is about them. */
static int add_implied(struct draft *draft)
{
	size_t written = draft->count;
	int error = add_empty_rule(draft, (struct pattern){PATTERN_SUFFIX, span_of("", 0)});

	if (!error)
		error = add_empty_rule(draft, (struct pattern){PATTERN_RAW_PREFIX, span_of("", 0)});
	for (size_t i = 0; i < written && !error; i++)
		if (is_in_group(draft->rules[i]))
			error = add_empty_rule(draft, group_pattern(draft->rules[i]));
	return error;
}

static void add_to_buckets(struct ruleset *set, uint32_t index, struct pattern pattern)
{
	size_t length = span_length(pattern.name);
	uint32_t *buckets = ruleset_buckets(set);
	struct bucket_probe probe = ruleset_first_probe(set, pattern.kind, pattern.name.at, length);

	while (buckets[probe.bucket])
		ruleset_next_probe(set, &probe);
	buckets[probe.bucket] = probe.tag | (index + 1);
	set->lengths[pattern.kind][length / 64] |= UINT64_C(1) << length % 64;
	set->kinds |= 1U << pattern.kind;
}

/* Makes a set whose compiled rules can be found, but have no settings yet. */
static int lay_out(const struct draft *draft, struct ruleset **out)
{
	size_t name = ruleset_names_offset(draft->count);
	uint64_t size = name;

	for (size_t i = 0; i < draft->count; i++)
		size += span_length(draft->rules[i]->pattern.name) + 1;
	if (draft->count > COMPILED_RULES_MAX || size > UINT32_MAX)
		return error_set(-ENOSPC, "there are too many rules for any table");

	struct ruleset *set = *out = calloc(1, (size_t)size);

	if (!set)
		return error_plain(-ENOMEM);
	set->version = RULESET_VERSION;
	set->size = (uint32_t)size;
	set->compiled_count = (uint32_t)draft->count;

	for (uint32_t i = 0; i < set->compiled_count; i++) {
		const struct rule *rule = draft->rules[i];
		size_t length = span_length(rule->pattern.name);

		set->rules[i] = (struct compiled_rule){
			.group = rule->pattern.kind == PATTERN_GROUP ? i : NO_RULE,
			.name = (uint32_t)name,
			.name_length = (uint8_t)length,
			.kind = (uint8_t)rule->pattern.kind,
			.stated = (uint8_t)rule->stated,
		};
		memcpy((char *)set + name, rule->pattern.name.at, length);
		name += length + 1;
		set->stated_count += rule->stated != 0;
		if (length)
			add_to_buckets(set, i, rule->pattern);
		else if (rule->pattern.kind == PATTERN_RAW_PREFIX)
			set->all_raw_rule = i;
	}
	return 0;
}

/* What a number is until a rule states it. A group's only gets stricter, as rules join it. */
static int64_t first_number(enum pattern_kind kind, enum setting setting)
{
	if (kind == PATTERN_GROUP)
		return setting_laxest(setting);
	return key_kind(kind) == DOMLOCK_RAW ? setting_descriptors[setting].raw_default
	                                     : setting_descriptors[setting].site_default;
}

/* Gives a compiled rule each number from the most specific pattern that states it. */
static void inherit(const struct draft *draft, struct ruleset *set, uint32_t index)
{
	struct compiled_rule *compiled = &set->rules[index];

	FOR_EACH_NUMBER (setting) {
		compiled->numbers[setting] = first_number(compiled->kind, setting);
		compiled->sources[setting] = NO_RULE;
	}
	for (uint32_t from = index; from != NO_RULE;
	     from = lookup_broader(set, draft->rules[from]->pattern)) {
		FOR_EACH_NUMBER (setting) {
			if (compiled->sources[setting] == NO_RULE &&
			    rule_states(draft->rules[from], setting)) {
				compiled->numbers[setting] =
					draft->rules[from]->values.numbers[setting];
				compiled->sources[setting] = from;
			}
		}
	}
}

/*
 * A rule inside a group's pattern must say whether it belongs, unless it only
 * blocks. So every rule in a group names it, and one step up is far enough to look.
 */
static int check_membership(const struct draft *draft, const struct ruleset *set,
                            const struct rule *rule)
{
	char inner[PATTERN_SIZE], outer[PATTERN_SIZE];
	uint32_t broader = lookup_broader(set, rule->pattern);
	bool only_blocks = rule->stated == SETTING_BIT(SETTING_LIMIT) &&
	                   rule->values.numbers[SETTING_LIMIT] == 0;
	enum setting first = 0;

	if (!rule->stated || rule_states(rule, SETTING_GROUP) || only_blocks ||
	    broader == NO_RULE || !is_in_group(draft->rules[broader]))
		return 0;

	while (!rule_states(rule, first))
		first++;
	pattern_format(rule->pattern, inner);
	pattern_format(draft->rules[broader]->pattern, outer);
	error_record(-EINVAL,
	             "\"%.80s\" has settings of its own, but \"%.80s\" puts it in a group; add "
	             "group=none to take it out, or group=%s to set the whole group",
	             inner, outer, draft->rules[broader]->values.group);
	return draft_locate_error(draft, rule->lines[first], -EINVAL);
}

/* Whether a group's number was stated by one of its own rules, and not just inherited. */
static bool is_stated_in_group(const struct ruleset *set, const struct compiled_rule *group,
                               enum setting setting)
{
	uint32_t source = group->sources[setting];

	return source != NO_RULE && set->rules[source].group == group->group;
}

static void copy_number(struct compiled_rule *to, const struct compiled_rule *from,
                        enum setting setting)
{
	to->numbers[setting] = from->numbers[setting];
	to->sources[setting] = from->sources[setting];
}

/* A group takes each number that one of its rules states, or else the strictest they inherit. */
static int join_group(const struct draft *draft, struct ruleset *set, uint32_t index)
{
	const struct rule *rule = draft->rules[index];
	const struct compiled_rule *joining = &set->rules[index];
	struct compiled_rule *group = &set->rules[joining->group];

	FOR_EACH_NUMBER (setting) {
		if (is_stated_in_group(set, group, setting)) {
			const struct rule *other = draft->rules[group->sources[setting]];

			if (rules_conflict(other, rule, setting))
				return draft_refuse_conflict(draft, other, rule, setting);
		} else if (rule_states(rule, setting) ||
		           setting_is_stricter(setting, joining->numbers[setting],
		                               group->numbers[setting]) ||
		           (joining->numbers[setting] == group->numbers[setting] &&
		            group->sources[setting] == NO_RULE)) {
			copy_number(group, joining, setting);
		}
	}
	return 0;
}

static int resolve_groups(const struct draft *draft, struct ruleset *set)
{
	struct compiled_rule *rules = set->rules;
	int error = 0;

	for (uint32_t i = 0; i < set->compiled_count; i++)
		if (is_in_group(draft->rules[i]))
			rules[i].group = lookup_exact(set, PATTERN_GROUP,
			                              group_pattern(draft->rules[i]).name);
	for (uint32_t i = 0; i < set->compiled_count && !error; i++)
		error = is_in_group(draft->rules[i])
		                ? join_group(draft, set, i)
		                : check_membership(draft, set, draft->rules[i]);
	for (uint32_t i = 0; i < set->compiled_count; i++)
		FOR_EACH_NUMBER (setting)
			if (is_in_group(draft->rules[i]) && !rule_states(draft->rules[i], setting))
				copy_number(&rules[i], &rules[rules[i].group], setting);
	return error;
}

/* Only release 1.0 reads these, so no later setting belongs here. */
static void raise_slowest(struct ruleset *set, enum domlock_kind kind,
                          const struct compiled_rule *compiled)
{
	if (compiled->numbers[SETTING_GAP] > set->slowest[kind].gap_ns)
		set->slowest[kind].gap_ns = compiled->numbers[SETTING_GAP];
	if (compiled->numbers[SETTING_INTERVAL] > set->slowest[kind].interval_ns)
		set->slowest[kind].interval_ns = compiled->numbers[SETTING_INTERVAL];
}

int draft_compile(struct draft *draft, struct ruleset **out)
{
	struct ruleset *set;
	int error;

	if ((error = add_implied(draft)) || (error = draft_merge(draft)) ||
	    (error = lay_out(draft, &set)))
		return error;
	for (uint32_t i = 0; i < set->compiled_count; i++)
		inherit(draft, set, i);
	if ((error = resolve_groups(draft, set))) {
		free(set);
		return error;
	}

	for (uint32_t i = 0; i < set->compiled_count; i++)
		raise_slowest(set, key_kind(set->rules[i].kind), &set->rules[i]);
	raise_slowest(set, DOMLOCK_GROUP, &set->rules[ALL_SITES_RULE]); /* for an unknown group */
	set->checksum = ruleset_checksum(set);
	*out = set;
	return 0;
}
