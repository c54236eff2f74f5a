/* SPDX-License-Identifier: MIT */
#include "list/columns.h"

#include "common/fail.h"
#include "common/flags.h"
#include "common/target.h"
#include "list/looks.h"
#include "list/row.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define CURE "; say which is the target with --column NAME or --column NUMBER"

enum { TITLE_LINES_MOST = 100 };

static const char *column_name; /* until the header is found */
static size_t chosen_column;    /* from 1, or 0 */

static struct header {
	char *text;
	char separator;
	bool is_sure;  /* it has a known heading, which a title with a comma or a row may lack */
	size_t column; /* where the targets are expected, or 0 */
} header;

/* What the lines so far have shown. The numbers are of the first such line, or 0. */
static struct {
	size_t title_line;
	size_t stray_line;     /* one with a target, above the header that has the chosen name */
	size_t bare_word_line; /* one that began the list, until the next shows what it was */
	bool has_target, has_refusal, has_doubted;
	bool has_columns; /* so a line with one field is a short row, and a bare word no host */
} seen;

void columns_choose(const char *column)
{
	if (column && column[strspn(column, "0123456789")])
		column_name = column;
	else if (column)
		chosen_column = (size_t)number_from(column, 1, LINE_SIZE);
}

bool columns_are_chosen(void)
{
	return column_name || chosen_column;
}

bool columns_await_header(void)
{
	return column_name != NULL;
}

bool columns_fit(struct span line)
{
	return header.is_sure && header.separator &&
	       memchr(line.at, header.separator, span_length(line));
}

bool columns_are_absent(void)
{
	return seen.has_target && !seen.has_columns && !seen.bare_word_line && !chosen_column;
}

PRINTF_LIKE(2) static void refuse(struct item *item, const char *format, ...)
{
	static char trouble[512];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(trouble, sizeof(trouble), format, arguments);
	va_end(arguments);
	item->trouble = trouble;
	seen.has_refusal = true;
}

static void give(struct item *item, struct span word)
{
	item->word = word;
	/* The library refuses a title that names a site, and a header may still follow. */
	if (!wants_raw && memchr(word.at, ' ', span_length(word)) && !looks_like_site(word))
		seen.has_refusal = true;
	else
		seen.has_target = true;
}

static bool is_target(struct span word)
{
	return looks_like_target(word) || target_has_prefix(word);
}

static struct span field_of(const struct row *row, size_t column)
{
	struct span field = column <= row->count ? row->fields[column - 1] : span_of("", 0);

	return wants_raw ? field : span_unquote(span_trim(drop_comment(field)));
}

static bool is_filled(struct span field)
{
	return !span_is_empty(field);
}

struct matches {
	size_t count, first, second;
};

static struct matches find_fields(const struct row *row, bool (*wanted)(struct span))
{
	struct matches found = {0};

	for (size_t i = 1; i <= row->count; i++)
		if (wanted(field_of(row, i)) && ++found.count <= 2)
			*(found.first ? &found.second : &found.first) = i;
	return found;
}

static void pass_over(const struct item *item)
{
	seen.title_line = seen.title_line ? seen.title_line : item->line;
}

static void take_as_header(const struct item *item, struct header shape)
{
	pass_over(item);
	free(header.text);
	header = shape;
	header.text = allocated(strndup(item->whole.at, span_length(item->whole)));
	seen.has_columns |= header.is_sure;
}

static bool repeats_header(struct span text)
{
	return header.text && strlen(header.text) == span_length(text) &&
	       memcmp(header.text, text.at, span_length(text)) == 0;
}

static noreturn void fail_for_column(void)
{
	fail(EXIT_FAILURE,
	     "no header names a column '%.100s'; check it against the file's first rows, or give "
	     "--column a number",
	     column_name);
}

static void look_for_header(struct item *item, const struct row *row, char separator)
{
	for (size_t i = 1; i <= row->count; i++) {
		struct span name = row->fields[i - 1];

		if (*column_name != '#')
			span_take(&name, "#");
		name = span_trim(name);
		if (span_length(name) != strlen(column_name) ||
		    strncasecmp(name.at, column_name, span_length(name)) != 0)
			continue;
		if (chosen_column)
			fail(EXIT_FAILURE,
			     "columns %zu and %zu are both '%.100s'; give --column a number",
			     chosen_column, i, column_name);
		chosen_column = i;
	}
	if (chosen_column) {
		column_name = NULL;
		take_as_header(item, (struct header){NULL, separator, true, 0});
		if (seen.stray_line)
			refuse(item, "this is the header, so line %zu above it was left out",
			       seen.stray_line);
	} else if (item->line >= TITLE_LINES_MOST) {
		fail_for_column();
	} else if (!seen.stray_line && find_fields(row, looks_like_site).count) {
		seen.stray_line = item->line;
	}
}

