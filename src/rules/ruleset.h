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

/* A key of which only the start and the length are known. */
struct partial_key {
	enum domlock_kind kind;
	const char *start;
	size_t known_length, length; /* neither is 0 */
};

/* The slowest pacing of "*" and the suffix patterns. It reads them all, so keep the result. */
void ruleset_slowest_suffix(const struct ruleset *set, struct settings *out);

/*
 * The slowest pacing of the rules that could match the key: the strictest value
 * of each setting that has an origin. out->limit is 0.
 */
void ruleset_slowest(const struct ruleset *set, const struct settings *slowest_suffix,
                     const struct partial_key *key, struct settings *out);

/*
 * The settings of a key; if it is in a group, they are the group's. An unknown
 * DOMLOCK_GROUP gets the defaults. Costs the same however many rules there are.
 */
void ruleset_match(const struct ruleset *set, enum domlock_kind kind, const char *key,
                   size_t length, struct settings *out);

/* The same with each setting's source. Fills in all of *out but `size` and `key`. */
void ruleset_describe(const struct ruleset *set, enum domlock_kind kind, const char *key,
                      size_t length, struct domlock_description *out);

#endif
