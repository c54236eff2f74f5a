/* SPDX-License-Identifier: MIT */
/* The lines of standard input, as they come. They end in LF, CRLF, CR or the end of the file. */
#ifndef TOOLS_LINES_H
#define TOOLS_LINES_H

#include "text/span.h"

#include <domlock.h>

/* Enough over the longest target for the space around it. A line this long was cut. */
enum { LINE_SIZE = DOMLOCK_TARGET_MAX + 1024 };

struct line {
	struct span text; /* has a closing NUL, and is good until the next is read */
	size_t number;
};

/* False at the end. It flushes the output before it waits, and fails if it cannot read. */
bool line_next(struct line *out);

#endif
