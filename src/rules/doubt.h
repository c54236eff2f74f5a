/* SPDX-License-Identifier: MIT */
/* Rules that load, but probably do not mean what was typed. */
#ifndef DOMLOCK_DOUBT_H
#define DOMLOCK_DOUBT_H

#include "keys/sites.h"
#include "text/span.h"

/* A line of warning for each such rule of the file; free() it. With no `origin`, no places. */
int doubts_find(struct sites *sites, struct span file, const char *origin, char **out);

#endif
