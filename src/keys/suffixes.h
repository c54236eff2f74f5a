/* SPDX-License-Identifier: MIT */
/* The Public Suffix List, through libpsl. */
#ifndef DOMLOCK_SUFFIXES_H
#define DOMLOCK_SUFFIXES_H

#include "format/suffix_list.h"

#include <libpsl.h>

/* Adds the checksum, for which there must be room, and returns the new size. */
size_t suffixes_seal(void *list, size_t size);

/* Takes a sealed list. -EUCLEAN: it is damaged, or no list at all. psl_free() the result. */
int suffixes_load(const void *list, size_t size, psl_ctx_t **out);

/* Where the registrable domain starts in a host, by the ICANN section; 0 if it has none. */
size_t suffixes_find_domain(const psl_ctx_t *suffixes, const char *host);

#endif
