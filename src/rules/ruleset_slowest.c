/* SPDX-License-Identifier: MIT */
/* The pacing of a key whose end is unknown: the slowest among the rules that could match it. */
#include "rules/lookup.h"

#include <string.h>

static void slow_to(const struct record *record, struct settings *settings)
{
	if (record->numbers[SETTING_GAP] > settings->gap_ns)
		settings->gap_ns = record->numbers[SETTING_GAP];
	if (record->numbers[SETTING_INTERVAL] > settings->interval_ns)
		settings->interval_ns = record->numbers[SETTING_INTERVAL];
}

/* The index of the first record that does not sort before `pattern`. */
static uint32_t lower_bound(const struct ruleset *set, struct pattern pattern)
{
	uint32_t low = 0, high = set->record_count;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (pattern_compare(layout_pattern(set, &set->records[middle]), pattern) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Takes in the records of start's kind whose names begin with it and fit a key of `length`. */
static void slow_to_extensions(const struct ruleset *set, struct pattern start, size_t length,
                               struct settings *settings)
{
	size_t known = span_length(start.name);

	for (uint32_t i = lower_bound(set, start); i < set->record_count; i++) {
		const struct record *record = &set->records[i];

		if (record->kind != start.kind || record->name_length < known ||
		    memcmp((const char *)set + record->name, start.name.at, known) != 0)
			break;
		if (record->name_length == length ||
		    (record->kind == PATTERN_RAW_PREFIX && record->name_length < length))
			slow_to(record, settings);
	}
}

void ruleset_slowest_suffix(const struct ruleset *set, struct settings *out)
{
	*out = (struct settings){0};
	for (uint32_t i = 0; i < set->record_count && set->records[i].kind == PATTERN_SUFFIX; i++)
		slow_to(&set->records[i], out);
}

void ruleset_slowest(const struct ruleset *set, const struct settings *slowest_suffix,
                     const struct partial_key *key, struct settings *out)
{
	struct span start = span_of(key->start, key->known_length);

	*out = (struct settings){0};
	if (key->kind == DOMLOCK_SITE) {
		*out = *slowest_suffix;
		slow_to_extensions(set, (struct pattern){PATTERN_SITE, start}, key->length, out);
	} else if (key->kind == DOMLOCK_GROUP) {
		slow_to(&set->records[ALL_SITES], out); /* for a group that no rule names */
		slow_to_extensions(set, (struct pattern){PATTERN_GROUP, start}, key->length, out);
	} else {
		struct pattern exact = {PATTERN_RAW, start}, prefix = {PATTERN_RAW_PREFIX, start};

		slow_to(&set->records[ruleset_find_broader(set, exact)], out);
		slow_to_extensions(set, prefix, key->length, out);
		slow_to_extensions(set, exact, key->length, out);
	}
}
