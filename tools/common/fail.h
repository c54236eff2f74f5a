/* SPDX-License-Identifier: MIT */
/* How domlockctl complains and ends: one line on standard error, and an exit status. */
#ifndef TOOLS_FAIL_H
#define TOOLS_FAIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdnoreturn.h>

#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum exit_status {
	EXIT_MISSING = 2, /* no such table, rule, value, member or saved state */
	EXIT_USAGE = 64,
	EXIT_TRY_AGAIN = 75,
	EXIT_RUN_FAILED = 125,
	EXIT_CANNOT_EXECUTE = 126,
	EXIT_NOT_FOUND = 127,
	EXIT_SIGNAL_BASE = 128,
};

/* Prints one line. The arguments may be anybody's bytes. */
void complain(const char *format, ...) PRINTF_LIKE(1);

noreturn void fail(int status, const char *format, ...) PRINTF_LIKE(2);

/* Fails, and points to the current command's --help. */
noreturn void fail_usage(const char *format, ...) PRINTF_LIKE(1);

/*
 * "cannot ACTION: ERROR; CURE" for an errno. A shortage of descriptors or memory
 * has the same cure everywhere. Any other error gets `cure`, which may be NULL:
 * no advice is better than advice for another fault.
 */
void complain_of_errno(const char *action, int error, const char *cure);
noreturn void fail_errno(const char *action, int error, const char *cure);

/* The same for the library's latest error, unless the library names a cure itself. */
noreturn void fail_call(int code, const char *cure);

/* Whether it does. */
bool call_names_cure(int code);

/* For where it does, but not the options that apply the cure. */
noreturn void fail_call_with_options(int code, const char *options);

/* Fails if `code`, which a library call has just returned, is an error. */
void must(int code);

/* The same for a call whose terms came from the command line: -EINVAL is bad usage. */
void must_accept(int code);

/* From now on every failure but a usage error gives this status. */
void fail_only_with(int status);

/* From now on a usage error points to the help of this command or family. Keeps the pointer. */
void fail_usage_of(const char *name);

/* From now on a failure calls this before it prints. */
void fail_after(void (*prepare)(void));

/* Returns `memory`, or fails if it is NULL. */
void *allocated(void *memory) __attribute__((returns_nonnull));

/* Makes room for one more than `count` elements, in an array that only this call sizes. */
void *grown(void *array, size_t count, size_t element_size) __attribute__((returns_nonnull));

/* Flushes standard output, and fails if any write to it did. */
void output_flush(void);

#endif
