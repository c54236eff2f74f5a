/* SPDX-License-Identifier: MIT */
/* What the specimen holds. */
#ifndef TESTS_CONTENTS_H
#define TESTS_CONTENTS_H

#include <domlock.h>

enum { SPECIMEN_TARGETS = 28, SPECIMEN_VALUES = 4, SPECIMEN_ANSWERS = 6 };

/* Some are in the table and some are not. */
const struct domlock_target *specimen_target(unsigned number);
const char *specimen_address(unsigned number); /* of that target; may be NULL */
const char *specimen_value_name(unsigned number);
struct domlock_answer specimen_answer(unsigned number); /* with no target */

extern const char contents_rules[];

/* The members whose permits, places and values are in it. */
enum { HOLDER, WAITER, DEAD, RESIDENTS };
void contents_add(domlock *const dl[RESIDENTS]);

#endif
