/* SPDX-License-Identifier: MIT */
#include "text/utf16.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <unistr.h>

/* In this machine's byte order; 0 if there is none. */
static uint16_t first_unit(struct span file)
{
	uint16_t unit = 0;

	if (span_length(file) >= sizeof(unit))
		memcpy(&unit, file.at, sizeof(unit));
	return unit;
}

static bool is_mark_or_ascii(uint16_t unit)
{
	return unit == BYTE_ORDER_MARK || (unit > 0 && unit < 0x80);
}

static bool is_swapped(struct span file)
{
	return is_mark_or_ascii(__builtin_bswap16(first_unit(file)));
}

bool utf16_is_marked(struct span file)
{
	return first_unit(file) == BYTE_ORDER_MARK ||
	       first_unit(file) == __builtin_bswap16(BYTE_ORDER_MARK);
}

bool utf16_is_likely(struct span file)
{
	return is_mark_or_ascii(first_unit(file)) || is_swapped(file);
}

char *utf16_decode(struct span file, size_t *out_length, bool *is_whole)
{
	size_t size = span_length(file), count = size / sizeof(uint16_t);
	uint16_t *units = malloc(size); /* libunistring wants them aligned, and in our order */

	if (!units)
		return NULL;
	if (is_swapped(file))
		swab(file.at, units, (ssize_t)(count * sizeof(*units)));
	else
		memcpy(units, file.at, size);

	const uint16_t *broken = u16_check(units, count);
	uint8_t *text =
		u16_to_u8(units, broken ? (size_t)(broken - units) : count, NULL, out_length);

	*is_whole = !broken && size % sizeof(*units) == 0;
	free(units);
	return (char *)text;
}
