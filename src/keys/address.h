/* SPDX-License-Identifier: MIT */
/* IP addresses in the forms that browsers read, rewritten in the one form that they show. */
#ifndef DOMLOCK_ADDRESS_H
#define DOMLOCK_ADDRESS_H

#include "text/span.h"

#define ADDRESS_SIZE sizeof("[ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff]")

/* A host whose last label is a number is an IPv4 address or nothing. */
bool address_ends_in_number(struct span host);

/* Each returns the length written to `out`, which may overlap the text, or 0 for no address. */
size_t address_from_ipv4(struct span text, char out[static ADDRESS_SIZE]);
size_t address_from_ipv6(struct span text, char out[static ADDRESS_SIZE]); /* no brackets */

#endif
