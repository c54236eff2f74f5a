/* SPDX-License-Identifier: MIT */
/*
 * Turns a draft into a set. Once the draft is merged, both have the same rules
 * in the same order: the draft says what was stated, and the set what is in force.
 */
#include "rules/compile.h"

#include "rules/column.h"
#include "rules/layout.h"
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

/* What a number is until a rule states it. A group's only gets stricter, as rules join it. */
static int64_t first_number(enum pattern_kind kind, enum setting setting)
{
	if (kind == PATTERN_GROUP || kind >= FIRST_SCOPE_PATTERN)
		return setting_descriptors[setting].laxest;
	return key_kind(kind) == DOMLOCK_RAW ? setting_descriptors[setting].raw_default
	                                     : setting_descriptors[setting].site_default;
}

static void put_number(struct ruleset *set, uint32_t index, enum setting setting, const void *value,
                       uint32_t source)
{
	/* In a column, the value follows from its source. */
	if (setting < (int)COMPILED_NUMBERS)
		set->rules[index].numbers[setting] = *(const int64_t *)value;
	*compiled_source(set, index, setting) = source;
}

/* Gives a compiled rule each number from the most specific pattern that states it. */
static void inherit(const struct draft *draft, struct ruleset *set, uint32_t index)
{
	FOR_EACH_KEPT (set, setting) {
		const union setting_room first =
			setting_of_number(first_number(set->rules[index].kind, setting));

		put_number(set, index, setting, &first, NO_RULE);
	}
	for (uint32_t from = index; from != NO_RULE;
	     from = lookup_broader(set, draft->rules[from]->pattern)) {
		const struct rule *rule = draft->rules[from];

		FOR_EACH_KEPT (set, setting)
			if (*compiled_source(set, index, setting) == NO_RULE &&
			    rule_states(rule, setting))
				put_number(set, index, setting,
				           setting_value(&rule->values, setting), from);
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
static bool is_stated_in_group(const struct ruleset *set, uint32_t group, enum setting setting)
{
	uint32_t source = *compiled_source(set, group, setting);

	return source != NO_RULE && set->rules[source].group == group;
}

static void copy_number(struct ruleset *set, uint32_t to, uint32_t from, enum setting setting)
{
	put_number(set, to, setting, compiled_value(set, from, setting),
	           *compiled_source(set, from, setting));
}

/* A group takes each number that one of its rules states, or else the strictest they inherit. */
static int join_group(const struct draft *draft, struct ruleset *set, uint32_t index)
{
	const struct rule *rule = draft->rules[index];
	uint32_t group = set->rules[index].group;

	FOR_EACH_KEPT (set, setting) {
		const void *joining = compiled_value(set, index, setting);
		const void *so_far = compiled_value(set, group, setting);
		uint32_t source = *compiled_source(set, group, setting);

		if (is_stated_in_group(set, group, setting)) {
			if (rules_conflict(draft->rules[source], rule, setting))
				return draft_refuse_conflict(draft, draft->rules[source], rule,
				                             setting);
		} else if (rule_states(rule, setting) ||
		           setting_is_stricter(setting, joining, so_far) ||
		           (setting_equals(setting, joining, so_far) && source == NO_RULE)) {
			copy_number(set, group, index, setting);
		}
	}
	return 0;
}

/* Of two rates, neither need be the stricter in every window. */
static int check_inherited_rate(const struct draft *draft, const struct ruleset *set,
                                uint32_t index)
{
	const struct rule *rule = draft->rules[index];
	uint32_t group = set->rules[index].group;
	const struct rate *own = compiled_value(set, index, SETTING_RATE);

	if (!rate_windows(own) || is_stated_in_group(set, group, SETTING_RATE) ||
	    setting_equals(SETTING_RATE, own, compiled_value(set, group, SETTING_RATE)))
		return 0;
	error_record(-EINVAL, "the rules of the group %s inherit different rates; state one for it",
	             rule->values.group);
	return draft_locate_error(draft, rule->lines[SETTING_GROUP], -EINVAL);
}

static int resolve_groups(const struct draft *draft, struct ruleset *set)
{
	struct compiled_rule *rules = set->rules;
	int error = 0;

	for (uint32_t i = 0; i < set->compiled_count; i++) {
		if (!is_in_group(draft->rules[i]))
			continue;
		rules[i].group =
			lookup_exact(set, PATTERN_GROUP, group_pattern(draft->rules[i]).name);
		/* The group's own first value is only the default, which its rules may all exceed.
		 */
		if (ruleset_keeps(set, SETTING_MAX_PAUSE))
			copy_number(set, rules[i].group, i, SETTING_MAX_PAUSE);
	}
	for (uint32_t i = 0; i < set->compiled_count && !error; i++)
		error = is_in_group(draft->rules[i])
		                ? join_group(draft, set, i)
		                : check_membership(draft, set, draft->rules[i]);
	for (uint32_t i = 0; i < set->compiled_count && !error; i++) {
		if (!is_in_group(draft->rules[i]))
			continue;
		if (ruleset_keeps(set, SETTING_RATE))
			error = check_inherited_rate(draft, set, i);
		FOR_EACH_KEPT (set, setting)
			if (!rule_states(draft->rules[i], setting))
				copy_number(set, i, rules[i].group, setting);
	}
	return error;
}

/* Among permits without number, one that rests would hold up nobody. */
static int check_rests(const struct draft *draft, const struct ruleset *set, enum setting setting)
{
	char pattern[PATTERN_SIZE];

	for (uint32_t i = 0; ruleset_keeps(set, setting) && i < set->compiled_count; i++) {
		if (set->rules[i].numbers[SETTING_LIMIT] != LIMIT_NONE ||
		    !*(const int64_t *)compiled_value(set, i, setting))
			continue;

		const struct rule *rule = draft->rules[*compiled_source(set, i, setting)];

		pattern_format(rule->pattern, pattern);
		error_record(-EINVAL,
		             "\"%.80s\" has a %s but no limit, so it would never wait; add a "
		             "limit, or write interval",
		             pattern, setting_descriptors[setting].name);
		return draft_locate_error(draft, rule->lines[setting], -EINVAL);
	}
	return 0;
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
	    (error = draft_lay_out(draft, &set)))
		return error;
	for (uint32_t i = 0; i < set->compiled_count; i++)
		inherit(draft, set, i);
	if ((error = resolve_groups(draft, set)) ||
	    (error = check_rests(draft, set, SETTING_GAP)) ||
	    (error = check_rests(draft, set, SETTING_GAP_FACTOR))) {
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
