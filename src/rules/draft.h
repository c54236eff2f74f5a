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
	/* If it is set, draft_read() gives each rule to this, and adds none. */
	int (*take)(struct draft *draft, const struct rule *rule, struct span line,
	            unsigned number);
	void *context;
};

/* Adds a copy of the rule and of its name. */
int draft_add(struct draft *draft, const struct rule *rule);
void draft_free(struct draft *draft);

/* Adds the rules of a file in UTF-8 or UTF-16. */
int draft_read(struct draft *draft, struct sites *sites, struct span file);

/* Sorts the rules and leaves one for each pattern. -EINVAL: two of them conflict. */
int draft_merge(struct draft *draft);

/* Whether a merged draft has a rule with the pattern. */
bool draft_has(const struct draft *draft, struct pattern pattern);

/* Puts "FILE:LINE: " before the cause of `error`, if there are those, and returns `error`. */
int draft_locate_error(const struct draft *draft, unsigned line, int error);

/* Refuses a setting that two rules state differently, giving the later one's line. */
int draft_refuse_conflict(const struct draft *draft, const struct rule *a, const struct rule *b,
                          enum setting setting);

#endif
