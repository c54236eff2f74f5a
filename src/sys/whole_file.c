/* SPDX-License-Identifier: MIT */
#include "sys/whole_file.h"

#include "sys/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ACTION_SIZE = 80 };

static int cannot_read(const char *what, const char *path)
{
	char action[ACTION_SIZE];
	int cause = errno;

	snprintf(action, sizeof(action), "read %s", what);
	errno = cause;
	return error_from_errno(action, path);
}

static int read_all(int fd, const char *what, const char *path, size_t most, struct whole_file *out)
{
	struct stat status;

	if (fstat(fd, &status) < 0)
		return cannot_read(what, path);
	if (!S_ISREG(status.st_mode))
		return error_set(-EINVAL, "%s %.300s is not a regular file", what, path);
	if ((uint64_t)status.st_size > most)
		return error_set(-EINVAL, "%s %.300s is over the limit of %zu bytes", what, path,
		                 most);

	size_t size = (size_t)status.st_size;

	if (!(out->bytes = malloc(size ? size : 1)))
		return error_plain(-ENOMEM);
	while (out->size < size) {
		ssize_t got = read(fd, out->bytes + out->size, size - out->size);

		if (got > 0)
			out->size += (size_t)got;
		else if (got == 0)
			break;
		else if (errno != EINTR)
			return cannot_read(what, path);
	}
	return 0;
}

int whole_file_read(const char *what, const char *path, size_t most, struct whole_file *out)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	*out = (struct whole_file){0};
	if (fd < 0)
		return cannot_read(what, path);

	int error = read_all(fd, what, path, most, out);

	close(fd);
	if (error) {
		free(out->bytes);
		*out = (struct whole_file){0};
	}
	return error;
}
