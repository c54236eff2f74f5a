/* SPDX-License-Identifier: MIT */
/* The keys that a rule is about. */
#ifndef DOMLOCK_PATTERN_H
#define DOMLOCK_PATTERN_H

#include "format/ruleset.h"
#include "keys/sites.h"
#include "text/span.h"

struct pattern {
	enum pattern_kind kind;
	struct span name;
};

/* Takes the word that a line starts with, and gives it without any quotation marks. */
struct span pattern_take_word(struct span *line);

/* The name in *out points into `storage`. */
int pattern_parse(struct sites *sites, struct span word, char storage[static PATTERN_SIZE],
                  struct pattern *out);

/* Writes the canonical text, which is printable ASCII. False if it had to be cut short. */
bool pattern_format(struct pattern pattern, char out[static PATTERN_SIZE]);

int pattern_compare(struct pattern a, struct pattern b);

#endif
