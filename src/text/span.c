/* SPDX-License-Identifier: MIT */
#include "text/span.h"

#include <unictype.h>
#include <unistr.h>

bool span_take(struct span *text, const char *word)
{
	const char *at = text->at;

	for (; *word; word++, at++)
		if (at == text->end || ascii_lower(*at) != *word)
			return false;
	text->at = at;
	return true;
}

bool span_is(struct span text, const char *word)
{
	return span_take(&text, word) && span_is_empty(text);
}

struct span span_take_while(struct span *text, bool (*wanted)(char))
{
	const char *start = text->at;

	while (text->at < text->end && wanted(*text->at))
		text->at++;
	return (struct span){start, text->at};
}

bool span_take_hex_byte(struct span *text, char *out)
{
	if (span_length(*text) < 2)
		return false;

	int high = ascii_hex_value(text->at[0]), low = ascii_hex_value(text->at[1]);

	if (high < 0 || low < 0)
		return false;
	*out = (char)(high << 4 | low);
	text->at += 2;
	return true;
}

bool span_to_number(struct span text, unsigned most, unsigned *out)
{
	unsigned long long number = 0;

	for (const char *at = text.at; at < text.end; at++) {
		if (!ascii_is_digit(*at))
			return false;
		number = number * 10 + (unsigned)(*at - '0');
		if (number > most)
			number = most + 1ULL;
	}
	*out = (unsigned)number;
	return !span_is_empty(text);
}

static bool is_space(ucs4_t point)
{
	return uc_is_property_white_space(point) || point == ZERO_WIDTH_SPACE ||
	       point == BYTE_ORDER_MARK;
}

/* The bytes of the first character, or of the last; or 0 if it is not one of those wanted. */
static size_t first_length(struct span text, bool (*wanted)(ucs4_t))
{
	ucs4_t point;
	int length = span_is_empty(text)
	                     ? 0
	                     : u8_mbtoucr(&point, (const uint8_t *)text.at, span_length(text));

	return length > 0 && wanted(point) ? (size_t)length : 0;
}

static size_t last_length(struct span text, bool (*wanted)(ucs4_t))
{
	ucs4_t point;
	const uint8_t *end = (const uint8_t *)text.end;
	const uint8_t *last = u8_prev(&point, end, (const uint8_t *)text.at);

	return last && wanted(point) ? (size_t)(end - last) : 0;
}

bool span_starts_with_space(struct span text)
{
	return first_length(text, is_space) != 0;
}

bool span_ends_with_space(struct span text)
{
	return last_length(text, is_space) != 0;
}

void span_skip_spaces(struct span *text)
{
	for (size_t length; (length = first_length(*text, is_space));)
		text->at += length;
}

struct span span_trim(struct span text)
{
	span_skip_spaces(&text);
	for (size_t length; (length = last_length(text, is_space));)
		text.end -= length;
	return text;
}

bool span_take_quote(struct span *text)
{
	size_t length = first_length(*text, uc_is_property_quotation_mark);

	text->at += length;
	return length != 0;
}

struct span span_unquote(struct span text)
{
	struct span inner = text;
	size_t closing =
		span_take_quote(&inner) ? last_length(inner, uc_is_property_quotation_mark) : 0;

	return closing ? (struct span){inner.at, inner.end - closing} : text;
}
