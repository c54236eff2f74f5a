/* SPDX-License-Identifier: MIT */
/* Which rows of a list are titles or its header, and which field of any other is its target. */
#ifndef TOOLS_COLUMNS_H
#define TOOLS_COLUMNS_H

#include "text/span.h"

/* A line, or a row of several. It is good until the next is read. */
struct item {
	size_t line, line_count;
	struct span word;  /* the target; empty for a blank line, a comment, a title or a header */
	struct span whole; /* the row as it was written, or else the word */
	const char *trouble; /* why it is refused, or NULL */
};

/* `column` is a name in the header, a number from 1, or NULL to find the target by its looks. */
void columns_choose(const char *column);
bool columns_are_chosen(void);
bool columns_await_header(void); /* for the name that was chosen */

/* Whether the line has the separator of a header that is surely one. */
bool columns_fit(struct span line);

/* Whether the list has begun, and has been single words with no header. */
bool columns_are_absent(void);

/* These fill in the item, from a row that starts with the line or from a line of one word. */
void columns_read_row(struct item *item, struct span line);
void columns_read_word(struct item *item, struct span word);

/* At the end of the list. Fails if it cannot have been what was meant. */
void columns_finish(void);

#endif
