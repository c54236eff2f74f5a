/* SPDX-License-Identifier: MIT */
/* Text as Notepad and PowerShell save it. iconv() would load modules that containers lack. */
#ifndef DOMLOCK_UTF16_H
#define DOMLOCK_UTF16_H

#include "text/span.h"

/* Whether a file starts with a byte order mark. */
bool utf16_is_marked(struct span file);

/* Whether it starts with a mark, or with an ASCII character in either byte order. */
bool utf16_is_likely(struct span file);

/*
 * Converts such a file to UTF-8, as far as it is well-formed; *is_whole tells
 * whether that was all of it. free() the result. NULL: out of memory.
 */
char *utf16_decode(struct span file, size_t *out_length, bool *is_whole);

#endif
