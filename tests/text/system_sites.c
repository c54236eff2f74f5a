/* SPDX-License-Identifier: MIT */
#include "text/system_sites.h"

#include "keys/suffix_source.h"

#include <stdio.h>
#include <stdlib.h>

struct sites *system_sites(bool exact_host)
{
	static struct sites *made[2];
	static void *list;
	static size_t size;
	int error = list ? 0 : suffix_source_read(NULL, &list, &size);

	if (!error && !made[exact_host])
		error = sites_new(list, size, exact_host, 0, &made[exact_host]);
	if (error) {
		fprintf(stderr, "%s\n", domlock_explain(error));
		abort();
	}
	return made[exact_host];
}
