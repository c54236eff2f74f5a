/* SPDX-License-Identifier: MIT */
#include "permit/key.h"

#include "keys/address.h"

#include <stdio.h>

static bool fits_in_name(const struct key *key)
{
	return name_is_whole(&key->name) && !key->subdomain_length && !key->address;
}

int key_copy(struct key *to, const struct key *from)
{
	size_t host_length = from->subdomain_length + from->length;
	size_t address_size = from->address ? strlen(from->address) + 1 : 0;
	char *bytes =
		fits_in_name(from) ? (char *)to->name.words : malloc(host_length + address_size);

	if (!bytes)
		return error_plain(-ENOMEM);
	*to = *from;
	memcpy(bytes, from->bytes - from->subdomain_length, host_length);
	to->bytes = bytes + from->subdomain_length;
	if (from->address)
		to->address = memcpy(bytes + host_length, from->address, address_size);
	to->memo = NULL;
	return 0;
}

void key_drop(struct key *key)
{
	if (!fits_in_name(key))
		free((char *)key->bytes - key->subdomain_length);
}

bool key_in_scope(const struct key *site, enum domlock_kind scope, struct span *out)
{
	struct span host = {site->bytes - site->subdomain_length, site->bytes + site->length};

	*out = host;
	if (scope == DOMLOCK_TOTAL)
		*out = span_of("*", 1);
	else if (scope == DOMLOCK_ADDRESS && site->address)
		*out = span_of(site->address, strlen(site->address));
	else if (scope == DOMLOCK_ADDRESS && *host.at == '[')
		*out = (struct span){host.at + 1, host.end - 1};
	else if (scope == DOMLOCK_ADDRESS)
		return ascii_is_digit(host.end[-1]) && address_ends_in_number(host);
	return true;
}

const char *key_format(const struct key *key, char out[static KEY_TEXT_SIZE])
{
	static const char *const prefixes[] = {
		[DOMLOCK_SITE] = "",      [DOMLOCK_RAW] = "raw:",    [DOMLOCK_GROUP] = "group:",
		[DOMLOCK_HOST] = "host:", [DOMLOCK_ADDRESS] = "ip:", [DOMLOCK_TOTAL] = "total:"};

	snprintf(out, KEY_TEXT_SIZE, "%s%.*s", prefixes[key->kind],
	         QUOTE(span_of(key->bytes, key->length)));
	return out;
}
