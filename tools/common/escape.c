/* SPDX-License-Identifier: MIT */
#include "common/escape.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unictype.h>
#include <unistr.h>

/* Rules out controls, bidi overrides, and all else that a reader would take for nothing. */
static bool is_visible(ucs4_t point)
{
	if (point < 0x80)
		return point >= ' ' && point != 0x7f;
	return !uc_is_general_category_withtable(point, UC_CATEGORY_MASK_C | UC_CATEGORY_MASK_Z) &&
	       !uc_is_property_default_ignorable_code_point(point);
}

static void escape(char *out, const uint8_t *bytes, size_t length, bool double_backslashes)
{
	for (const uint8_t *end = bytes + length; bytes < end;) {
		ucs4_t point = 0;
		int size = u8_mbtoucr(&point, bytes, (size_t)(end - bytes));

		if (size < 0 || !is_visible(point)) {
			out += snprintf(out, ESCAPED_SIZE(1), "\\x%02x", *bytes++);
			continue;
		}
		if (point == '\\' && double_backslashes)
			*out++ = '\\';
		out = mempcpy(out, bytes, (size_t)size);
		bytes += size;
	}
	*out = '\0';
}

void escape_bytes(char *out, const void *bytes, size_t length)
{
	escape(out, bytes, length, true);
}

void escape_message(char *out, const char *message)
{
	escape(out, (const uint8_t *)message, strlen(message), false);
}
