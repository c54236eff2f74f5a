/* SPDX-License-Identifier: MIT */
/*
 * Ranges of addresses. A range's name spells out its leading bits, so one range lies
 * within another just if its name starts with the other's, as with raw prefixes.
 */
#ifndef DOMLOCK_RANGE_H
#define DOMLOCK_RANGE_H

#include "keys/address.h"

enum { RANGE_NAME_MAX = 1 + 8 * IPV6_BYTES, RANGE_TEXT_SIZE = ADDRESS_SIZE + sizeof("/128") };

/* The name of the range that is just this address. It points into `storage`. */
struct span range_of_address(const struct address *address, char storage[static RANGE_NAME_MAX]);

/* Reads "ADDRESS" or "ADDRESS/BITS". A failure's cause speaks of the range as "it". */
int range_parse(struct span text, char storage[static RANGE_NAME_MAX], struct span *out);

/* Takes any bytes for a name, but not an empty one. */
void range_format(struct span name, char out[static RANGE_TEXT_SIZE]);

#endif
