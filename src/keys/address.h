/* SPDX-License-Identifier: MIT */
/* IP addresses in the forms that browsers read, rewritten in the one form that they show. */
#ifndef DOMLOCK_ADDRESS_H
#define DOMLOCK_ADDRESS_H

#include "text/span.h"

#include <stdint.h>

#define ADDRESS_SIZE sizeof("[ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff]")

/* A host whose last label is a number is an IPv4 address or nothing. */
bool address_ends_in_number(struct span host);

/* Each returns the length written to `out`, which may overlap the text, or 0 for no address. */
size_t address_from_ipv4(struct span text, char out[static ADDRESS_SIZE]);
size_t address_from_ipv6(struct span text, char out[static ADDRESS_SIZE]); /* no brackets */

enum { IPV4_BYTES = 4, IPV6_BYTES = 16 };

struct address {
	uint8_t bytes[IPV6_BYTES];
	unsigned size; /* IPV4_BYTES, also for ::ffff:a.b.c.d, or IPV6_BYTES */
};

/*
 * Reads an address as a resolver or an operator writes it, which is stricter than a
 * browser: "10.1" and "010.0.0.1" are slips here. Brackets and a zone are dropped.
 */
bool address_parse(struct span text, struct address *out);

/* Returns the length. IPv6 gets no brackets. */
size_t address_format(const struct address *address, char out[static ADDRESS_SIZE]);

#endif
