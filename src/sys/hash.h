/* SPDX-License-Identifier: MIT */
/* xxHash, compiled into its callers: a call would cost as much as hashing a host name. */
#ifndef DOMLOCK_HASH_H
#define DOMLOCK_HASH_H

#define XXH_INLINE_ALL
#include <xxhash.h>

#if XXH_VERSION_NUMBER < 800
#error "tables hold XXH3 hashes, which are stable only from xxHash 0.8.0"
#endif

#endif
