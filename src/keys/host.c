/* SPDX-License-Identifier: MIT */
#include "keys/host.h"

#include "keys/address.h"
#include "keys/domain.h"
#include "sys/error.h"

#include <errno.h>
#include <string.h>

enum {
	SPELLING_MAX = 4096, /* of a host and port: room for any name, with every byte escaped */
	SCHEME_MAX = 15,     /* longer than any that is treated specially */
	PORT_MAX = 65535,
};

/* Any number of slashes may follow these, none included. */
static const char *const web_schemes[] = {"http", "https", "ws", "wss", "ftp", NULL};

/* Common in links, and otherwise mistaken for "user:password@host" or "host:port". */
static const char *const hostless_schemes[] = {"about",  "blob", "data", "file", "javascript",
                                               "mailto", "news", "sip",  "sms",  "tel",
                                               "urn",    "xmpp", NULL};

static bool is_among(const char *scheme, const char *const *schemes)
{
	while (*schemes && strcmp(*schemes, scheme) != 0)
		schemes++;
	return *schemes != NULL;
}

/* Browsers drop these wherever they are. */
static bool is_ignored(char c)
{
	return c == '\t' || c == '\n' || c == '\r';
}

static bool is_control(char c)
{
	return (unsigned char)c <= ' ';
}

static bool is_slash(char c)
{
	return c == '/' || c == '\\';
}

static bool is_in_authority(char c)
{
	return !is_slash(c) && c != '?' && c != '#';
}

static bool is_in_scheme(char c)
{
	return ascii_is_letter(c) || ascii_is_digit(c) || c == '+' || c == '-' || c == '.' ||
	       is_ignored(c);
}

static struct span trim(struct span text)
{
	size_t before;

	do {
		before = span_length(text);
		text = span_trim(text);
		span_take_while(&text, is_control);
		while (text.end > text.at && is_control(text.end[-1]))
			text.end--;
	} while (span_length(text) < before);
	return text;
}

/* Takes "scheme:" if the text starts like one, and writes the start of it in lower case. */
static bool take_scheme(struct span *text, char out[static SCHEME_MAX + 1])
{
	struct span rest = *text, scheme = span_take_while(&rest, is_in_scheme);
	size_t used = 0;

	if (span_is_empty(scheme) || !ascii_is_letter(*scheme.at) || !span_take(&rest, ":"))
		return false;
	for (; scheme.at < scheme.end && used < SCHEME_MAX; scheme.at++)
		if (!is_ignored(*scheme.at))
			out[used++] = ascii_lower(*scheme.at);
	out[used] = '\0';
	*text = rest;
	return true;
}

static size_t take_slashes(struct span *text)
{
	size_t count = 0;

	for (; text->at < text->end && (is_slash(*text->at) || is_ignored(*text->at)); text->at++)
		count += is_slash(*text->at);
	return count;
}

/* "user@host:port", which is empty if the target has no host. */
static struct span find_authority(struct span target)
{
	const struct span none = {target.at, target.at};
	struct span rest = target;
	char scheme[SCHEME_MAX + 1];
	bool has_scheme = take_scheme(&rest, scheme);
	size_t slashes = take_slashes(&rest);

	if (!has_scheme) {
		if (slashes == 1)
			return none; /* a path */
	} else if (slashes != 2 && !is_among(scheme, web_schemes)) {
		if (slashes > 2 || is_among(scheme, hostless_schemes))
			return none;
		/* No scheme after all, but "example.com:8080". "htp:/x" has lost a slash. */
		if (slashes == 1 && !strchr(scheme, '.'))
			return none;
		rest = target;
	}
	return span_take_while(&rest, is_in_authority);
}

/* Cuts ":port" off the end of *host. */
static int drop_port(struct span *host)
{
	const char *bracket = memrchr(host->at, ']', span_length(*host));
	const char *from = bracket ? bracket : host->at;
	const char *colon = memchr(from, ':', (size_t)(host->end - from));
	unsigned number;

	if (!colon)
		return 0;

	struct span port = {colon + 1, host->end};

	if (!span_is_empty(port) && (!span_to_number(port, PORT_MAX, &number) || number > PORT_MAX))
		return error_set(-EINVAL, QUOTED " is not a port", QUOTE(port));
	host->end = colon;
	return 0;
}

/* Decodes in place, and returns the new length. */
static size_t decode_percents(char *text, size_t length)
{
	struct span rest = span_of(text, length);
	size_t used = 0;

	while (!span_is_empty(rest)) {
		char byte = *rest.at++;

		if (byte == '%')
			span_take_hex_byte(&rest, &byte);
		text[used++] = byte;
	}
	return used;
}

