/* SPDX-License-Identifier: MIT */
/* One row of a CSV or TSV file, which libcsv splits into fields. */
#ifndef TOOLS_ROW_H
#define TOOLS_ROW_H

#include "list/lines.h"

struct row {
	struct span text; /* as it was written, with an LF between its lines */
	size_t lines;     /* more than one if a quoted field has line breaks */
	struct span *fields;
	size_t count;
	const char *trouble; /* why it has no fields, or NULL */
};

/* A tab if the line has one outside quotes, or else the first comma or semicolon there, or 0. */
char row_find_separator(struct span line);

/*
 * Reads any further lines of the row that starts with this one. With no separator, they may have
 * commas. Good until the next call.
 */
const struct row *row_read(struct span line, char separator);

#endif
