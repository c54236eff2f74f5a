/* SPDX-License-Identifier: MIT */
#include "list/looks.h"

#include "common/fail.h"

#include <arpa/inet.h>
#include <stdint.h>
#include <stdio.h>

static bool has(struct span text, char c)
{
	return memchr(text.at, c, span_length(text)) != NULL;
}

static bool is_in_name(char c)
{
	return ascii_is_name(c) || (unsigned char)c >= 0x80;
}

static bool is_in_word(char c)
{
	return !strchr(" \t,;\"'()<>", c);
}

static bool is_in_scheme(char c)
{
	return ascii_is_name(c) || c == '+';
}

bool starts_with_scheme(struct span text)
{
	return !span_is_empty(span_take_while(&text, is_in_scheme)) && span_take(&text, "://");
}

/* Whether no more than a port and a path follow a host. */
static bool ends_host(struct span rest)
{
	if (span_take(&rest, ":") && span_is_empty(span_take_while(&rest, ascii_is_digit)))
		return false;
	return span_is_empty(rest) || *rest.at == '/' || *rest.at == '?' || *rest.at == '#';
}

/* The ends of 1.5M, U.S. and a heading such as page.url are no top-level domains. */
bool looks_like_site(struct span text)
{
	struct span rest = text;

	if (starts_with_scheme(text))
		return true;
	span_take(&rest, "//");

	struct span name = span_take_while(&rest, is_in_name);

	name.end -= !span_is_empty(name) && name.end[-1] == '.';

	const char *dot = memrchr(name.at, '.', span_length(name));
	struct span last = {dot ? dot + 1 : name.end, name.end};

	return span_length(last) > 1 && !ascii_is_digit(*last.at) && !span_is(last, "url") &&
	       !span_is(last, "domain") && ends_host(rest);
}

static bool is_address(int family, struct span text)
{
	char copy[INET6_ADDRSTRLEN];
	struct in6_addr bytes;

	return span_length(text) < sizeof(copy) &&
	       snprintf(copy, sizeof(copy), "%.*s", (int)span_length(text), text.at) > 0 &&
	       inet_pton(family, copy, &bytes) == 1;
}

bool looks_like_target(struct span text)
{
	struct span rest = text;

	if (looks_like_site(text) || is_address(AF_INET6, text))
		return true;
	if (span_take(&rest, "["))
		return is_address(AF_INET6, span_take_field(&rest, ']')) && ends_host(rest);

	struct span name = span_take_while(&rest, is_in_name);

	return (is_address(AF_INET, name) || span_is(name, "localhost")) && ends_host(rest);
}

bool looks_like_prose(struct span text)
{
	if (has(text, '@') || memmem(text.at, span_length(text), "//", 2))
		return false;
	while (!span_is_empty(text)) {
		if (looks_like_target(span_take_while(&text, is_in_word)))
			return false;
		text.at += !span_is_empty(text);
	}
	return true;
}

static bool mentions_urls(struct span text)
{
	for (; !span_is_empty(text); text.at++) {
		struct span rest = text;

		if (span_take(&rest, "url") || span_take(&rest, "domain") ||
		    span_take(&rest, "website"))
			return true;
	}
	return false;
}

bool looks_like_sure_heading(struct span text)
{
	const char *dot = memrchr(text.at, '.', span_length(text));
	struct span last = {dot ? dot + 1 : text.at, text.end};

	if (has(text, '/'))
		return false;
	return span_is(last, "url") || span_is(last, "domain") || span_is(text, "website") ||
	       span_is(text, "site") || span_is(text, "host");
}

bool looks_like_heading(struct span text)
{
	static const char *const nouns[] = {"address", "feed", "homepage", "host",   "hostname",
	                                    "link",    "loc",  "name",     "origin", "page",
	                                    "seed",    "site", "target",   "uri"};

	if (looks_like_target(text) || has(text, '/'))
		return false;
	for (size_t i = 0; i < COUNT_OF(nouns); i++) {
		struct span rest = text;

		if (!span_take(&rest, nouns[i]))
			continue;
		span_take(&rest, "s");
		if (span_is_empty(rest) || span_is(rest, ":"))
			return true;
	}
	return mentions_urls(text) && looks_like_prose(text);
}

static bool is_not_separator(char c)
{
	return c != ',' && c != ';' && c != '\t';
}

struct span take_until_separator(struct span *text)
{
	return span_take_while(text, is_not_separator);
}

/* `rest` follows the first separator of a URL that has no path before it. */
static bool is_in_user(struct span user, struct span rest)
{
	struct span name = span_take_field(&user, ':'), authority = span_take_field(&rest, '/');
	unsigned port;

	if (!has(authority, '@') || has(authority, ' ') || *name.at == '[')
		return false;
	if (!span_is_empty(user) && !span_to_number(user, UINT16_MAX, &port))
		return true;
	return !looks_like_target(name) && authority.end != rest.end;
}

bool looks_like_one_url(struct span text)
{
	struct span rest = text, start = take_until_separator(&rest), host = start;
	bool has_scheme = starts_with_scheme(start);

	if (has(rest, '\t') || memmem(rest.at, span_length(rest), ",\"", 2) ||
	    memmem(rest.at, span_length(rest), ";\"", 2))
		return false;
	if (has_scheme)
		span_take_field(&host, ':');
	span_take(&host, "//");
	if (has_scheme || looks_like_target(start))
		return has(host, '/') || has(host, '?') || has(host, '#') ||
		       (has_scheme && is_in_user(host, rest));
	/* Not for a slash alone, which N/A and a date have. */
	return !has(start, ' ') && has(start, '/') && (has(start, '?') || has(start, '@'));
}

struct span drop_hosts_sink(struct span text)
{
	static const char *const sinks[] = {
		"0.0.0.0",     "127.0.0.1", "255.255.255.255", "::",      "::1",    "fe00::0",
		"fe80::1%lo0", "ff00::0",   "ff02::1",         "ff02::2", "ff02::3"};

	for (size_t i = 0; i < COUNT_OF(sinks); i++) {
		struct span rest = text;

		if (!span_take(&rest, sinks[i]) || !span_starts_with_space(rest))
			continue;
		span_skip_spaces(&rest);
		if (!span_is_empty(rest) && (ascii_is_letter(*rest.at) || looks_like_target(rest)))
			return rest;
	}
	return text;
}

struct span drop_comment(struct span text)
{
	for (const char *at = text.at; (at = memchr(at, '#', (size_t)(text.end - at))); at++)
		if (at == text.at || span_ends_with_space((struct span){text.at, at}))
			return (struct span){text.at, at};
	return text;
}
