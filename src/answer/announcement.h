/* SPDX-License-Identifier: MIT */
/* The quotas that a site announces, in any of the families of headers in use. */
#ifndef DOMLOCK_ANNOUNCEMENT_H
#define DOMLOCK_ANNOUNCEMENT_H

#include "times/duration.h"

/* So many more requests until the reset. Either is -1 if the site did not say. */
struct announcement {
	int64_t remaining;
	int64_t reset_ns;    /* from now */
	int64_t rounding_ns; /* the reset may really come up to this much sooner */
};

#define ANNOUNCEMENT_NONE ((struct announcement){-1, -1, 0})

/* The time at the site, which may really be up to rounding_ns later. */
struct site_clock {
	struct unix_time now;
	int64_t rounding_ns;
};

enum { HEADER_FAMILIES = 4, FAMILY_QUOTAS = 4 };

/* One family's counts and resets, each in the order given. The last takes in any further ones. */
struct family {
	struct announcement quotas[FAMILY_QUOTAS];
	size_t counts, resets;
	bool has_reset_after;
};

/* What the headers have said so far. A count and its reset often come in separate ones. */
struct announcements {
	struct announcement of_items; /* the tightest in any RateLimit header */
	struct family families[HEADER_FAMILIES];
};

void announcements_begin(struct announcements *all);

/*
 * Takes any header. A family with as many counts as resets has a quota for each pair.
 * Otherwise its lowest count and its latest reset stand.
 */
void announcements_add(struct announcements *all, struct span name, struct span value,
                       const struct site_clock *clock);

/* The one with the least remaining. */
struct announcement announcements_tightest(const struct announcements *all);

#endif
