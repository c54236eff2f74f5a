/* SPDX-License-Identifier: MIT */
/* Stretches of text, and character tests that no locale can change. */
#ifndef DOMLOCK_SPAN_H
#define DOMLOCK_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* Has no closing NUL. Parsers move `at` past what they take. */
struct span {
	const char *at;
	const char *end;
};

/* A user's word in a message: error_set(code, "bad word " QUOTED, QUOTE(word)). */
#define QUOTED "\"%.*s\""
#define QUOTE(span) (span_length(span) < 80 ? (int)span_length(span) : 80), (span).at

static inline struct span span_of(const char *text, size_t length)
{
	return (struct span){text, text + length};
}

static inline size_t span_length(struct span text)
{
	return (size_t)(text.end - text.at);
}

static inline bool span_is_empty(struct span text)
{
	return text.at == text.end;
}

static inline bool ascii_is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline char ascii_lower(char c)
{
	return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static inline bool ascii_is_letter(char c)
{
	return ascii_lower(c) >= 'a' && ascii_lower(c) <= 'z';
}

/* What ordinary host names, and the names of groups, are made of. */
static inline bool ascii_is_name(char c)
{
	return ascii_is_letter(c) || ascii_is_digit(c) || c == '.' || c == '-' || c == '_';
}

/* -1 if it is not a hexadecimal digit. */
static inline int ascii_hex_value(char c)
{
	if (ascii_is_digit(c))
		return c - '0';
	return ascii_lower(c) >= 'a' && ascii_lower(c) <= 'f' ? ascii_lower(c) - 'a' + 10 : -1;
}

/* `word` is in lower case; the text may be in any. */
bool span_take(struct span *text, const char *word);
bool span_is(struct span text, const char *word);

struct span span_take_while(struct span *text, bool (*wanted)(char));

/* Takes the text before a separator, or else all of it, and drops the separator. */
static inline struct span span_take_field(struct span *text, char separator)
{
	const char *found = memchr(text->at, separator, span_length(*text));
	struct span field = {text->at, found ? found : text->end};

	text->at = found ? found + 1 : text->end;
	return field;
}

/* Takes two hexadecimal digits. */
bool span_take_hex_byte(struct span *text, char *out);

/* Whether it is all digits, one at least. A number above `most` reads as most + 1. */
bool span_to_number(struct span text, unsigned most, unsigned *out);

/* White space is what Unicode calls so, in UTF-8, and these two, which are as invisible. */
enum { ZERO_WIDTH_SPACE = 0x200b, BYTE_ORDER_MARK = 0xfeff };

bool span_starts_with_space(struct span text);
bool span_ends_with_space(struct span text);
void span_skip_spaces(struct span *text);
struct span span_trim(struct span text);

/* Takes one quotation mark: single or double, straight or in any language's style. */
bool span_take_quote(struct span *text);

/* The text within its quotation marks, if it both starts and ends with one. */
struct span span_unquote(struct span text);

#endif
