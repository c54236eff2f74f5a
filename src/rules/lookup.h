/* SPDX-License-Identifier: MIT */
/*
 * Finding rules in a compiled set. Each lookup returns a rule's index, or
 * NO_RULE. They are in a header because every acquire runs them.
 */
#ifndef DOMLOCK_LOOKUP_H
#define DOMLOCK_LOOKUP_H

#include "format/ruleset_hash.h"
#include "rules/pattern.h"

#include <string.h>

/* Keeps a function's set-up off the commonest path: a site that no rule names. */
#define LOOKUP_OUT_OF_LINE __attribute__((noinline, unused))

static inline struct pattern compiled_pattern(const struct ruleset *set,
                                              const struct compiled_rule *compiled)
{
	return (struct pattern){compiled->kind,
	                        span_of((const char *)set + compiled->name, compiled->name_length)};
}

static inline bool compiled_has_pattern(const struct ruleset *set, uint32_t index,
                                        enum pattern_kind kind, struct span name)
{
	const struct compiled_rule *compiled = &set->rules[index];

	return compiled->kind == kind && compiled->name_length == span_length(name) &&
	       memcmp((const char *)set + compiled->name, name.at, compiled->name_length) == 0;
}

LOOKUP_OUT_OF_LINE static uint32_t lookup_in_buckets(const struct ruleset *set,
                                                     enum pattern_kind kind, struct span name)
{
	const uint32_t *buckets = ruleset_buckets(set);
	struct bucket_probe probe = ruleset_first_probe(set, kind, name.at, span_length(name));

	for (; buckets[probe.bucket]; ruleset_next_probe(set, &probe)) {
		uint32_t index = (buckets[probe.bucket] & BUCKET_INDEX_MASK) - 1;

		if ((buckets[probe.bucket] & ~BUCKET_INDEX_MASK) == probe.tag &&
		    compiled_has_pattern(set, index, kind, name))
			return index;
	}
	return NO_RULE;
}

static inline uint32_t lookup_exact(const struct ruleset *set, enum pattern_kind kind,
                                    struct span name)
{
	size_t length = span_length(name);

	if (length >= PATTERN_SIZE || !(ruleset_lengths(set, kind)[length / 64] >> length % 64 & 1))
		return NO_RULE;
	return lookup_in_buckets(set, kind, name);
}

/* The longest suffix of this kind that follows a dot in the name. */
static inline uint32_t lookup_after_dots(const struct ruleset *set, enum pattern_kind kind,
                                         struct span name)
{
	uint32_t index = NO_RULE;

	if (!ruleset_has_kind(set, kind))
		return NO_RULE;
	for (const char *dot;
	     index == NO_RULE && (dot = memchr(name.at, '.', span_length(name)));) {
		name.at = dot + 1;
		index = lookup_exact(set, kind, name);
	}
	return index;
}

/* The longest prefix of this kind, which may be all of the name but not none of it. */
LOOKUP_OUT_OF_LINE static uint32_t lookup_start(const struct ruleset *set, enum pattern_kind kind,
                                                struct span name)
{
	uint32_t index = NO_RULE;

	if (!ruleset_has_kind(set, kind))
		return NO_RULE;
	if (span_length(name) > DOMLOCK_NAME_MAX)
		name.end = name.at + DOMLOCK_NAME_MAX;
	for (; index == NO_RULE && !span_is_empty(name); name.end--)
		index = lookup_exact(set, kind, name);
	return index;
}

static inline uint32_t lookup_suffix(const struct ruleset *set, struct span name)
{
	uint32_t index = lookup_after_dots(set, PATTERN_SUFFIX, name);

	return index == NO_RULE ? ALL_SITES_RULE : index;
}

static inline uint32_t lookup_prefix(const struct ruleset *set, struct span name)
{
	uint32_t index = lookup_start(set, PATTERN_RAW_PREFIX, name);

	return index == NO_RULE ? set->all_raw_rule : index;
}

static inline uint32_t lookup_in_scope(const struct ruleset *set, enum pattern_kind kind,
                                       struct span name)
{
	return ruleset_has_kind(set, kind) ? lookup_exact(set, kind, name) : NO_RULE;
}

/* The rule at `index`, or failing that the scope's rule for all its keys. */
static inline uint32_t lookup_or_all(const struct ruleset *set, enum pattern_kind kind,
                                     uint32_t index)
{
	if (index != NO_RULE || !ruleset_has_kind(set, kind))
		return index;
	index = ruleset_extension(set)->all_rules[kind - FIRST_SCOPE_PATTERN];
	return index ? index : NO_RULE;
}

static inline uint32_t lookup_host_suffix(const struct ruleset *set, struct span name)
{
	return lookup_or_all(set, PATTERN_HOST_SUFFIX,
	                     lookup_after_dots(set, PATTERN_HOST_SUFFIX, name));
}

static inline uint32_t lookup_range(const struct ruleset *set, struct span name)
{
	return lookup_or_all(set, PATTERN_RANGE, lookup_start(set, PATTERN_RANGE, name));
}

LOOKUP_OUT_OF_LINE static uint32_t lookup_group(const struct ruleset *set, struct span name)
{
	char lowered[DOMLOCK_LABEL_MAX];
	size_t length = span_length(name);

	if (length > sizeof(lowered))
		return NO_RULE;
	for (size_t i = 0; i < length; i++)
		lowered[i] = ascii_lower(name.at[i]);
	return lookup_exact(set, PATTERN_GROUP, span_of(lowered, length));
}

/* The most specific other pattern that covers this one. */
static inline uint32_t lookup_broader(const struct ruleset *set, struct pattern pattern)
{
	if (span_is_empty(pattern.name) || pattern.kind == PATTERN_GROUP)
		return NO_RULE;
	if (pattern.kind == PATTERN_SITE || pattern.kind == PATTERN_SUFFIX)
		return lookup_suffix(set, pattern.name);
	if (pattern.kind == PATTERN_HOST || pattern.kind == PATTERN_HOST_SUFFIX)
		return lookup_host_suffix(set, pattern.name);
	pattern.name.end -= pattern.kind != PATTERN_RAW;
	return pattern.kind == PATTERN_RANGE ? lookup_range(set, pattern.name)
	                                     : lookup_prefix(set, pattern.name);
}

#endif
