/* SPDX-License-Identifier: MIT */
/* What an operator's commands do, in an extended run. */
#ifndef CHAOS_OPERATOR_H
#define CHAOS_OPERATOR_H

#include "proof/chaos/witness.h"

/* G14: it must succeed although every member slot is taken. */
domlock *operator_open(const char *label);

/* Joins, pauses every site for a moment, reads the events that were kept, and leaves. */
void operator_visit(struct dice *dice);

/* Saves the table, and opens another that is restored from that. */
domlock *operator_copy_table(domlock *dl);

#endif
