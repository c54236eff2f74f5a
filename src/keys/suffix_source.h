/* SPDX-License-Identifier: MIT */
/* Where a new table's Public Suffix List comes from. */
#ifndef DOMLOCK_SUFFIX_SOURCE_H
#define DOMLOCK_SUFFIX_SOURCE_H

#include <stddef.h>

/*
 * Reads the list at `path`; NULL means $DOMLOCK_SUFFIX_LIST, else this build's own. The result
 * is sealed, for a table to keep; free() it. -ENOPKG: it is missing, or is no such list.
 */
int suffix_source_read(const char *path, void **list, size_t *size);

#endif
