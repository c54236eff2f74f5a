/* SPDX-License-Identifier: MIT */
/* The host that a browser sees in a target, after the WHATWG URL Standard. See docs/keys.md. */
#ifndef DOMLOCK_HOST_H
#define DOMLOCK_HOST_H

#include "text/span.h"

#include <domlock.h>
#include <stdbool.h>

struct site {
	const char *key; /* points into `host`; has a closing NUL */
	size_t length;
	char host[DOMLOCK_NAME_MAX + 1];
};

/* Makes the whole host the key of *out. Allocates only for labels that are not ASCII. */
int host_parse(const char *target, size_t length, struct site *out, bool *is_address);

/* Its "user@host:port", as it is spelt. It is empty if the target has no host. */
struct span host_find_authority(struct span target);

#endif