static bool may_be_title(const struct item *item, struct span text)
{
	return !seen.has_target && !wants_raw && item->line <= TITLE_LINES_MOST &&
	       looks_like_prose(text);
}

/* A title fills one field. A header may fill more, but does not start with a rank. */
static bool is_title_or_header(const struct item *item, const struct row *row, char separator)
{
	struct matches urls = find_fields(row, looks_like_sure_heading);
	struct header shape = {NULL, separator, find_fields(row, looks_like_heading).count != 0,
	                       urls.count == 1 ? urls.first : 0};
	bool is_title = find_fields(row, is_filled).count == 1;
	struct span first = field_of(row, 1);

	/* Beside company.url, company.name is no site. */
	struct span heading = urls.count ? field_of(row, urls.first) : row->text;
	bool is_dotted = urls.count && memchr(heading.at, '.', span_length(heading));

	if (!may_be_title(item, is_dotted ? heading : row->text))
		return false;
	if (!shape.is_sure &&
	    (header.separator || (!is_title && is_filled(first) && ascii_is_digit(*first.at))))
		return false;
	if (is_title && row->count > 1)
		pass_over(item);
	else
		take_as_header(item, shape);
	return true;
}

static void take_field(struct item *item, const struct row *row, size_t column)
{
	struct span field = field_of(row, column);

	if (!is_filled(field))
		refuse(item, "the row has nothing in column %zu", column);
	else if (!wants_raw && !is_target(field))
		refuse(item, QUOTED ", in column %zu, is not a URL, a dotted name or an address",
		       QUOTE(field), column);
	else
		give(item, field);
}

static void find_target(struct item *item, const struct row *row)
{
	struct matches sites = find_fields(row, looks_like_site);
	struct matches filled = sites.count ? sites : find_fields(row, is_filled);

	if (sites.count > 1) {
		refuse(item, "columns %zu and %zu both have a URL or a dotted name" CURE,
		       sites.first, sites.second);
	} else if (filled.count > 1) {
		refuse(item, "no column has a URL or a dotted name" CURE);
	} else if (sites.count && header.column && sites.first != header.column &&
	           !starts_with_scheme(field_of(row, sites.first))) { /* such as St.Louis */
		refuse(item, "column %zu has a dotted name, but the targets are in column %zu" CURE,
		       sites.first, header.column);
	} else {
		take_field(item, row, filled.first);
		if (sites.count && header.is_sure && !header.column)
			header.column = sites.first;
	}
}

/* Said only now, since a title with a comma is followed by the real header. */
static void doubt_header(void)
{
	if (header.separator && !header.is_sure && !seen.has_doubted)
		complain("warning: '%.80s' has no target, and was taken for a header", header.text);
	seen.has_doubted |= header.separator != 0;
}

void columns_read_row(struct item *item, struct span line)
{
	char separator = header.separator;

	if (!columns_fit(line))
		separator = row_find_separator(line);

	const struct row *row = row_read(line, separator);

	item->line_count = row->lines;
	item->whole = row->text;
	if (row->trouble) {
		refuse(item, "%s", row->trouble);
	} else if (column_name) {
		look_for_header(item, row, separator);
	} else if (find_fields(row, is_filled).count && !repeats_header(row->text) &&
	           (seen.has_target || !is_title_or_header(item, row, separator))) {
		doubt_header();
		seen.has_columns |= find_fields(row, is_filled).count > 1;
		if (chosen_column)
			take_field(item, row, chosen_column);
		else
			find_target(item, row);
	}
}

void columns_read_word(struct item *item, struct span word)
{
	bool is_heading = !seen.has_target && looks_like_heading(word);

	if (!target_has_prefix(word) && (is_heading || memchr(word.at, ' ', span_length(word))) &&
	    !header.separator && may_be_title(item, word)) {
		if (is_heading && !memchr(word.at, ' ', span_length(word)))
			take_as_header(item, (struct header){.is_sure = true});
		pass_over(item);
		return;
	}
	if (repeats_header(item->whole))
		return;
	if (seen.bare_word_line && looks_like_site(word))
		complain(
			"warning: line %zu was taken for a host's name; if it is a header, give it "
			"to --column",
			seen.bare_word_line);
	seen.bare_word_line =
		!seen.has_columns && may_be_title(item, word) && !is_target(word) && *word.at != '['
			? item->line
			: 0;
	doubt_header();
	if (seen.has_columns && !is_target(word))
		refuse(item, QUOTED " is not a URL, a dotted name or an address", QUOTE(word));
	else
		give(item, word);
}

void columns_finish(void)
{
	if (column_name)
		fail_for_column();
	if (seen.title_line && !seen.has_target && !seen.has_refusal)
		fail(EXIT_FAILURE,
		     "the list has no target; line %zu was taken for a title or a header",
		     seen.title_line);
}
