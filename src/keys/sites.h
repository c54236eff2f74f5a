/* SPDX-License-Identifier: MIT */
/* Turns a URL, host name or address into its key. Knows nothing of shared memory. */
#ifndef DOMLOCK_SITES_H
#define DOMLOCK_SITES_H

#include "keys/host.h"

struct sites;

/*
 * `list` is untrusted, and must outlive the result; it is not read until a
 * target needs it. `expected_keys` sizes the cache in front of it.
 */
int sites_new(const void *list, size_t size, bool exact_host, size_t expected_keys,
              struct sites **out);
void sites_free(struct sites *sites);

/*
 * Thread-safe. Takes no lock, and for an ASCII host makes no allocation or
 * system call once the list is loaded. -EUCLEAN: the list does not load.
 */
int sites_key(struct sites *sites, const char *target, size_t length, struct site *out);

#endif
