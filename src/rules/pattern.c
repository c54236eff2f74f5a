/* SPDX-License-Identifier: MIT */
#include "rules/pattern.h"

#include "keys/host.h"
#include "rules/range.h"
#include "sys/error.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static bool is_url(struct span word)
{
	return memmem(word.at, span_length(word), "://", 3) != NULL;
}

/* White space ends a pattern, but for five rare kinds that release 1.0 allows in one. */
static bool ends_pattern(struct span rest)
{
	return span_starts_with_space(rest) && !span_take(&rest, "\xc2\x85") &&
	       !span_take(&rest, u8"\u1680") && !span_take(&rest, u8"\u2028") &&
	       !span_take(&rest, u8"\u2029") && !span_take(&rest, u8"\u205f");
}

/* If the line starts with a word in quotation marks, takes that, and narrows *word to it. */
static bool take_quoted(struct span *word, struct span *line)
{
	struct span inner = *word;

	if (!span_take_quote(&inner))
		return false;
	for (const char *at = inner.at; at < word->end; at++) {
		struct span rest = {at, word->end};

		if (span_take_quote(&rest) &&
		    (span_is_empty(rest) || *rest.at == ',' || span_take(&rest, ":"))) {
			*word = (struct span){inner.at, at};
			line->at = rest.at;
			return true;
		}
	}
	return false;
}

struct span pattern_take_word(struct span *line)
{
	struct span word = {line->at, line->at}, name;

	while (word.end < line->end && !ends_pattern((struct span){word.end, line->end}))
		word.end++;
	if (take_quoted(&word, line))
		return word;

	/* A comma ends a pattern, but a pasted URL may have some of its own. */
	name = word;
	if (span_take(&name, "raw:") || !is_url(word)) {
		const char *comma = memchr(word.at, ',', span_length(word));

		word.end = comma ? comma : word.end;
	} else if (word.end[-1] == ',') {
		word.end--;
	}
	line->at = word.end;
	return word;
}

static int parse_raw(struct span text, char *storage, struct pattern *out)
{
	char canonical[PATTERN_SIZE];
	size_t used = 0;

	if (span_is_empty(text))
		return error_set(-EINVAL, "it has no name; raw:* covers all raw keys");
	out->kind = text.end[-1] == '*' ? PATTERN_RAW_PREFIX : PATTERN_RAW;
	text.end -= out->kind == PATTERN_RAW_PREFIX;

	while (!span_is_empty(text) && used < PATTERN_SIZE) {
		char byte = *text.at++;

		if (byte == '*')
			return error_set(-EINVAL, "a \"*\" goes at the end; \\x2a is a plain one");
		if (byte == '\\' && !(span_take(&text, "x") && span_take_hex_byte(&text, &byte)))
			return error_set(-EINVAL, "an escape is \\xNN; \\x5c is a plain backslash");
		storage[used++] = byte;
	}
	out->name = span_of(storage, used);
	if (!pattern_format(*out, canonical))
		return error_set(-EINVAL, "it is longer than %d bytes, escapes included",
		                 DOMLOCK_NAME_MAX);
	return 0;
}

/* "10.0.0.0/8" would otherwise read as one address with a path. */
static bool is_address_range(struct span word)
{
	const char *slash = memchr(word.at, '/', span_length(word));
	unsigned bits;

	return slash && span_to_number((struct span){slash + 1, word.end}, 128, &bits);
}

static int read_host(struct span word, struct site *host, bool *is_address)
{
	struct span authority = host_find_authority(word);
	int error = host_parse(word.at, span_length(word), host, is_address);

	if (error == -EINVAL && memchr(authority.at, '*', span_length(authority)))
		return error_set(-EINVAL, "a \"*\" stands alone or first, as in *.edu");
	if (error)
		return error;
	if (*is_address && is_address_range(word))
		return error_set(-EINVAL, "address ranges go after ip:, as in ip:192.0.2.0/24");
	return 0;
}

/* `star` and `host` spell the pattern that was meant. */
static int refuse_narrow(const char *key, const char *star, const char *host)
{
	return error_set(-EINVAL,
	                 "it is narrower than its key; write %s for the whole site, or host:%s%s "
	                 "for just that",
	                 key, star, host);
}

static int read_suffix(struct span text, struct site *host)
{
	bool is_address;
	int error = read_host(text, host, &is_address);

	return !error && is_address ? error_set(-EINVAL, "an address has no subdomains") : error;
}

static int parse_suffix(struct sites *sites, struct span text, char *storage, struct pattern *out)
{
	char example[sizeof("a.") + DOMLOCK_NAME_MAX];
	struct site host, site;
	int error = read_suffix(text, &host);

	if (error)
		return error;

	snprintf(example, sizeof(example), "a.%s", host.host);
	if ((error = sites_key(sites, example, strlen(example), &site)))
		return error;
	if (site.length <= host.length)
		return refuse_narrow(site.key, "*.", host.host);
	memcpy(storage, host.host, host.length);
	*out = (struct pattern){PATTERN_SUFFIX, span_of(storage, host.length)};
	return 0;
}

/* ".edu" would be right with a star, but ".example.com" would still be too narrow. */
static int refuse_dot(struct sites *sites, struct span text, char *storage, struct pattern *out)
{
	int error = parse_suffix(sites, text, storage, out);

	return error ? error
	             : error_set(-EINVAL, "a suffix has a star; write *.%.*s", QUOTE(out->name));
}

