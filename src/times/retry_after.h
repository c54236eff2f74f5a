/* SPDX-License-Identifier: MIT */
/* The Retry-After header (RFC 9110, section 10.2.3). */
#ifndef DOMLOCK_RETRY_AFTER_H
#define DOMLOCK_RETRY_AFTER_H

#include "times/duration.h"

/* The pause asked for at the time `now`, from 0 to INT64_MAX. False for nonsense. */
bool retry_after_parse(struct span value, struct unix_time now, int64_t *out_ns);

#endif
