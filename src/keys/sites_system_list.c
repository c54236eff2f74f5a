/* SPDX-License-Identifier: MIT */
/* Finds the system's Public Suffix List. */
#include "keys/sites.h"
#include "keys/suffixes.h"
#include "sys/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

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
