/* SPDX-License-Identifier: MIT */
#include "list/row.h"

#include "common/fail.h"

#include <csv.h>
#include <stdlib.h>

static struct row row;
static char text[LINE_SIZE + 1];
static char contents[sizeof(text)], *contents_end; /* of the fields, one after another */
static struct span fields[sizeof(text) + 1];
static bool has_ended;

char row_find_separator(struct span line)
{
	bool is_quoted = false;
	char first = 0;

	for (const char *at = line.at; at < line.end; at++) {
		/* A mark opens a field only at its start, or again as the second of a pair. */
		if (*at == '"')
			is_quoted = !is_quoted && (at == line.at || strchr(",;\t \"", at[-1]));
		if (!is_quoted && *at == '\t')
			return *at;
		if (!is_quoted && !first && (*at == ',' || *at == ';'))
			first = *at;
	}
	return first;
}

static void end_field(void *bytes, size_t length, void *unused)
{
	(void)unused;
	fields[row.count++] = span_of(contents_end, length);
	contents_end = length ? mempcpy(contents_end, bytes, length) : contents_end;
}

static void end_row(int terminator, void *unused)
{
	(void)terminator;
	(void)unused;
	has_ended = true;
}

/* Returns what is wrong, or NULL. */
static const char *add_line(struct csv_parser *parser, struct span line)
{
	size_t used = row.lines ? span_length(row.text) + 1 : 0, length = span_length(line);

	row.lines++;
	if (used + length >= LINE_SIZE)
		return used ? "its quotation mark is not closed within 64 KiB"
		            : "the row is longer than 64 KiB";
	memcpy(text + used, line.at, length);
	row.text = span_of(text, used + length);
	text[used + length++] = '\n';
	if (csv_parse(parser, text + used, length, end_field, end_row, NULL) == length)
		return NULL;
	if (csv_error(parser) != CSV_EPARSE)
		allocated(NULL);
	return "its quotation marks do not pair up";
}

static void start_row(struct csv_parser *parser, unsigned char options, char separator,
                      struct span line)
{
	row = (struct row){.fields = fields};
	contents_end = contents;
	has_ended = false;
	csv_init(parser, options | CSV_REPALL_NL);
	csv_set_delim(parser, separator ? (unsigned char)separator : CSV_COMMA);
	row.trouble = add_line(parser, line);
}

const struct row *row_read(struct span line, char separator)
{
	struct csv_parser parser;
	struct line next;

	start_row(&parser, 0, separator, line);
	/* A stray mark, as in 5" disk, is harmless until it joins one row to the next. */
	if (!row.trouble && !has_ended) {
		csv_free(&parser);
		start_row(&parser, CSV_STRICT, separator, line);
	}
	while (!row.trouble && !has_ended)
		row.trouble = line_next(&next) ? add_line(&parser, next.text)
		                               : "its quotation mark is never closed";
	csv_free(&parser);
	return &row;
}
