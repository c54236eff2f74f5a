/* SPDX-License-Identifier: MIT */
/*
 * Parsing a host, hashing its key and matching the rules are two fifths of a pair. So a thread
 * keeps the site's key that it worked out last. If its next target is that very host, spelt as
 * the parser left it, the key serves again as though it had been prepared.
 */
#ifndef DOMLOCK_LAST_HOST_H
#define DOMLOCK_LAST_HOST_H

#include "api/handle.h"

/* For a new handle's `serial`: a number that no other has had, or 0 if threads can keep no key. */
uint64_t last_host_new_serial(void);

/* target_key(), but *out may instead last until this thread's next call. */
int last_host_key(domlock *dl, const struct domlock_target *target, struct scratch *scratch,
                  const struct key **out);

#endif
