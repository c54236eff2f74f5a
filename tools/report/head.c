/* SPDX-License-Identifier: MIT */
/*
 * curl writes a head for each response that it gets: 100 Continue, a proxy's answer to CONNECT,
 * each redirect under -L and each attempt under --retry. Without -o it also writes the body of
 * each attempt, and nothing marks where that ends:
 *
 *	HTTP/1.1 429 Too Many Requests
 *	Content-Length: 9
 *
 *	slow downHTTP/1.1 200 OK
 *
 * A body may itself start with a status line, or quote one. So whether the text after a head is
 * a body is judged from that head, in skip_body().
 */
#include "report/head.h"

#include <domlock.h>
#include <errno.h>
#include <string.h>

enum {
	STATUS_ENDS_WITHIN = 32, /* bytes; so that no input is scanned over and over */
	STATUS_DIGITS = 3,
	STATUS_LEAST = 100,
	STATUS_MOST = 999,
	SWITCHING_PROTOCOLS = 101,
	REQUEST_TIMEOUT = 408,
	TOO_MANY_REQUESTS = 429,
	LENGTH_MOST = 100000000, /* any more is beyond the input that we are given */
};

enum status_class { INFORMATIONAL = 1, SUCCESSFUL = 2, SERVER_ERROR = 5 };

/* ---- Lines ---- */

static bool is_line_ending(char c)
{
	return c == '\r' || c == '\n';
}

static bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static bool is_of_version(char c)
{
	return ascii_is_digit(c) || c == '.';
}

/* Returns the line without its ending. */
static struct span take_line(struct span *text)
{
	const char *newline = memchr(text->at, '\n', span_length(*text));
	struct span line = {text->at, newline ? newline : text->end};

	text->at = newline ? newline + 1 : text->end;
	while (!span_is_empty(line) && line.end[-1] == '\r')
		line.end--;
	return line;
}

/* Takes "HTTP/1.1 429" or "HTTP/2 429", and returns the status; or takes nothing, and 0. */
static unsigned take_status(struct span *text)
{
	struct span start = *text;
	unsigned status = 0;

	if (span_length(start) > STATUS_ENDS_WITHIN)
		start.end = start.at + STATUS_ENDS_WITHIN;
	if (!span_take(&start, "http/") || span_is_empty(span_take_while(&start, is_of_version)) ||
	    span_is_empty(span_take_while(&start, is_blank)))
		return 0;

	struct span code = span_take_while(&start, ascii_is_name);

	if (span_length(code) != STATUS_DIGITS || !span_to_number(code, STATUS_MOST, &status) ||
	    status < STATUS_LEAST)
		return 0;
	text->at = code.end;
	return status;
}

static bool starts_with_status(struct span text)
{
	return take_status(&text) != 0;
}

/* ---- One head ---- */

static struct head take_head(struct span *text)
{
	struct head head = {.text = *text};

	head.status = take_status(text);
	take_line(text);
	while (!span_is_empty(take_line(text)))
		continue;
	head.text.end = text->at;
	return head;
}

/* `name` is in lower case, with its colon. The value is empty if there is no such field. */
static struct span field(const struct head *head, const char *name)
{
	struct span rest = head->text;

	while (!span_is_empty(rest)) {
		struct span line = take_line(&rest);

		if (span_take(&line, name))
			return span_trim(line);
	}
	return rest;
}

static bool has_field(const struct head *head, const char *name)
{
	return !span_is_empty(field(head, name));
}

static enum status_class class_of(const struct head *head)
{
	return (enum status_class)(head->status / 100);
}

/* Whether the site's answer was still to come. Only its wording gives a proxy's head away. */
static bool is_interim(const struct head *head)
{
	struct span text = head->text;

	take_status(&text);
	if (class_of(head) == SUCCESSFUL)
		return span_is(span_trim(take_line(&text)), "connection established");
	return class_of(head) == INFORMATIONAL && head->status != SWITCHING_PROTOCOLS;
}

static bool may_be_retried(const struct head *head)
{
	return head->status == REQUEST_TIMEOUT || head->status == TOO_MANY_REQUESTS ||
	       class_of(head) == SERVER_ERROR;
}

/* ---- What follows it ---- */

/* Takes as much as Content-Length says, if just the end or another head comes after that. */
static bool take_stated_body(const struct head *head, struct span *rest, bool is_whole)
{
	unsigned length = 0;

	if (!span_to_number(field(head, "content-length:"), LENGTH_MOST, &length))
		return false;

	bool fits = length <= span_length(*rest);
	struct span after = {fits ? rest->at + length : rest->end, rest->end};

	if (span_is_empty(after) ? is_whole && !fits : !starts_with_status(after))
		return false;
	*rest = after;
	return true;
}

/* Whether a body comes of which the length, as curl writes it, is not known. */
static bool has_unmeasured_body(const struct head *head)
{
	if (has_field(head, "content-length:"))
		return has_field(head, "content-encoding:"); /* --compressed expands it */
	return has_field(head, "transfer-encoding:") || has_field(head, "content-type:");
}

/* Stricter than starts_with_status(), since an error page may well quote a status line. */
static bool starts_like_a_head(struct span text)
{
	if (!take_status(&text))
		return false;

	struct span reason = take_line(&text);

	return reason.end < text.end && *reason.end == '\r' &&
	       !span_is_empty(span_take_while(&text, ascii_is_name)) && span_take(&text, ":");
}

static void skip_to_a_head(struct span *rest)
{
	while (!span_is_empty(*rest) && !starts_like_a_head(*rest)) {
		if (take_status(rest))
			take_line(rest); /* any other status on this line would fail likewise */
		else
			rest->at++;
	}
}

/* Leaves `rest` at the next head, if there is one. */
static void skip_body(const struct head *head, struct span *rest, bool is_whole)
{
	if (class_of(head) == SUCCESSFUL && !is_interim(head)) {
		if (!take_stated_body(head, rest, is_whole) && has_unmeasured_body(head))
			rest->at = rest->end;
	} else if (may_be_retried(head)) {
		if (!take_stated_body(head, rest, is_whole) && !starts_with_status(*rest))
			skip_to_a_head(rest);
	}
	/* After any other head curl goes on only if it follows up, and then it drops the body. */
}

int head_find_last(struct span input, bool is_whole, struct head *out)
{
	*out = (struct head){0, {input.at, input.at}};
	if (span_is_empty(span_trim(input)))
		return 0;
	span_take(&input, u8"\ufeff");
	span_take_while(&input, is_line_ending);
	if (!starts_with_status(input))
		return -EINVAL;
	do {
		*out = take_head(&input);
		if (span_length(out->text) > DOMLOCK_HEADERS_MAX)
			return -EMSGSIZE;
		skip_body(out, &input, is_whole);
	} while (starts_with_status(input));

	if (is_interim(out))
		*out = (struct head){0, {input.at, input.at}};
	return 0;
}
