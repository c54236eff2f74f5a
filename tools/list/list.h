/* SPDX-License-Identifier: MIT */
/* The targets in a list on standard input: one on each line, or in one field of each row. */
#ifndef TOOLS_LIST_H
#define TOOLS_LIST_H

#include "text/span.h"

/* A line, or a row of several. It is good until the next is read. */
struct item {
	size_t line, line_count;
	struct span word;  /* the target; empty for a blank line, a comment, a title or a header */
	struct span whole; /* the row as it was written, or else the word */
	const char *trouble; /* why it is refused, or NULL */
};

/* False at the end. Fails if the list as a whole cannot be what was meant. */
bool list_next(struct item *out);

#endif
