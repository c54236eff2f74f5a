/* SPDX-License-Identifier: MIT */
/* The Retry-After header (RFC 9110, section 10.2.3). */
#ifndef DOMLOCK_RETRY_AFTER_H
#define DOMLOCK_RETRY_AFTER_H

#include "text/span.h"

#include <stdint.h>
#include <time.h>

/* The pause asked for at the Unix time `now`, from 0 to INT64_MAX. False for nonsense. */
bool retry_after_parse(struct span value, struct timespec now, int64_t *out_ns);

#endif
