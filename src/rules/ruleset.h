/* SPDX-License-Identifier: MIT */
/*
 * A compiled set of rules: one immutable block of memory with offsets for
 * pointers, so that a table can hold it as it is. format/ruleset.h has its
 * bytes. Results are malloc()ed; free() them.
 */
#ifndef DOMLOCK_RULESET_H
#define DOMLOCK_RULESET_H

#include "keys/sites.h"
#include "rules/settings.h"

/* `text` NULL gives the built-in limits. */
int ruleset_parse(struct sites *sites, const char *text, size_t length, const char *origin,
                  struct ruleset **out);
int ruleset_with(const struct ruleset *set, struct sites *sites, const char *line,
                 struct ruleset **out);
int ruleset_without(const struct ruleset *set, struct sites *sites, const char *pattern,
                    struct ruleset **out);
int ruleset_dump(const struct ruleset *set, char **out);

/* Whether `size` untrusted bytes, aligned as by malloc(), are a whole, undamaged set. */
bool ruleset_is_valid(const void *bytes, size_t size);

size_t ruleset_size(const struct ruleset *set);
uint32_t ruleset_count(const struct ruleset *set); /* of the rules that state something */
bool ruleset_has_groups(const struct ruleset *set);

static inline bool ruleset_has_scopes(const struct ruleset *set)
{
	return set->kinds >> FIRST_SCOPE_PATTERN;
}

/* False if a table of format 1 can hold the set. Else *out is a rule that it cannot, as text. */
enum { RULE_EXAMPLE_SIZE = PATTERN_SIZE + SETTING_NAME_MAX + sizeof(" =") + SETTING_VALUE_SIZE };
bool ruleset_find_extended(const struct ruleset *set, char out[static RULE_EXAMPLE_SIZE]);

/* A key of which only the start and the length are known. */
struct partial_key {
	enum domlock_kind kind;
	const char *start;
	size_t known_length, length; /* neither is 0 */
};

/* The slowest pacing of the suffix patterns, "*" and "host:*" among them. */
struct slowest_suffixes {
	struct settings of_sites, of_hosts;
};

/* It reads them all, so keep the result. */
void ruleset_slowest_suffixes(const struct ruleset *set, struct slowest_suffixes *out);

/*
 * The slowest pacing of the rules that could match the key: the strictest value
 * of each setting that has an origin. out->limit is 0.
 */
void ruleset_slowest(const struct ruleset *set, const struct slowest_suffixes *suffixes,
                     const struct partial_key *key, struct settings *out);

/*
 * The settings of a key; if it is in a group, they are the group's. An unknown
 * DOMLOCK_GROUP gets the defaults. Costs the same however many rules there are.
 * False, with settings that restrict nothing, for a scope's key that no rule covers.
 */
bool ruleset_match(const struct ruleset *set, enum domlock_kind kind, const char *key,
                   size_t length, struct settings *out);

/* Just what that would return, for a host. */
bool ruleset_covers_host(const struct ruleset *set, const char *host, size_t length);

/* The settings with the source of each. It leaves `size` and `key` zero. */
void ruleset_describe(const struct ruleset *set, enum domlock_kind kind, const char *key,
                      size_t length, struct domlock_description *out);

#endif
