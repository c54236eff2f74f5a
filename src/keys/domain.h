/* SPDX-License-Identifier: MIT */
/* A domain name in any script and case, as the lower-case ASCII that goes to the DNS. */
#ifndef DOMLOCK_DOMAIN_H
#define DOMLOCK_DOMAIN_H

#include "text/span.h"

#include <domlock.h>

#define DOMAIN_MAX 253 /* the longest name in the DNS */

/* Drops trailing dots, and adds a closing NUL. A failure's cause speaks of the name as "it". */
int domain_to_ascii(struct span name, char out[static DOMLOCK_NAME_MAX + 1], size_t *out_length);

#endif
