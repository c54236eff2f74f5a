/* SPDX-License-Identifier: MIT */
#include "rules/doubt.h"

#include "keys/address.h"
#include "rules/draft.h"
#include "sys/error.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum { DOUBTS_SHOWN = 20 };

/* A doubt's words are recorded as an error's are, which makes a user's bytes safe to print. */
#define DOUBT (-EDOM)

struct review {
	struct sites *sites;
	struct span file;
	struct draft all; /* merged; empty until it is needed */
	FILE *warnings;
	size_t count;
	bool is_broken; /* the file will not load, which is for its loader to say */
};

static size_t count_of(struct span text, char wanted)
{
	size_t count = 0;

	for (; text.at < text.end; text.at++)
		count += *text.at == wanted;
	return count;
}

static const char *dropped_part(struct span target)
{
	struct span authority = host_find_authority(target), path = {authority.end, target.end};
	size_t colons = count_of(authority, ':');

	if (!span_is_empty(path) && !span_is(path, "/"))
		return "path";
	if (count_of(authority, '@'))
		return "user";
	if (!colons || !ascii_is_digit(authority.end[-1]))
		return NULL;
	return colons == 1 || *authority.at == '[' ? "port" : NULL; /* else it is IPv6 */
}

/* A rule for "*.NAME", even a later one, shows that the one for NAME is meant as it stands. */
static bool has_suffix_rule(struct review *review, struct span name)
{
	if (!review->all.count && !review->is_broken &&
	    (draft_read(&review->all, review->sites, review->file) || draft_merge(&review->all)))
		review->is_broken = true;
	return review->is_broken || draft_has(&review->all, (struct pattern){PATTERN_SUFFIX, name});
}

static int doubt_bare_word(struct span name)
{
	if (span_is(name, "localhost"))
		return 0;
	if (span_is(name, "total"))
		return error_set(DOUBT, "\"total\" is only a host of that name; for all sites "
		                        "together, write total:*");
	return error_set(DOUBT,
	                 QUOTED " is only a host of that name; write * for every site, or *.%.*s "
	                        "for those that end in it",
	                 QUOTE(name), QUOTE(name));
}

static bool is_key(struct sites *sites, const char *host)
{
	struct site site;

	return sites_key(sites, host, strlen(host), &site) == 0 && site.key == site.host;
}

/* Whoever keys by exact host expects www. to be apart, under any name. */
static int doubt_suffix(struct review *review, struct span name)
{
	char www[sizeof("www.") + DOMLOCK_NAME_MAX];

	snprintf(www, sizeof(www), "www.%.*s", (int)span_length(name), name.at);
	if (!is_key(review->sites, www) || is_key(review->sites, "www.example.com") ||
	    has_suffix_rule(review, name))
		return 0;
	return error_set(DOUBT,
	                 QUOTED " is a public suffix, so the rule misses %s and all else under it; "
	                        "those need a rule for *.%.*s",
	                 QUOTE(name), www, QUOTE(name));
}

static int doubt_site(struct review *review, struct span word, struct span name)
{
	if (*name.at == '[')
		return 0;
	if (!count_of(name, '.'))
		return has_suffix_rule(review, name) ? 0 : doubt_bare_word(name);
	if (!address_ends_in_number(name))
		return doubt_suffix(review, name);
	if (count_of(word, '.') < 3 && !count_of(word, ':'))
		return error_set(DOUBT,
		                 QUOTED " is read as the one address %.*s; a range goes after "
		                        "ip:, as in ip:192.0.2.0/24",
		                 QUOTE(word), QUOTE(name));
	return 0;
}

static int doubt_pattern(struct review *review, struct span word, struct pattern pattern)
{
	bool is_host = pattern.kind == PATTERN_HOST || pattern.kind == PATTERN_HOST_SUFFIX;
	char canonical[PATTERN_SIZE];
	struct span target = word;

	if (!is_host && pattern.kind != PATTERN_SITE && pattern.kind != PATTERN_SUFFIX)
		return 0;
	if (is_host)
		span_take(&target, "host:");
	span_take(&target, "*.");

	const char *part = dropped_part(target);

	if (!part)
		return pattern.kind == PATTERN_SITE ? doubt_site(review, word, pattern.name) : 0;
	/* The word is not quoted, since it may hold a password. */
	pattern_format(pattern, canonical);
	return error_set(DOUBT, "the pattern's %s is dropped, so the rule is for the whole of %s",
	                 part, canonical);
}

static int review_rule(struct draft *draft, const struct rule *rule, struct span line,
                       unsigned number)
{
	struct review *review = draft->context;

	span_skip_spaces(&line);
	if (!doubt_pattern(review, pattern_take_word(&line), rule->pattern) ||
	    ++review->count > DOUBTS_SHOWN)
		return 0;
	draft_locate_error(draft, number, DOUBT);
	return fprintf(review->warnings, "%s\n", domlock_explain(DOUBT)) < 0 ? error_plain(-ENOMEM)
	                                                                     : 0;
}

static int review_file(struct review *review, const char *origin)
{
	struct draft each = {.origin = origin, .take = review_rule, .context = review};
	int error = draft_read(&each, review->sites, review->file);

	if (error)
		return error;
	if (review->count > DOUBTS_SHOWN &&
	    fprintf(review->warnings, "%zu more rules are in doubt\n",
	            review->count - DOUBTS_SHOWN) < 0)
		return error_plain(-ENOMEM);
	return 0;
}

int doubts_find(struct sites *sites, struct span file, const char *origin, char **out)
{
	char *text = NULL;
	size_t length;
	struct review review = {
		.sites = sites, .file = file, .warnings = open_memstream(&text, &length)};

	if (!review.warnings)
		return error_plain(-ENOMEM);

	int error = review_file(&review, origin);

	draft_free(&review.all);
	if ((fclose(review.warnings) != 0 || !text) && !error)
		error = error_plain(-ENOMEM);
	if (error)
		free(text);
	else
		*out = text;
	return error;
}
