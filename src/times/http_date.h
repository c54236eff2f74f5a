/* SPDX-License-Identifier: MIT */
/* The dates in HTTP's headers. Each call gives false for nonsense. */
#ifndef DOMLOCK_HTTP_DATE_H
#define DOMLOCK_HTTP_DATE_H

#include "times/duration.h"

/* RFC 9110, section 5.6.7. Times are Unix seconds; `now` gives the century of a two-digit year. */
bool http_date_parse(struct span text, int64_t now, int64_t *out);

/* "2027-01-15T08:00:30.5Z", as in RFC 3339. With no zone it is in UTC. */
bool iso_date_parse(struct span text, struct unix_time *out);

#endif
