/* SPDX-License-Identifier: MIT */
/* The host that a browser sees in a target, after the WHATWG URL Standard. See docs/keys.md. */
#ifndef DOMLOCK_HOST_H
#define DOMLOCK_HOST_H

#include "keys/sites.h"

/* Makes the whole host the key of *out. Allocates only for labels that are not ASCII. */
int host_parse(const char *target, size_t length, struct site *out, bool *is_address);

#endif
