/* SPDX-License-Identifier: MIT */
/*
 * The checksum catches damage. The rest makes sure that no bytes at all, even
 * with the right checksum, can lead a reader out of range or into a loop.
 */
#include "rules/lookup.h"

static bool is_pacing(int64_t ns)
{
	return ns >= 0 && ns <= PACING_MAX_NS;
}

static bool header_is_valid(const struct ruleset *set, size_t size)
{
	if (size < sizeof(*set) || set->version != RULESET_VERSION || set->size != size ||
	    set->record_count > COMPILED_RULES_MAX ||
	    layout_names_offset(set->record_count) > size || set->all_raw >= set->record_count ||
	    set->rule_count > set->record_count)
		return false;
	for (size_t kind = 0; kind < KEY_KINDS; kind++)
		if (!is_pacing(set->slowest[kind].gap_ns) ||
		    !is_pacing(set->slowest[kind].interval_ns))
			return false;
	return set->checksum == layout_checksum(set);
}

static bool name_is_valid(const struct ruleset *set, const struct record *record)
{
	uint64_t end = (uint64_t)record->name + record->name_length;

	if (record->name < layout_names_offset(set->record_count) || end >= set->size ||
	    ((const char *)set)[end] != '\0')
		return false;
	if (record->kind == PATTERN_GROUP)
		return record->name_length > 0 && record->name_length <= DOMLOCK_LABEL_MAX &&
		       !record->stated;
	return record->kind == PATTERN_SUFFIX || record->kind == PATTERN_RAW_PREFIX ||
	       (record->kind < PATTERN_KINDS && record->name_length > 0);
}

static bool record_is_valid(const struct ruleset *set, const struct record *record)
{
	for (enum setting setting = 0; setting < NUMBERS; setting++)
		if (record->sources[setting] != NO_RECORD &&
		    record->sources[setting] >= set->record_count)
			return false;
	if (record->group != NO_RECORD && (record->group >= set->record_count ||
	                                   set->records[record->group].kind != PATTERN_GROUP))
		return false;
	return name_is_valid(set, record) && record->stated < SETTING_BIT(SETTINGS) &&
	       record->numbers[SETTING_LIMIT] >= 0 &&
	       record->numbers[SETTING_LIMIT] <= DOMLOCK_LIMIT_MAX &&
	       is_pacing(record->numbers[SETTING_GAP]) &&
	       is_pacing(record->numbers[SETTING_INTERVAL]);
}

static bool slots_are_valid(const struct ruleset *set)
{
	const uint32_t *slots = layout_slots(set);
	uint32_t used = 0;
	bool in_range = true;

	/* With no branch, since which slots are in use cannot be predicted. */
	for (uint32_t i = 0; i < layout_slot_count(set); i++) {
		used += slots[i] != 0;
		in_range &=
			(slots[i] == 0) | ((slots[i] & SLOT_RECORD_MASK) - 1 < set->record_count);
	}
	return in_range && used <= set->record_count; /* so every probe meets an empty slot */
}

bool ruleset_is_valid(const void *bytes, size_t size)
{
	const struct ruleset *set = bytes;

	if (!header_is_valid(set, size))
		return false;
	for (uint32_t i = 0; i < set->record_count; i++)
		if (!record_is_valid(set, &set->records[i]))
			return false;
	return slots_are_valid(set);
}
