/* SPDX-License-Identifier: MIT */
#include "common/text.h"

#include "common/escape.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <unistr.h>
#include <uniwidth.h>

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };

char *text_escape(const void *bytes, size_t length)
{
	char *text = allocated(malloc(ESCAPED_SIZE(length)));

	escape_bytes(text, bytes, length);
	return text;
}

char *text_of_key(uint32_t kind, const char *name, size_t length, size_t full_length)
{
	char *escaped = text_escape(name, length);
	char *text = text_format("%s%s%s", prefix_of_kind(kind), escaped,
	                         full_length > length ? "..." : "");

	free(escaped);
	return text;
}

char *text_of_member(const char *label, uint32_t pid)
{
	char *escaped = text_escape(label, strlen(label));
	char *text = text_format("%s[%" PRIu32 "]", escaped, pid);

	free(escaped);
	return text;
}

void print_data(const void *bytes, size_t length, const char *ending)
{
	static int is_terminal = -1;

	if (is_terminal < 0)
		is_terminal = isatty(STDOUT_FILENO);
	if (is_terminal) {
		char *text = text_escape(bytes, length);

		puts(text);
		free(text);
	} else {
		fwrite(bytes, 1, length, stdout);
		fputs(ending, stdout);
	}
}

char *text_vformat(const char *format, va_list arguments)
{
	char *text = NULL;

	return allocated(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *text_format(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *text = text_vformat(format, arguments);

	va_end(arguments);
	return text;
}

void text_append(char **text, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *more = text_vformat(format, arguments);
	char *longer = text_format("%s%s", *text ? *text : "", more);

	va_end(arguments);
	free(more);
	free(*text);
	*text = longer;
}

size_t text_width(const char *text)
{
	return (size_t)u8_strwidth((const uint8_t *)text, "UTF-8");
}

size_t text_fit(const char *text, size_t width, size_t *filled)
{
	size_t used = 0;
	ucs4_t point = 0;

	*filled = 0;
	for (int size; (size = u8_strmbtouc(&point, (const uint8_t *)text + used)) > 0;) {
		size_t columns = (size_t)uc_width(point, "UTF-8");

		if (*filled + columns > width)
			break;
		*filled += columns;
		used += (size_t)size;
	}
	return used;
}

static struct phrase PRINTF_LIKE(1) phrase_format(const char *format, ...)
{
	struct phrase phrase;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(phrase.text, sizeof(phrase.text), format, arguments);
	va_end(arguments);
	return phrase;
}

struct phrase phrase_of_duration(int64_t ns)
{
	int64_t seconds = ns / NS_PER_SECOND;

	if (ns < NS_PER_MS)
		return phrase_format("%" PRId64 "us", ns / 1000);
	if (seconds == 0)
		return phrase_format("%" PRId64 "ms", ns / NS_PER_MS);
	if (seconds < MINUTE)
		return phrase_format("%.1fs", (double)ns / NS_PER_SECOND);
	if (seconds < HOUR)
		return phrase_format("%" PRId64 "m%02" PRId64 "s", seconds / MINUTE,
		                     seconds % MINUTE);
	if (seconds < DAY)
		return phrase_format("%" PRId64 "h%02" PRId64 "m", seconds / HOUR,
		                     seconds % HOUR / MINUTE);
	return phrase_format("%" PRId64 "d%02" PRId64 "h", seconds / DAY, seconds % DAY / HOUR);
}

struct phrase phrase_of_setting(int64_t ns)
{
	if (ns % NS_PER_SECOND == 0)
		return phrase_format("%" PRId64 "s", ns / NS_PER_SECOND);
	return phrase_format("%.15gms", (double)ns / NS_PER_MS);
}

struct phrase phrase_of_window(int64_t ns)
{
	int64_t seconds = ns / NS_PER_SECOND;

	if (ns % (MINUTE * NS_PER_SECOND))
		return phrase_of_setting(ns);
	if (seconds % HOUR)
		return phrase_format("%" PRId64 "m", seconds / MINUTE);
	if (seconds % DAY)
		return phrase_format("%" PRId64 "h", seconds / HOUR);
	return phrase_format("%" PRId64 "d", seconds / DAY);
}

struct phrase phrase_of_time(int64_t unix_ns)
{
	struct phrase phrase = {"-"};
	time_t seconds = unix_ns / NS_PER_SECOND;
	struct tm fields;

	if (gmtime_r(&seconds, &fields))
		strftime(phrase.text, sizeof(phrase.text), "%Y-%m-%dT%H:%M:%SZ", &fields);
	return phrase;
}

struct phrase phrase_of_size(uint64_t bytes)
{
	return phrase_format("%.1f MiB", (double)bytes / (1 << 20));
}

struct phrase phrase_of_answer(uint64_t status)
{
	return status ? phrase_format("%" PRIu64, status) : phrase_format("no answer");
}

struct phrase phrase_of_limit(uint64_t limit, const char *none)
{
	return limit == DOMLOCK_NO_LIMIT ? phrase_format("%s", none)
	                                 : phrase_format("%" PRIu64, limit);
}

/* No key has the kind DOMLOCK_PREPARED, so there is a hole. */
static const struct {
	const char *name, *prefix;
} kinds[KIND_COUNT] = {
	[DOMLOCK_SITE] = {"site", ""},         [DOMLOCK_RAW] = {"raw", "raw:"},
	[DOMLOCK_GROUP] = {"group", "group:"}, [DOMLOCK_HOST] = {"host", "host:"},
	[DOMLOCK_ADDRESS] = {"ip", "ip:"},     [DOMLOCK_TOTAL] = {"total", "total:"},
};

const char *name_of_kind(uint32_t kind)
{
	return kind < KIND_COUNT && kinds[kind].name ? kinds[kind].name : "unknown";
}

const char *prefix_of_kind(uint32_t kind)
{
	return kind < KIND_COUNT && kinds[kind].prefix ? kinds[kind].prefix : "";
}

const char *name_of_reason(uint32_t reason)
{
	static const char *const names[] = {
		[DOMLOCK_READY] = "ready",     [DOMLOCK_BUSY] = "busy",
		[DOMLOCK_RESTING] = "resting", [DOMLOCK_PAUSED] = "paused",
		[DOMLOCK_BLOCKED] = "blocked", [DOMLOCK_FULL] = "full",
	};

	return reason < COUNT_OF(names) ? names[reason] : "unknown";
}
