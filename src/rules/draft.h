/* SPDX-License-Identifier: MIT */
/* A draft: the list of parsed rules from which a set is compiled. */
#ifndef DOMLOCK_DRAFT_H
#define DOMLOCK_DRAFT_H

#include "rules/rule.h"

struct draft {
	const char *origin; /* the file's name, if there is one */
	struct rule **rules;
	size_t count;
	size_t capacity;
};

/* Adds a copy of the rule and of its name. */
int draft_add(struct draft *draft, const struct rule *rule);
void draft_free(struct draft *draft);

/* Adds the rules of a file in UTF-8 or UTF-16. */
int draft_read(struct draft *draft, struct sites *sites, struct span file);

/* Sorts the rules and leaves one for each pattern. -EINVAL: two of them conflict. */
int draft_merge(struct draft *draft);

/* Puts "FILE:LINE: " before the cause of `error` unless `line` is 0, and returns `error`. */
int draft_locate_error(const struct draft *draft, unsigned line, int error);

/* Refuses a setting that two rules state differently, giving the later one's line. */
int draft_refuse_conflict(const struct draft *draft, const struct rule *a, const struct rule *b,
                          enum setting setting);

#endif
