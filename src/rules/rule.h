/* SPDX-License-Identifier: MIT */
/* Rules as they were written, before they are compiled into a set. */
#ifndef DOMLOCK_RULE_H
#define DOMLOCK_RULE_H

#include "rules/pattern.h"
#include "rules/settings.h"

#define SETTING_TEXT_SIZE (SETTING_NAME_MAX + sizeof("=") + SETTING_VALUE_SIZE)

struct rule {
	struct pattern pattern;
	unsigned stated; /* a SETTING_BIT for each setting that it has */
	struct setting_values values;
	unsigned lines[SETTINGS]; /* where each was stated; 0 if not in a file */
};

/* Reads "PATTERN SETTING... # comment". The pattern's name points into `storage`. */
int rule_parse(struct sites *sites, struct span line, unsigned line_number,
               char storage[static PATTERN_SIZE], struct rule *out);

/* Whether a line has nothing but white space and a comment. */
bool rule_is_absent(struct span line);

static inline bool rule_states(const struct rule *rule, enum setting setting)
{
	return rule->stated & SETTING_BIT(setting);
}

/* Whether both state the setting, with different values. */
bool rules_conflict(const struct rule *a, const struct rule *b, enum setting setting);

/* Gives `rule` every setting that `other` states. */
void rule_adopt(struct rule *rule, const struct rule *other);

/* Writes "gap=1s", and returns `out`. */
const char *rule_format_setting(const struct rule *rule, enum setting setting,
                                char out[static SETTING_TEXT_SIZE]);

#endif
