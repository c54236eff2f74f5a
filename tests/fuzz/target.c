/* SPDX-License-Identifier: MIT */
/* Any bytes as a target. */
#include "fuzz/fuzz.h"
#include "keys/host.h"
#include "text/system_sites.h"

#include <errno.h>
#include <string.h>

static void check_key_is_its_own_key(struct sites *sites, const struct site *site)
{
	struct site again;

	HOLDS(site->length > 0 && site->length == strlen(site->key));
	for (const char *at = site->key; *at; at++)
		HOLDS(*at > ' ' && *at <= '~' && !(*at >= 'A' && *at <= 'Z'));
	HOLDS(sites_key(sites, site->key, site->length, &again) == 0);
	HOLDS(strcmp(again.key, site->key) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *target = (const char *)data;
	struct site general, host, domain;
	bool is_address;
	int error = host_parse(target, size, &general, &is_address);

	/* The short cut for plain hosts never disagrees with the general parser. */
	HOLDS(sites_key(system_sites(true), target, size, &host) == error);
	HOLDS(sites_key(system_sites(false), target, size, &domain) == error);
	if (error) {
		HOLDS(error == -EINVAL);
		HOLDS(strcmp(domlock_explain(error), domlock_strerror(error)) != 0);
		return 0;
	}
	HOLDS(strcmp(host.key, general.key) == 0);
	check_key_is_its_own_key(system_sites(true), &host);
	check_key_is_its_own_key(system_sites(false), &domain);

	/* The key is whole labels from the end of the host. */
	HOLDS(domain.length <= host.length);

	const char *tail = host.key + host.length - domain.length;

	HOLDS(strcmp(tail, domain.key) == 0);
	HOLDS(tail == host.key || (tail[-1] == '.' && !is_address));
	return 0;
}