static int parse_site(struct sites *sites, struct span word, char *storage, struct pattern *out)
{
	struct site host, site;
	bool is_address;
	int error = read_host(word, &host, &is_address);

	if (error || (error = sites_key(sites, host.host, host.length, &site)))
		return error;

	/* Whoever pastes a site's front page means the site. */
	struct span subdomain = span_of(host.host, host.length - site.length);

	if (!span_is_empty(subdomain) && !(is_url(word) && span_is(subdomain, "www.")))
		return refuse_narrow(site.key, "", host.host);
	memcpy(storage, site.key, site.length);
	*out = (struct pattern){PATTERN_SITE, span_of(storage, site.length)};
	return 0;
}

static int parse_host(struct span text, char *storage, struct pattern *out)
{
	char canonical[PATTERN_SIZE];
	struct site host;
	bool is_address;
	int error = 0;

	out->kind = *text.at == '*' ? PATTERN_HOST_SUFFIX : PATTERN_HOST;
	host.length = 0;
	if (span_take(&text, "*."))
		error = read_suffix(text, &host);
	else if (span_take(&text, "."))
		error = error_set(-EINVAL,
		                  "a suffix is written with a star, as in host:*.example.com");
	else if (!span_is(text, "*"))
		error = read_host(text, &host, &is_address);
	if (error)
		return error;
	out->name = span_of(memcpy(storage, host.host, host.length), host.length);
	return pattern_format(*out, canonical)
	               ? 0
	               : error_set(-EINVAL, "it is longer than %d bytes", DOMLOCK_NAME_MAX);
}

/* Whether the word is in this scope, and not a host and port such as "ip:8080". */
static bool take_scope(struct span *word, const char *prefix)
{
	struct span rest = *word;
	struct site host;
	bool is_address;

	if (!span_take(&rest, prefix) || span_is_empty(rest) ||
	    host_parse(word->at, span_length(*word), &host, &is_address) == 0)
		return false;
	*word = rest;
	return true;
}

static int parse_range(struct span text, char *storage, struct pattern *out)
{
	*out = (struct pattern){PATTERN_RANGE, span_of(storage, 0)};
	return span_is(text, "*") ? 0 : range_parse(text, storage, &out->name);
}

static int parse_total(struct span text, char *storage, struct pattern *out)
{
	*out = (struct pattern){PATTERN_TOTAL, span_of(storage, 0)};
	return span_is(text, "*") ? 0 : error_set(-EINVAL, "the only total is total:*");
}

int pattern_parse(struct sites *sites, struct span word, char storage[static PATTERN_SIZE],
                  struct pattern *out)
{
	struct span rest = word;
	int error = 0;

	if (span_is(word, "*") || span_is(word, "*:"))
		*out = (struct pattern){PATTERN_SUFFIX, span_of(storage, 0)};
	else if (span_take(&rest, "raw:"))
		error = parse_raw(rest, storage, out);
	else if (take_scope(&rest, "host:"))
		error = parse_host(rest, storage, out);
	else if (take_scope(&rest, "ip:"))
		error = parse_range(rest, storage, out);
	else if (take_scope(&rest, "total:"))
		error = parse_total(rest, storage, out);
	else if (span_take(&rest, "*."))
		error = parse_suffix(sites, rest, storage, out);
	else if (span_take(&rest, "."))
		error = refuse_dot(sites, rest, storage, out);
	else
		error = parse_site(sites, word, storage, out);

	if (error == -EINVAL)
		return error_set(-EINVAL, "bad pattern " QUOTED ": %s", QUOTE(word),
		                 domlock_explain(error));
	return error;
}

static bool needs_escape(char c)
{
	return c <= ' ' || c > '~' || c == '\\' || c == '*' || c == ',';
}

static bool append(char *out, size_t *used, const char *text)
{
	size_t length = strlen(text);

	if (*used + length >= PATTERN_SIZE)
		return false;
	memcpy(out + *used, text, length + 1);
	*used += length;
	return true;
}

bool pattern_format(struct pattern pattern, char out[static PATTERN_SIZE])
{
	static const char *const prefixes[PATTERN_KINDS] = {
		[PATTERN_SUFFIX] = "*",   [PATTERN_SITE] = "",     [PATTERN_RAW_PREFIX] = "raw:",
		[PATTERN_RAW] = "raw:",   [PATTERN_GROUP] = "",    [PATTERN_HOST_SUFFIX] = "host:*",
		[PATTERN_HOST] = "host:", [PATTERN_RANGE] = "ip:", [PATTERN_TOTAL] = "total:*",
	};
	bool is_suffix = pattern.kind == PATTERN_SUFFIX || pattern.kind == PATTERN_HOST_SUFFIX;
	size_t used = 0;

	append(out, &used, prefixes[pattern.kind]);
	if (is_suffix && !span_is_empty(pattern.name))
		append(out, &used, ".");
	if (pattern.kind == PATTERN_RANGE) {
		char range[RANGE_TEXT_SIZE] = "*";

		if (!span_is_empty(pattern.name))
			range_format(pattern.name, range);
		return append(out, &used, range);
	}

	for (const char *at = pattern.name.at; at < pattern.name.end; at++) {
		char text[sizeof("\\xNN")] = {*at};

		if (needs_escape(*at))
			snprintf(text, sizeof(text), "\\x%02x", (unsigned char)*at);
		if (!append(out, &used, text))
			return false;
	}
	return pattern.kind != PATTERN_RAW_PREFIX || append(out, &used, "*");
}

int pattern_compare(struct pattern a, struct pattern b)
{
	size_t a_length = span_length(a.name), b_length = span_length(b.name);

	if (a.kind != b.kind)
		return a.kind < b.kind ? -1 : 1;

	int order = memcmp(a.name.at, b.name.at, a_length < b_length ? a_length : b_length);

	return order ? order : (a_length > b_length) - (a_length < b_length);
}
