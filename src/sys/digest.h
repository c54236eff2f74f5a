/* SPDX-License-Identifier: MIT */
#ifndef DOMLOCK_DIGEST_H
#define DOMLOCK_DIGEST_H

#include <stddef.h>
#include <stdint.h>

/* SipHash-2-4 with 128 bits of output: without the key, nobody can make two inputs collide. */
void digest(const uint64_t key[2], const void *data, size_t length, uint64_t out[2]);

/* XXH3, which is fast and catches damage, but not an attacker. */
uint64_t checksum_of(const void *data, size_t size);

#endif
