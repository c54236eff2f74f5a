/* SPDX-License-Identifier: MIT */
/*
 * A table's copy of the Public Suffix List: the list, as text or in libpsl's
 * compiled form, and then its XXH3 checksum, the "seal". libpsl stays within the
 * bounds of a damaged list but reports nothing, so without the seal, members
 * that read it before and after the damage would disagree on keys.
 */
#ifndef DOMLOCK_FORMAT_SUFFIX_LIST_H
#define DOMLOCK_FORMAT_SUFFIX_LIST_H

#include <stddef.h>
#include <stdint.h>

#define SITES_LIST_MAX ((size_t)4 << 20)
#define SUFFIXES_SEAL_SIZE sizeof(uint64_t)

#endif
