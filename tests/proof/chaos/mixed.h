/* SPDX-License-Identifier: MIT */
/*
 * A mixed run: two builds of libdomlock, such as two releases, share the table.
 * A process changes library by executing mixed_member with the other preloaded.
 * Either may be release 1.0, so such a run is never extended.
 */
#ifndef CHAOS_MIXED_H
#define CHAOS_MIXED_H

#include <stdbool.h>
#include <stdint.h>

/* `other_library` is a path, or NULL for a run that is not mixed. */
void mixed_init(const char *other_library, uint64_t seed, int witness_fd);
bool mixed_is_on(void);

/* Whether this process runs on release 1.0, which refuses any field that has been added since. */
bool mixed_has_first_release(void);

/* A call that release 1.0 lacks. A program that was linked to it would not start there. */
#define NEW_CALL(name) ((__typeof__(name) *)mixed_find_call(#name))
typedef void any_call(void);
any_call *mixed_find_call(const char *name);

/* run_role(), on the other library. The first executes mixed_member, which calls the second. */
_Noreturn void mixed_run_role(int index, uint32_t stream);
_Noreturn void mixed_resume(const char *orders);

/* Prints each library's path and grants. Fails the test if either made none. */
void mixed_report(void);

#endif
