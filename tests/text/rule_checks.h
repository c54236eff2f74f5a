/* SPDX-License-Identifier: MIT */
/* What the tests of rules share. Each asserts that the calls it makes go as expected. */
#ifndef TESTS_RULE_CHECKS_H
#define TESTS_RULE_CHECKS_H

#include "rules/ruleset.h"

/* Compiles a file named "f". The set lasts until the next call of this or of change(). */
const struct ruleset *load_bytes(const char *text, size_t length);
const struct ruleset *load(const char *text);

/* Applies ruleset_with() or ruleset_without() to the latest set, and returns its code. */
int change(int (*how)(const struct ruleset *, struct sites *, const char *, struct ruleset **),
           const char *text);

/* These are about the latest set. Settings read "LIMIT GAP_MS INTERVAL_MS GROUP", "-" for none. */
void expect_dump(const char *text);
void expect_settings(enum domlock_kind kind, const char *key, const char *settings);
void expect_sources(const char *key, const char *limit, const char *gap, const char *interval,
                    const char *group);

/* The file is refused, with a cause that starts with `place` and contains `words`. */
void expect_bytes_refused(const char *text, size_t length, const char *place, const char *words);
void expect_refused(const char *text, const char *place, const char *words);

#endif
