/* SPDX-License-Identifier: MIT */
/* Makes anybody's bytes safe to show. It cannot fail, so failures can use it. */
#ifndef TOOLS_ESCAPE_H
#define TOOLS_ESCAPE_H

#include <stddef.h>

/* Room for `length` bytes once they are escaped. */
#define ESCAPED_SIZE(length) (4 * (length) + 1)

/*
 * Keeps visible UTF-8 and spaces, doubles backslashes, and writes every other
 * byte as \xNN, so different inputs give different results.
 */
void escape_bytes(char *out, const void *bytes, size_t length);

/* The same but leaves backslashes alone, for messages that quote escaped text. */
void escape_message(char *out, const char *message);

#endif
