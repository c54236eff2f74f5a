/* SPDX-License-Identifier: MIT */
/*
 * A summary of the members' slots. Two of them show whether anything happened in
 * between that nobody was left to announce, for far less than it costs to look at
 * every key or lease. Each number is a fingerprint: only a change means anything.
 */
#ifndef DOMLOCK_CENSUS_H
#define DOMLOCK_CENSUS_H

#include "table/table.h"

struct census {
	uint64_t deaths;        /* a member of EDITION_FIRST that leaves counts too */
	uint64_t losses;        /* of permits */
	uint64_t silences;      /* of members with places */
	int64_t next_silence;   /* if no other keeper runs until then; or NEVER */
	bool has_first_edition; /* among the living */
};

struct census census_take(const struct table *table, int64_t now);

#endif
