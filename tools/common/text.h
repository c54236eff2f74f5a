/* SPDX-License-Identifier: MIT */
/* Turns bytes that came from anywhere, and quantities, into text that is safe to show. */
#ifndef TOOLS_TEXT_H
#define TOOLS_TEXT_H

#include "common/fail.h"

#include <domlock.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#define NS_PER_MS INT64_C(1000000)
#define NS_PER_SECOND INT64_C(1000000000)

/* escape_bytes() into new memory. Free the result. */
char *text_escape(const void *bytes, size_t length);

/* text_escape() of a key, after its kind's prefix, and before "..." if it is cut short. */
char *text_of_key(uint32_t kind, const char *name, size_t length, size_t full_length);

/* "label[pid]", escaped. Free the result. */
char *text_of_member(const char *label, uint32_t pid);

/* Prints bytes exactly, then `ending`; but on a terminal, as one escaped line. */
void print_data(const void *bytes, size_t length, const char *ending);

char *text_format(const char *format, ...) PRINTF_LIKE(1);
char *text_vformat(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));

/* Lengthens *text, which is NULL or came from malloc(). */
void text_append(char **text, const char *format, ...) PRINTF_LIKE(2);

/* Columns that escaped text takes on a terminal. */
size_t text_width(const char *text);

/* How many bytes of escaped text fit in `width` columns, and how many columns they fill. */
size_t text_fit(const char *text, size_t width, size_t *filled);

/* Returned by value, so that several can be the arguments of one printf. */
struct phrase {
	char text[32];
};

struct phrase phrase_of_duration(int64_t ns);  /* rounded: "1.5s", "3m20s" */
struct phrase phrase_of_setting(int64_t ns);   /* exact, as a rule file takes it */
struct phrase phrase_of_window(int64_t ns);    /* the same in the largest unit that fits: "1d" */
struct phrase phrase_of_time(int64_t unix_ns); /* RFC 3339, in UTC */
struct phrase phrase_of_size(uint64_t bytes);
struct phrase phrase_of_answer(uint64_t status);                 /* "429", or "no answer" for 0 */
struct phrase phrase_of_limit(uint64_t limit, const char *none); /* `none` for DOMLOCK_NO_LIMIT */

enum { KIND_COUNT = DOMLOCK_TOTAL + 1 };

const char *name_of_kind(uint32_t kind);
const char *prefix_of_kind(uint32_t kind); /* "raw:", "ip:" and so on; "" for a site */
const char *name_of_reason(uint32_t reason);

#endif
