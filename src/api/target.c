/* SPDX-License-Identifier: MIT */
/* From targets to keys. */
#include "api/handle.h"

#include "text/span.h"

static int group_key(struct span text, struct scratch *scratch, struct span *out)
{
	size_t length = span_length(text);

	if (!length || length > DOMLOCK_LABEL_MAX)
		return error_set(-EINVAL, "a group's name has 1 to %d bytes", DOMLOCK_LABEL_MAX);
	for (size_t i = 0; i < length; i++)
		scratch->site.host[i] = ascii_lower(text.at[i]);
	*out = span_of(scratch->site.host, length);
	return 0;
}

/* Whoever writes a star in a host most likely means a rule's pattern. */
NOINLINE static int refuse_host(int error, const char *prefix, struct span text)
{
	struct span host = host_find_authority(text);

	if (error != -EINVAL || !memchr(host.at, '*', span_length(host)) ||
	    memchr(host.at, '@', span_length(host)))
		return error;
	return error_set(
		-EINVAL,
		"\"%s%.*s\" is a pattern, not a key; only a rule acts on all that its \"*\" "
		"matches, such as \"%s%.*s limit=0\" to stop them",
		prefix, QUOTE(host), prefix, QUOTE(host));
}

static int host_key(struct span text, struct scratch *scratch, struct span *out)
{
	bool is_address;
	int error = host_parse(text.at, span_length(text), &scratch->site, &is_address);

	if (error)
		return refuse_host(error, "host:", text);
	*out = span_of(scratch->site.key, scratch->site.length);
	return 0;
}

static int address_key(struct span text, struct scratch *scratch, struct span *out)
{
	struct address address;

	if (!address_parse(text, &address))
		return error_set(-EINVAL,
		                 "\"%.*s\" is not an IP address; give one like 192.0.2.7 or "
		                 "2001:db8::7, with no port or range",
		                 QUOTE(text));
	/* Without a colon it has only one spelling. */
	*out = memchr(text.at, ':', span_length(text))
	               ? span_of(scratch->address, address_format(&address, scratch->address))
	               : text;
	return 0;
}

/* The key's bytes, for any kind of target but a site. */
static int other_key(const struct domlock_target *target, struct scratch *scratch, struct span *out)
{
	struct span text = *out = span_of(target->data, target->length);

	switch (target->kind) {
	case DOMLOCK_RAW:
		if (!target->length || target->length > DOMLOCK_RAW_MAX)
			return error_set(-EINVAL, "a raw key has 1 to %d bytes, not %zu",
			                 DOMLOCK_RAW_MAX, target->length);
		return 0;
	case DOMLOCK_GROUP:
		return group_key(text, scratch, out);
	case DOMLOCK_PREPARED:
		return error_set(-EINVAL, "the target was prepared for another table");
	case DOMLOCK_HOST:
		return host_key(text, scratch, out);
	case DOMLOCK_ADDRESS:
		return address_key(text, scratch, out);
	case DOMLOCK_TOTAL:
		if (target->length != 1 || *text.at != '*')
			return error_set(-EINVAL, "there is one total, and its key is total:*");
		return 0;
	default:
		return error_set(-EINVAL, "%u is not a kind of target", target->kind);
	}
}

NOINLINE static int resolve_other(const struct table *table, const struct domlock_target *target,
                                  struct scratch *scratch)
{
	struct span bytes;
	int error = other_key(target, scratch, &bytes);

	if (!error && kind_is_scope(target->kind))
		error = table_require_extended(table, "the key of a host, an address or the total");
	if (!error)
		key_make(table, target->kind, bytes.at, span_length(bytes), &scratch->key);
	return error;
}

HOT int target_resolve(domlock *dl, const struct domlock_target *target, struct scratch *scratch)
{
	struct site *site = &scratch->site;

	if (!target || !target->data)
		return error_set(-EINVAL, "the target is NULL");
	if (target->kind != DOMLOCK_SITE)
		return resolve_other(&dl->limiter.table, target, scratch);

	int error = sites_key(dl->sites, target->data, target->length, site);

	if (error)
		return refuse_host(error, "", span_of(target->data, target->length));
	key_make(&dl->limiter.table, DOMLOCK_SITE, site->key, site->length, &scratch->key);
	scratch->key.subdomain_length = (uint32_t)(site->key - site->host);
	return 0;
}

int target_key_at(domlock *dl, const struct domlock_target *target, const char *address,
                  struct scratch *scratch, const struct key **out)
{
	struct span canonical;
	int error = target_key(dl, target, scratch, out);

	if (error || !address)
		return error;
	if ((*out)->kind != DOMLOCK_SITE)
		return error_set(-EINVAL, "only a site can be given an address");
	if ((error = table_require_extended(&dl->limiter.table, "the key of an address")) ||
	    (error = address_key(span_of(address, strlen(address)), scratch, &canonical)))
		return error;
	if (*out != &scratch->key)
		scratch->key = **out;
	scratch->key.address = canonical.at;
	scratch->key.memo = NULL; /* that is of the site without an address */
	*out = &scratch->key;
	return 0;
}

bool key_of_host(const struct table *table, const struct key *site, struct key *out)
{
	struct span text;

	if (site->kind != DOMLOCK_SITE || !table_is_extended(table))
		return false;
	key_in_scope(site, DOMLOCK_HOST, &text);
	key_make(table, DOMLOCK_HOST, text.at, span_length(text), out);
	return true;
}

int key_of_site(domlock *dl, const struct key *host, struct scratch *scratch)
{
	return target_resolve(dl, &(struct domlock_target){host->bytes, host->length, DOMLOCK_SITE},
	                      scratch);
}

int handle_key(domlock *dl, enum need need, const struct domlock_target *target,
               struct scratch *scratch, const struct key **out)
{
	int error = handle_check(dl, need);

	return error ? error : target_key(dl, target, scratch, out);
}

int domlock_prepare(domlock *dl, const struct domlock_target *target, struct domlock_target **out)
{
	struct scratch scratch;
	const struct key *key;
	int error;

	if ((error = require(out)) ||
	    (error = handle_key(dl, NEED_NOTHING, target, &scratch, &key)))
		return error;

	size_t host_length = key->subdomain_length + key->length;
	struct prepared *prepared = malloc(sizeof(*prepared) + host_length);

	if (!prepared)
		return error_plain(-ENOMEM);
	prepared->target = (struct domlock_target){prepared, sizeof(*prepared), DOMLOCK_PREPARED};
	prepared->table_checksum = dl->limiter.table.constants.checksum;
	atomic_init(&prepared->memo, 0);
	prepared->key = *key;
	memcpy(prepared->bytes, key->bytes - key->subdomain_length, host_length);
	prepared->key.bytes = prepared->bytes + key->subdomain_length;
	prepared->key.memo = &prepared->memo;
	*out = &prepared->target;
	return 0;
}

void domlock_free(void *memory)
{
	free(memory);
}
