/* SPDX-License-Identifier: MIT */
#include "keys/suffixes.h"

#include "keys/sites.h"
#include "sys/error.h"
#include "sys/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Far below any real list. Some versions of libpsl free an empty compiled one twice. */
enum { LIST_MIN = 256 };

static bool is_suffix(const psl_ctx_t *suffixes, const char *name)
{
	return psl_is_public_suffix2(suffixes, name, PSL_TYPE_ICANN);
}

/* Tells a real list from a file that is cut short or is something else. These lie far apart. */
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

static int read_open_list(int fd, const char *path, void **list, size_t *size)
{
	struct stat status;
	psl_ctx_t *suffixes;

	if (fstat(fd, &status) < 0)
		return error_from_errno("read", path);
	if (!S_ISREG(status.st_mode) || status.st_size > (off_t)SITES_LIST_MAX)
		return -ENOPKG;

	char *bytes = malloc((size_t)status.st_size + SUFFIXES_SEAL_SIZE);

	if (!bytes)
		return error_plain(-ENOMEM);

	ssize_t got;

	do
		got = read(fd, bytes, (size_t)status.st_size);
	while (got < 0 && errno == EINTR);

	size_t sealed_size = got == status.st_size ? suffixes_seal(bytes, (size_t)got) : 0;
	int error = suffixes_load(bytes, sealed_size, &suffixes);

	if (error) {
		free(bytes);
		return error == -EUCLEAN ? -ENOPKG : error;
	}
	psl_free(suffixes);
	*list = bytes;
	*size = sealed_size;
	return 0;
}

/* -ENOPKG: there is no usable list here. */
static int read_list(const char *path, void **list, size_t *size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (fd < 0 && (errno == EMFILE || errno == ENFILE || errno == ENOMEM))
		return error_from_errno("open", path);
	if (fd < 0)
		return -ENOPKG;

	int error = read_open_list(fd, path, list, size);

	close(fd);
	return error;
}

int sites_read_system_list(void **list, size_t *size)
{
	/* Compiled lists come first: they are a fifth of the size and need no parsing. */
	const char *const paths[] = {
		psl_dist_filename(),
		"/usr/share/publicsuffix/public_suffix_list.dafsa",
		"/usr/share/publicsuffix/public_suffix_list.dat",
		"/usr/local/share/publicsuffix/public_suffix_list.dat",
		psl_builtin_filename(),
	};

	for (size_t i = 0; i < sizeof(paths) / sizeof(*paths); i++) {
		/* A relative name is left over from libpsl's build. */
		int error = paths[i][0] == '/' ? read_list(paths[i], list, size) : -ENOPKG;

		if (error != -ENOPKG)
			return error;
	}
	return error_set(
		-ENOPKG,
		"no usable Public Suffix List in /usr/share/publicsuffix; install the "
		"package publicsuffix (Debian, Ubuntu) or publicsuffix-list (Fedora, Arch)");
}
