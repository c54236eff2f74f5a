/* SPDX-License-Identifier: MIT */
/*
 * Summaries of the members' slots. Two of them show whether anything happened in
 * between that nobody was left to announce, for far less than it costs to look at
 * every key or lease. Of a fingerprint, only a change means anything.
 */
#ifndef DOMLOCK_CENSUS_H
#define DOMLOCK_CENSUS_H

#include "table/table.h"

struct census {
	uint64_t deaths; /* a fingerprint; a member of EDITION_FIRST that leaves counts too */
	uint64_t losses; /* of permits */
};

struct census census_take(const struct table *table);

/* Of the other members that have places. */
struct silences {
	uint64_t fingerprint;   /* of those that are silent */
	int64_t next;           /* when another falls silent, unless it runs before; or NEVER */
	bool has_first_edition; /* among all the living */
};

struct silences census_silences(const struct table *table, int64_t now);

#endif
