/* SPDX-License-Identifier: MIT */
#include "keys/suffixes.h"

#include "sys/error.h"
#include "sys/hash.h"

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* Keeps an empty list from libpsl, which may free it twice. Real lists are far larger. */
enum { LIST_MIN = 256 };

static bool is_suffix(const psl_ctx_t *suffixes, const char *name)
{
	return psl_is_public_suffix2(suffixes, name, PSL_TYPE_ICANN);
}

/* Samples the list from start to end, to catch a file that is cut short or is something else. */
static bool is_plausible(const psl_ctx_t *suffixes)
{
	return is_suffix(suffixes, "com.au") && is_suffix(suffixes, "ne.jp") &&
	       is_suffix(suffixes, "co.uk") && is_suffix(suffixes, "org.za") &&
	       !is_suffix(suffixes, "example.com");
}

size_t suffixes_seal(void *list, size_t size)
{
	uint64_t checksum = XXH3_64bits(list, size);

	memcpy((char *)list + size, &checksum, SUFFIXES_SEAL_SIZE);
	return size + SUFFIXES_SEAL_SIZE;
}

static bool is_sealed(const void *list, size_t size)
{
	uint64_t checksum;

	if (size < LIST_MIN || size > SITES_LIST_MAX)
		return false;
	size -= SUFFIXES_SEAL_SIZE;
	memcpy(&checksum, (const char *)list + size, SUFFIXES_SEAL_SIZE);
	return checksum == XXH3_64bits(list, size);
}

static int load_from_memory(const void *list, size_t size, psl_ctx_t **out)
{
	*out = NULL;
	if (is_sealed(list, size)) {
		FILE *stream = fmemopen((void *)list, size - SUFFIXES_SEAL_SIZE, "r");

		if (!stream)
			return error_plain(-ENOMEM);
		errno = 0;
		*out = psl_load_fp(stream);

		bool out_of_memory = !*out && errno == ENOMEM;

		fclose(stream);
		if (out_of_memory)
			return error_plain(-ENOMEM);
	}
	if (*out && is_plausible(*out))
		return 0;
	psl_free(*out);
	return error_set(-EUCLEAN, "the table's Public Suffix List is damaged; recreate the table");
}

int suffixes_load(const void *list, size_t size, psl_ctx_t **out)
{
	int state;

	/* This runs inside an acquire, and POSIX lets stdio be a cancellation point. */
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);

	int error = load_from_memory(list, size, out);

	pthread_setcancelstate(state, NULL);
	return error;
}

size_t suffixes_find_domain(const psl_ctx_t *suffixes, const char *host)
{
	const char *domain = host;

	/* psl_registrable_domain() would use the private section too. */
	for (const char *rest = host, *dot; (dot = strchr(rest, '.')); rest = dot + 1) {
		if (is_suffix(suffixes, rest))
			break;
		domain = rest;
	}
	return (size_t)(domain - host);
}
