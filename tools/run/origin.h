/* SPDX-License-Identifier: MIT */
/* How `run` tells its command, in $DOMLOCK_RUN, which member of which table holds the permit. */
#ifndef TOOLS_ORIGIN_H
#define TOOLS_ORIGIN_H

#include <domlock.h>

struct origin {
	uint64_t member;
	const char *table; /* an absolute path; NULL outside `run` */
};

/* Makes this member the origin of the commands that we start. 0, or -1 and errno. */
int origin_export(domlock *member);

/* Fails if the variable is not as origin_export() writes it. */
struct origin origin_import(void);

/* The origin's member if `dl` is on the origin's table, and else 0. */
uint64_t origin_member_in(const struct origin *origin, domlock *dl);

#endif
