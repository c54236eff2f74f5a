/* SPDX-License-Identifier: MIT */
/* Tells a list's comments, words and rows apart. */
#include "list/list.h"

#include "common/file.h"
#include "common/flags.h"
#include "common/target.h"
#include "list/lines.h"
#include "list/looks.h"
#include "text/utf16.h"

static bool has_separator(struct span text)
{
	take_until_separator(&text);
	return !span_is_empty(text);
}

/* Prose has a space after its commas. */
static bool has_tight_separator(struct span text)
{
	for (take_until_separator(&text); span_length(text) > 1; take_until_separator(&text))
		if (*++text.at != ' ')
			return true;
	return false;
}

/* A spreadsheet's #N/A or #REF! in the first field starts no comment. */
static bool starts_with_error_value(struct span line)
{
	struct span value = take_until_separator(&line);

	return !span_is_empty(line) && span_take(&value, "#") && !span_is_empty(value) &&
	       !memchr(value.at, ' ', span_length(value)) && !looks_like_target(value) &&
	       (span_is(value, "n/a") || value.end[-1] == '!' || value.end[-1] == '?');
}

static bool is_one_quoted_word(struct span word)
{
	return span_length(word) > 1 && *word.at == '"' &&
	       memchr(word.at + 1, '"', span_length(word) - 1) == word.end - 1;
}

/* `word` and `comment` are the two parts of the line. */
static bool is_row(struct span line, struct span word, struct span comment)
{
	if (columns_are_chosen() || columns_fit(line))
		return true;
	if (*word.at == '"')
		return !is_one_quoted_word(word);
	if (has_separator(word))
		return !looks_like_one_url(word) &&
		       (!target_has_prefix(word) || memchr(word.at, '\t', span_length(word)));
	/* As in "Shop #1,example.com", where the sign starts no comment. */
	return has_tight_separator(comment) && !looks_like_target(word) && !target_has_prefix(word);
}

static void read_comment(struct item *item, struct span line)
{
	struct span text = span_trim(line);

	if (!span_take(&text, "#") || !has_tight_separator(text))
		return;
	if (columns_await_header())
		columns_read_row(item, line); /* some files have theirs in a comment */
	else if (columns_fit(line) && !span_starts_with_space(text) && !looks_like_prose(text))
		item->trouble = "it may be a row or a comment; put its first field in quotes, or a "
				"space after the #";
}

/* A short cut for the lines of a clean list, on which read_line() would find nothing to do. */
static bool is_bare_word(struct span line)
{
	return columns_are_absent() && !span_is_empty(line) && ascii_is_name(*line.at) &&
	       (ascii_is_name(line.end[-1]) || line.end[-1] == '/') &&
	       strcspn(line.at, ",; \t#") == span_length(line);
}

static void read_line(struct item *item, struct span line)
{
	struct span word = span_trim(starts_with_error_value(line) ? line : drop_comment(line));
	struct span comment = span_trim((struct span){word.end, line.end});
	struct span name = drop_hosts_sink(word);

	/* A row that starts with a URL may be read as that URL, and must still go on whole. */
	bool has_more_fields =
		has_tight_separator(comment) &&
		(has_separator(word) || memchr(comment.at, '\t', span_length(comment)));

	item->whole = has_more_fields ? line : word;
	if (span_is_empty(word))
		read_comment(item, line);
	else if (name.at != word.at && !columns_are_chosen() && !has_separator(name))
		columns_read_word(item, name);
	else if (is_row(line, word, comment))
		columns_read_row(item, line);
	else
		columns_read_word(item, span_trim(span_unquote(word)));
}

bool list_next(struct item *out)
{
	struct line line;

	if (!line_next(&line)) {
		columns_finish();
		return false;
	}

	struct span text = line.text;

	/* A raw key may have NUL bytes, so among those only a byte order mark tells. */
	if (line.number == 1 && (wants_raw ? utf16_is_marked(text) : utf16_is_likely(text)))
		file_refuse_utf16_input();
	if (line.number == 1 || !wants_raw)
		span_take(&text, u8"\ufeff");

	*out = (struct item){line.number, 1, span_of(text.at, 0), text, NULL};
	/* The start of a line that was cut must not pass for the whole. */
	if (span_length(line.text) == LINE_SIZE)
		out->trouble = "the line is longer than 64 KiB";
	else if (wants_raw && columns_are_chosen())
		columns_read_row(out, text);
	else if (wants_raw || is_bare_word(text))
		out->word = text;
	else
		read_line(out, text);
	return true;
}
