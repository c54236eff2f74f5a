/* SPDX-License-Identifier: MIT */
#include "names.h"

#include "cause.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS "-._"

enum { PORT_MAX = 65535, ESCAPE_LENGTH = sizeof("%XX") - 1 };

static bool is_printable(const char *text, size_t most)
{
	size_t length = 0;

	while (text[length] >= ' ' && text[length] <= '~')
		length++;
	return !text[length] && length >= 1 && length <= most;
}

static int init_prefix(struct names *names, const char *root)
{
	if (root[0] != '/' || !is_printable(root, ROOT_MAX))
		return cause_set(-EINVAL,
		                 "the root '%.80s' must start with / and be at most %d bytes of "
		                 "printable ASCII",
		                 root, ROOT_MAX);
	snprintf(names->prefix, sizeof(names->prefix), "%s%s", root, root[1] ? "/" : "");
	if (strstr(names->prefix, "//") || strstr(names->prefix, "/./") ||
	    strstr(names->prefix, "/../"))
		return cause_set(-EINVAL, "the root '%.80s' has an empty, . or .. component", root);
	return 0;
}

int names_init(struct names *names, const char *root, const char *scope)
{
	/* An empty scope is most likely an unset variable, and would split a limit in two. */
	if (scope && (!is_printable(scope, SCOPE_MAX) || strchr(scope, '/')))
		return cause_set(-EINVAL,
		                 "the scope '%.80s' must be 1 to %d bytes of printable ASCII, "
		                 "with no /",
		                 scope, SCOPE_MAX);
	snprintf(names->suffix, sizeof(names->suffix), "%s%s", scope ? ":" : "",
	         scope ? scope : "");
	return init_prefix(names, root ? root : "/semaphores");
}

/*
 * No two keys share a path, since a key's own '=', ':' and '%' are escaped. No
 * component is "." or "..", since no site key is and the other kinds have a tag.
 */
int names_path(const struct names *names, const struct domlock_target *key, char **out)
{
	static const char *const tags[] = {
		[DOMLOCK_SITE] = "", [DOMLOCK_RAW] = "raw=", [DOMLOCK_GROUP] = "group="};

	if (key->kind >= sizeof(tags) / sizeof(*tags))
		return cause_set(-EINVAL, "a key of kind %u has no semaphore", key->kind);

	const unsigned char *bytes = key->data;
	size_t suffix_size = strlen(names->suffix) + 1;
	char *path = malloc(strlen(names->prefix) + strlen(tags[key->kind]) +
	                    key->length * ESCAPE_LENGTH + suffix_size);

	if (!path)
		return cause_no_memory();

	char *end = stpcpy(stpcpy(path, names->prefix), tags[key->kind]);

	for (size_t i = 0; i < key->length; i++) {
		if (bytes[i] && strchr(PLAIN, bytes[i]))
			*end++ = (char)bytes[i];
		else
			end += snprintf(end, ESCAPE_LENGTH + 1, "%%%02X", bytes[i]);
	}
	memcpy(end, names->suffix, suffix_size);
	*out = path;
	return 0;
}

/* Copies the HOST:PORT at `text` to *end, less the brackets that the client cannot read. */
static bool copy_server(const char *text, size_t length, char **end)
{
	bool is_bracketed = text[0] == '[';
	const char *host = text + is_bracketed;
	size_t host_length = strspn(host, is_bracketed ? PLAIN ":%" : PLAIN);
	const char *separator = is_bracketed ? "]:" : ":";

	if (!host_length || strncmp(host + host_length, separator, strlen(separator)) != 0)
		return false;

	const char *digits = host + host_length + strlen(separator);
	size_t digit_count = strspn(digits, DIGITS);
	unsigned long port = strtoul(digits, NULL, 10);

	if (digits + digit_count != text + length || port < 1 || port > PORT_MAX)
		return false;
	*end += sprintf(*end, "%.*s:%lu,", (int)host_length, host, port);
	return true;
}

int names_servers(const char *hosts, char **out)
{
	if (strchr(hosts, '/'))
		return cause_set(-EINVAL,
		                 "the ZooKeeper hosts '%.200s' have a path; give it as part of the "
		                 "root",
		                 hosts);

	char *servers = malloc(strlen(hosts) + sizeof(","));
	char *end = servers;
	const char *next = hosts;

	if (!servers)
		return cause_no_memory();
	do {
		next += strspn(next, " ");

		size_t length = strcspn(next, ",");

		if (!copy_server(next, length, &end)) {
			free(servers);
			return cause_set(
				-EINVAL,
				"the ZooKeeper host '%.*s' is not HOST:PORT or [IPV6]:PORT",
				length < 200 ? (int)length : 200, next);
		}
		next += length;
	} while (*next++);
	end[-1] = '\0';
	*out = servers;
	return 0;
}
