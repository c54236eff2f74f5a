/* SPDX-License-Identifier: MIT */
/* Finding the records of a compiled set. */
#ifndef DOMLOCK_LOOKUP_H
#define DOMLOCK_LOOKUP_H

#include "rules/rule.h"
#include "rules/ruleset.h"

static inline struct pattern layout_pattern(const struct ruleset *set, const struct record *record)
{
	return (struct pattern){record->kind,
	                        span_of((const char *)set + record->name, record->name_length)};
}

/* The record of a pattern that has a name, or NO_RECORD. */
uint32_t ruleset_find(const struct ruleset *set, struct pattern pattern);

/* The record of the most specific other pattern that covers this one, or NO_RECORD. */
uint32_t ruleset_find_broader(const struct ruleset *set, struct pattern pattern);

#endif
