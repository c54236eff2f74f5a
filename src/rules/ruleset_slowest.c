/* SPDX-License-Identifier: MIT */
/* The pacing of a key whose end is unknown: the slowest among the rules that could match it. */
#include "rules/column.h"
#include "rules/lookup.h"
#include "rules/ruleset.h"

#include <string.h>

static void include_pacing(const struct ruleset *set, uint32_t index, struct settings *settings)
{
	FOR_EACH_KEPT (set, setting) {
		const struct setting_descriptor *descriptor = &setting_descriptors[setting];
		const void *value = compiled_value(set, index, setting);

		if (descriptor->origin != SINCE_NOTHING &&
		    setting_is_stricter(setting, value,
		                        (char *)settings + descriptor->field.offset))
			settings_set(settings, setting, value);
	}
}

/* The index of the first compiled rule that does not sort before `pattern`. */
static uint32_t lower_bound(const struct ruleset *set, struct pattern pattern)
{
	uint32_t low = 0, high = set->compiled_count;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (pattern_compare(compiled_pattern(set, &set->rules[middle]), pattern) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Slows to each rule of start's kind that begins with it and could match a key of `length`. */
static void include_longer_names(const struct ruleset *set, struct pattern start, size_t length,
                                 struct settings *settings)
{
	size_t known = span_length(start.name);

	for (uint32_t i = lower_bound(set, start); i < set->compiled_count; i++) {
		const struct compiled_rule *compiled = &set->rules[i];

		if (compiled->kind != start.kind || compiled->name_length < known ||
		    memcmp((const char *)set + compiled->name, start.name.at, known) != 0)
			break;
		if (compiled->name_length == length ||
		    (compiled->kind == PATTERN_RAW_PREFIX && compiled->name_length < length))
			include_pacing(set, i, settings);
	}
}

static void include_kind(const struct ruleset *set, enum pattern_kind kind, struct settings *out)
{
	*out = settings_plain(0);
	for (uint32_t i = lower_bound(set, (struct pattern){kind, span_of("", 0)});
	     i < set->compiled_count && set->rules[i].kind == kind; i++)
		include_pacing(set, i, out);
}

void ruleset_slowest_suffixes(const struct ruleset *set, struct slowest_suffixes *out)
{
	include_kind(set, PATTERN_SUFFIX, &out->of_sites);
	include_kind(set, PATTERN_HOST_SUFFIX, &out->of_hosts);
}

/* An address or the total is never long enough to be known only in part. */
void ruleset_slowest(const struct ruleset *set, const struct slowest_suffixes *suffixes,
                     const struct partial_key *key, struct settings *out)
{
	struct span start = span_of(key->start, key->known_length);

	*out = settings_plain(0);
	if (key->kind == DOMLOCK_SITE) {
		*out = suffixes->of_sites;
		include_longer_names(set, (struct pattern){PATTERN_SITE, start}, key->length, out);
	} else if (key->kind == DOMLOCK_HOST) {
		*out = suffixes->of_hosts;
		include_longer_names(set, (struct pattern){PATTERN_HOST, start}, key->length, out);
	} else if (key->kind == DOMLOCK_GROUP) {
		include_pacing(set, ALL_SITES_RULE, out); /* for a group that no rule names */
		include_longer_names(set, (struct pattern){PATTERN_GROUP, start}, key->length, out);
	} else {
		struct pattern exact = {PATTERN_RAW, start}, prefix = {PATTERN_RAW_PREFIX, start};

		include_pacing(set, lookup_broader(set, exact), out);
		include_longer_names(set, prefix, key->length, out);
		include_longer_names(set, exact, key->length, out);
	}
}
