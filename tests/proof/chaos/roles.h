/* SPDX-License-Identifier: MIT */
/* What the processes do until they are killed. */
#ifndef CHAOS_ROLES_H
#define CHAOS_ROLES_H

#include "proof/chaos/witness.h"

#define WORKER_LABEL "worker/" /* and a number, in an extended run */

/* Plays the role that goes with the process's index, with that stream of dice. */
_Noreturn void run_role(int index, uint32_t stream);

/* Its first thread waits only for short times, so no stopped process may hold it up. */
_Noreturn void run_worker(struct post *post, struct dice dice);
_Noreturn void run_ruler(struct post *post, struct dice dice);
_Noreturn void run_auditor(struct post *post, struct dice dice);

/* One write, delete or read of a value. `fence` may be 0. */
void use_a_value(domlock *dl, struct dice *dice, domlock_permit fence);

/* Complains unless this is, whole, something that use_a_value() wrote under the name. */
void judge_value(const char *name, const void *data, size_t length);

extern const char *const value_names[VALUES];

#endif
