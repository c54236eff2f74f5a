/* SPDX-License-Identifier: MIT */
/* What a word means where a command takes a target: a URL or host, or a key as `status` has it. */
#ifndef TOOLS_TARGET_H
#define TOOLS_TARGET_H

#include "text/span.h"

#include <domlock.h>

/* It may point into itself, so it must not be moved. */
struct target {
	struct span word;
	struct domlock_target meaning;
	char unescaped[DOMLOCK_RAW_MAX + 1]; /* one over, so that a longer key is refused */
};

/* These return &out->meaning, which it is for the library to refuse. The word must outlast it. */
const struct domlock_target *target_read(domlock *dl, struct span word, struct target *out);
const struct domlock_target *target_from(domlock *dl, const char *operand, struct target *out);

/* Whether it starts as a key of another kind than a site does, such as with "raw:". */
bool target_has_prefix(struct span word);

/* Warns if it is a name such as gov.uk, whose www. host has a key of its own. */
void target_warn_of_suffix(domlock *dl, const struct domlock_target *target);

/* The bytes of a key that was described for the target: a description leaves a raw key out. */
struct span target_key(const struct domlock_target *target, const struct domlock_description *key);

/* That key as `status` prints it. Free the result. */
char *target_key_text(const struct domlock_target *target, const struct domlock_description *key);

/* The keys that a request for a target needs: its own, and then any host, address and total. */
struct needs {
	struct domlock_description keys[4];
	size_t count;
};

/* 0 or the library's error. `address` may be NULL. */
int target_needs(domlock *dl, const struct domlock_target *target, const char *address,
                 struct needs *out);

#endif