/* `spelling` is "host:port", and is overwritten. */
static int read_host(char *spelling, size_t length, struct site *out, bool *is_address)
{
	struct span host = span_of(spelling, length);
	int error;

	if (length && spelling[0] == '[' && !memchr(spelling, ']', length))
		return error_set(-EINVAL, "its \"[\" is never closed");
	if ((error = drop_port(&host)))
		return error;

	if (span_take(&host, "[")) {
		*is_address = true;
		out->length = *--host.end == ']' ? address_from_ipv6(host, out->host) : 0;
		return out->length ? 0 : error_set(-EINVAL, "it is not a valid IPv6 address");
	}

	host = span_of(spelling, decode_percents(spelling, span_length(host)));
	if ((error = domain_to_ascii(host, out->host, &out->length)))
		return error;

	host = span_of(out->host, out->length);
	*is_address = address_ends_in_number(host);
	if (*is_address && !(out->length = address_from_ipv4(host, out->host)))
		return error_set(-EINVAL, "it ends in a number, but is not a valid IPv4 address");
	return 0;
}

/* From here on, messages leave out the user and password, since they end up in logs. */
static int read_authority(struct span host, struct site *out, bool *is_address)
{
	const char *user_end = memrchr(host.at, '@', span_length(host));
	char spelling[SPELLING_MAX];
	size_t used = 0;
	int error;

	if (user_end)
		host.at = user_end + 1;
	if (span_is_empty(host))
		return error_set(-EINVAL, "the target has no host after its \"@\"");
	if (span_length(host) > sizeof(spelling))
		return error_set(-EINVAL, "bad host " QUOTED ": it is too long", QUOTE(host));

	for (const char *at = host.at; at < host.end; at++)
		if (!is_ignored(*at))
			spelling[used++] = *at;
	if ((error = read_host(spelling, used, out, is_address)))
		return error_set(error, "bad host " QUOTED ": %s", QUOTE(host),
		                 domlock_explain(error));
	return 0;
}

static bool is_separator(char c)
{
	return c == ',' || c == ';' || c == '|' || c == ' ' || is_ignored(c);
}

/* Where "a.gov,bob@example.com" or "1\texample.com" goes on to its next field, or NULL. */
static const char *find_separator(struct span authority, bool has_scheme)
{
	const char *user_end = memrchr(authority.at, '@', span_length(authority));
	struct span rest = authority, name = span_take_while(&rest, ascii_is_name);

	if (span_take(&rest, ":") && !span_starts_with_space(rest) &&
	    span_is_empty(span_take_while(&rest, ascii_is_digit)))
		rest.at = rest.end; /* a password may have anything */
	if (user_end && rest.at < user_end && is_separator(*rest.at) &&
	    (!has_scheme || memchr(name.at, '.', span_length(name))))
		return rest.at;
	for (const char *at = authority.at; !has_scheme && at < authority.end; at++)
		if (is_ignored(*at))
			return at;
	return NULL;
}

/* Each of these would give a valid host that was not meant. */
static int refuse_slips(struct span text, struct span authority)
{
	struct span rest = {authority.end, text.end}, name = authority;
	bool has_scheme = authority.at != text.at, has_colon = name.end[-1] == ':';
	const char *separator = find_separator(authority, has_scheme);

	name.end -= has_colon;
	if (span_take(&rest, "//") &&
	    ((has_colon && !has_scheme) || span_is(name, "http") || span_is(name, "https")))
		return error_set(-EINVAL, "bad scheme " QUOTED "; write http:// or https://",
		                 QUOTE(((struct span){text.at, rest.at})));
	if (separator)
		return error_set(-EINVAL,
		                 "the target is several fields or lines, with \"%c\" "
		                 "between them; give one",
		                 *separator);
	return 0;
}

struct span host_find_authority(struct span target)
{
	return find_authority(trim(target));
}

int host_parse(const char *target, size_t length, struct site *out, bool *is_address)
{
	if (length > DOMLOCK_TARGET_MAX)
		return error_set(-EINVAL, "the target has %zu bytes; the most is 64 KiB", length);
	if (length && memchr(target, '\0', length))
		return error_set(-EINVAL, "the target has a NUL byte after \"%.80s\"", target);

	struct span text = trim(span_of(length ? target : "", length));
	struct span authority = find_authority(text);

	if (span_is_empty(text))
		return error_set(-EINVAL, "the target is empty, so it has no host");
	if (span_is_empty(authority))
		return error_set(-EINVAL, QUOTED " has no host", QUOTE(text));

	/* An IPv6 address that stands alone needs no brackets. */
	out->key = out->host;
	out->length = address_from_ipv6(text, out->host);
	*is_address = out->length != 0;
	if (*is_address)
		return 0;

	int error = refuse_slips(text, authority);

	return error ? error : read_authority(authority, out, is_address);
}
