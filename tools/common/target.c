/* SPDX-License-Identifier: MIT */
#include "common/target.h"

#include "common/flags.h"
#include "common/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static struct domlock_target of_kind(uint32_t kind, struct span text)
{
	return (struct domlock_target){text.at, span_length(text), kind};
}

/* Returns DOMLOCK_SITE, and takes nothing, if the word has no prefix. */
static uint32_t take_prefix(struct span *word)
{
	for (uint32_t kind = 0; kind < KIND_COUNT; kind++)
		if (*prefix_of_kind(kind) && span_take(word, prefix_of_kind(kind)))
			return kind;
	return DOMLOCK_SITE;
}

bool target_has_prefix(struct span word)
{
	return take_prefix(&word) != DOMLOCK_SITE;
}

static bool is_site(domlock *dl, struct span word)
{
	struct domlock_target site = of_kind(DOMLOCK_SITE, word);
	struct domlock_description description = {.size = sizeof(description)};

	return domlock_describe(dl, &site, &description) != -EINVAL;
}

/* Undoes escape_bytes(). A backslash that starts no escape stands for itself. */
static struct span unescape(struct span text, char *out, size_t room)
{
	size_t used = 0;

	while (!span_is_empty(text) && used < room) {
		struct span rest = text;

		out[used] = *text.at++;
		if (span_take(&rest, "\\\\") ||
		    (span_take(&rest, "\\x") && span_take_hex_byte(&rest, &out[used])))
			text = rest;
		used++;
	}
	return span_of(out, used);
}

const struct domlock_target *target_read(domlock *dl, struct span word, struct target *out)
{
	struct span name = word;
	uint32_t kind = wants_raw ? DOMLOCK_RAW : take_prefix(&name);

	out->word = word;
	if (wants_raw || kind == DOMLOCK_SITE)
		out->meaning = of_kind(kind, word);
	else if (is_site(dl, word)) /* such as host:8080, on which scripts may rely */
		out->meaning = of_kind(DOMLOCK_SITE, word);
	else if (kind == DOMLOCK_RAW && memchr(name.at, '\\', span_length(name)))
		out->meaning =
			of_kind(kind, unescape(name, out->unescaped, sizeof(out->unescaped)));
	else
		out->meaning = of_kind(kind, name);
	return &out->meaning;
}

const struct domlock_target *target_from(domlock *dl, const char *operand, struct target *out)
{
	if (wants_raw && strncmp(operand, "raw:", strlen("raw:")) == 0)
		complain("warning: with --raw, the key is raw:%.300s; for %.300s itself, leave "
		         "--raw out",
		         operand, operand);
	return target_read(dl, span_of(operand, strlen(operand)), out);
}

static bool is_own_key(domlock *dl, const char *host)
{
	struct domlock_target site = {host, strlen(host), DOMLOCK_SITE};
	struct domlock_description found = {.size = sizeof(found)};

	return domlock_describe(dl, &site, &found) == 0 && strcmp(found.key, host) == 0;
}

void target_warn_of_suffix(domlock *dl, const struct domlock_target *target)
{
	struct domlock_description found = {.size = sizeof(found)};

	if (target->kind != DOMLOCK_SITE || domlock_describe(dl, target, &found) < 0 ||
	    !strchr(found.key, '.'))
		return;

	char *www = text_format("www.%s", found.key);

	/* Whoever keys by exact host expects www. to be apart, under any name. */
	if (is_own_key(dl, www) && !is_own_key(dl, "www.example.com"))
		complain("warning: %s is a public suffix, so this misses %s and all else under it; "
		         "name %s, or set a rule for '*.%s'",
		         found.key, www, www, found.key);
	free(www);
}

struct span target_key(const struct domlock_target *target, const struct domlock_description *key)
{
	return key->kind == DOMLOCK_RAW ? span_of(target->data, target->length)
	                                : span_of(key->key, strlen(key->key));
}

char *target_key_text(const struct domlock_target *target, const struct domlock_description *key)
{
	struct span name = target_key(target, key);

	return text_of_key((uint32_t)key->kind, name.at, span_length(name), span_length(name));
}

static int add_need(const struct domlock_description *key, void *context)
{
	struct needs *needs = context;

	if (needs->count < COUNT_OF(needs->keys))
		needs->keys[needs->count++] = *key;
	return 0;
}

int target_needs(domlock *dl, const struct domlock_target *target, const char *address,
                 struct needs *out)
{
	out->count = 0;
	return domlock_list_needs(dl, target, address, add_need, out);
}
