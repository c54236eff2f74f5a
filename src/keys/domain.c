/* SPDX-License-Identifier: MIT */
#include "keys/domain.h"

#include "sys/error.h"

#include <errno.h>
#include <idn2.h>
#include <string.h>

enum { UNICODE_LABEL_MAX = 1024 };

/*
 * libidn2 refuses hyphens at the ends of a label and in its third and fourth
 * places, which browsers allow. Punycode copies ASCII through and encodes only
 * its positions, so another character can stand in for them. This one is never
 * valid in a host, and combines with no accent.
 */
#define HYPHEN_STAND_IN '|'

struct output {
	char *bytes;
	size_t used;
};

static bool is_ascii(char c)
{
	return (unsigned char)c < 0x80;
}

static int refuse_character(char c)
{
	if (c == ' ')
		return error_set(-EINVAL, "it contains a space");
	if (c < ' ' || c == 0x7f)
		return error_set(-EINVAL, "it contains the control character \\x%02x", c);
	if (c == '"' || c == '\'')
		return error_set(-EINVAL, "it contains the quotation mark %c", c);
	return error_set(-EINVAL, "it contains \"%c\"", c);
}

/* Browsers allow more. No server has such a name, and its key would match no rule. */
static int append_ascii(struct output *out, struct span text)
{
	for (; text.at < text.end; text.at++) {
		if (!ascii_is_name(*text.at))
			return refuse_character(*text.at);
		if (out->used < DOMAIN_MAX)
			out->bytes[out->used++] = ascii_lower(*text.at);
		else if (*text.at != '.') /* a dot here may be trailing, and so be dropped */
			return error_set(-EINVAL, "it is longer than %d bytes", DOMAIN_MAX);
	}
	return 0;
}

static size_t replace_all(char *text, char from, char to)
{
	size_t count = 0;

	for (; (text = strchr(text, from)); count++)
		*text++ = to;
	return count;
}

/* The four characters that transitional processing changes, and browsers keep. */
static bool has_deviation(const char *label)
{
	return strstr(label, u8"\u00df") || strstr(label, u8"\u03c2") ||
	       strstr(label, u8"\u200c") || strstr(label, u8"\u200d");
}

static int encode_label(const char *label, uint8_t **out)
{
	const int flags = IDN2_NO_ALABEL_ROUNDTRIP; /* which the stand-in would fail */
	int status = idn2_lookup_u8((const uint8_t *)label, out, flags | IDN2_NONTRANSITIONAL);

	/* Browsers allow symbols and emoji, which libidn2 does only in its transitional mode. */
	if (status == IDN2_DISALLOWED && !has_deviation(label))
		status = idn2_lookup_u8((const uint8_t *)label, out, flags | IDN2_TRANSITIONAL);
	return status;
}

/* What word processors put in and around a name, and libidn2 would encode: dashes, a bullet, a
 * comma. */
static bool take_prose_mark(struct span *text)
{
	return span_take(text, u8"\u2013") || span_take(text, u8"\u2014") ||
	       span_take(text, u8"\u2022") || span_take(text, u8"\u3001");
}

static int append_unicode(struct output *out, struct span label)
{
	char unicode[UNICODE_LABEL_MAX + 1] = "";
	uint8_t *encoded = NULL;

	if (span_length(label) > UNICODE_LABEL_MAX)
		return error_set(-EINVAL, "it has a label that is too long");
	for (const char *at = label.at; at < label.end; at++) {
		struct span after = {at, label.end};

		if (is_ascii(*at) && !ascii_is_name(*at))
			return refuse_character(*at);
		if (span_take_quote(&after))
			return error_set(-EINVAL, "it contains the quotation mark %.*s",
			                 (int)(after.at - at), at);
		if (take_prose_mark(&after))
			return error_set(-EINVAL, "it contains " QUOTED,
			                 QUOTE(((struct span){at, after.at})));
	}
	memcpy(unicode, label.at, span_length(label));

	size_t hyphens = replace_all(unicode, '-', HYPHEN_STAND_IN);
	int status = encode_label(unicode, &encoded);

	if (status == IDN2_MALLOC)
		return error_set(-ENOMEM, "out of memory");
	if (status == IDN2_ENCODING_ERROR)
		return error_set(-EINVAL, "it is not valid UTF-8");
	if (status != IDN2_OK)
		return error_set(-EINVAL, "it is not a valid international name (%s)",
		                 idn2_strerror_name(status));

	char *ascii = (char *)encoded;
	int error = replace_all(ascii, HYPHEN_STAND_IN, '-') == hyphens
	                    ? append_ascii(out, span_of(ascii, strlen(ascii)))
	                    : refuse_character(HYPHEN_STAND_IN);

	idn2_free(encoded);
	return error;
}

static bool take_dot(struct span *text)
{
	return span_take(text, ".") || span_take(text, u8"\u3002") || span_take(text, u8"\uff0e") ||
	       span_take(text, u8"\uff61");
}

/* Appends the first label of *name, and the dot after it. */
static int convert_label(struct span *name, struct output *out)
{
	struct span label = {name->at, name->at};
	bool all_ascii = true;

	while (!span_is_empty(*name) && !take_dot(name)) {
		all_ascii &= is_ascii(*name->at);
		label.end = ++name->at;
	}

	/* libidn2 is stricter than browsers, so it sees only the labels that need it. */
	int error = all_ascii ? append_ascii(out, label) : append_unicode(out, label);

	return error ? error : append_ascii(out, span_of(".", 1));
}

int domain_to_ascii(struct span name, char out[static DOMLOCK_NAME_MAX + 1], size_t *out_length)
{
	struct output output = {out, 0};

	while (!span_is_empty(name)) {
		int error = convert_label(&name, &output);

		if (error)
			return error;
	}
	while (output.used && out[output.used - 1] == '.')
		output.used--;
	out[output.used] = '\0';
	*out_length = output.used;

	if (!output.used)
		return error_set(-EINVAL, "it has no name");
	if (out[0] == '.' || strstr(out, ".."))
		return error_set(-EINVAL, "it has an empty label");
	return 0;
}
