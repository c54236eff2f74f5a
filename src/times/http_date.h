/* SPDX-License-Identifier: MIT */
/* HTTP's dates (RFC 9110, section 5.6.7). Times are Unix seconds, of 64 bits on any system. */
#ifndef DOMLOCK_HTTP_DATE_H
#define DOMLOCK_HTTP_DATE_H

#include "text/span.h"

#include <stdint.h>

/* `now` gives the century of a two-digit year. False for nonsense. */
bool http_date_parse(struct span text, int64_t now, int64_t *out);

#endif
