/* SPDX-License-Identifier: MIT */
#include "sys/whole_file.h"

#include "sys/error.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { ACTION_SIZE = 80, READ_AND_WRITE = 0666 };

static int cannot_read(const char *what, const char *path)
{
	char action[ACTION_SIZE];
	int cause = errno;

	snprintf(action, sizeof(action), "read %s", what);
	errno = cause;
	return error_from_errno(action, path);
}

static int read_all(int fd, const char *what, const char *path, size_t most, bool may_cut,
                    struct whole_file *out)
{
	struct stat status;

	if (fstat(fd, &status) < 0)
		return cannot_read(what, path);
	if (!S_ISREG(status.st_mode))
		return error_set(-EINVAL, "%s %.300s is not a regular file", what, path);
	if ((uint64_t)status.st_size > most && !may_cut)
		return error_set(-EINVAL, "%s %.300s is over the limit of %zu bytes", what, path,
		                 most);

	size_t size = (uint64_t)status.st_size > most ? most : (size_t)status.st_size;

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

static int open_and_read(const char *what, const char *path, size_t most, bool may_cut,
                         struct whole_file *out)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	*out = (struct whole_file){0};
	if (fd < 0)
		return cannot_read(what, path);

	int error = read_all(fd, what, path, most, may_cut, out);

	close(fd);
	if (error) {
		free(out->bytes);
		*out = (struct whole_file){0};
	}
	return error;
}

int whole_file_read(const char *what, const char *path, size_t most, struct whole_file *out)
{
	return open_and_read(what, path, most, false, out);
}

int whole_file_read_start(const char *what, const char *path, size_t length, struct whole_file *out)
{
	return open_and_read(what, path, length, true, out);
}

/* Only root can give a file away, and only a member of a group can give it to that group. */
static int take_permissions(int fd, const struct stat *like)
{
	mode_t mode = like->st_mode & READ_AND_WRITE;

	/* Our own group must not get what was meant for that one. */
	if (fchown(fd, like->st_uid, like->st_gid) < 0 && fchown(fd, (uid_t)-1, like->st_gid) < 0)
		mode = (mode & ~(mode_t)S_IRWXG) | (mode & S_IRWXO) << 3;
	return fchmod(fd, mode);
}

static int write_all(int fd, const struct whole_file *contents)
{
	for (size_t done = 0; done < contents->size;) {
		ssize_t written = write(fd, contents->bytes + done, contents->size - done);

		if (written < 0 && errno != EINTR)
			return -1;
		done += written > 0 ? (size_t)written : 0;
	}
	return 0;
}

/* Makes `temporary`, and then renames it. Dying before that leaves it behind, and the old file. */
static int write_and_rename(char *temporary, const char *path, const struct whole_file *contents,
                            const struct stat *like)
{
	int fd = mkostemp(temporary, O_CLOEXEC), error = 0;

	if (fd < 0)
		return error_from_errno("write", path);
	if (write_all(fd, contents) < 0 || take_permissions(fd, like) < 0 || fsync(fd) < 0 ||
	    rename(temporary, path) < 0) {
		error = error_from_errno("write", path);
		unlink(temporary);
	}
	close(fd);
	return error;
}

static int open_directory_of(const char *path)
{
	char *copy = strdup(path);
	int fd = copy ? open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
	int result = fd < 0 ? error_from_errno("write", path) : fd;

	free(copy);
	return result;
}

int whole_file_replace(const char *path, const struct whole_file *contents, const struct stat *like)
{
	struct rlimit limit;
	struct stat old;
	char *temporary;

	/* Renaming would destroy a device or a link, such as /dev/stdout. */
	if (!*path || (lstat(path, &old) == 0 && !S_ISREG(old.st_mode)))
		return error_set(-EINVAL,
		                 "'%.300s' is not a regular file; name one by its own path", path);
	/* Going past this limit raises SIGXFSZ. */
	if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < contents->size)
		return error_set(-EFBIG, "%.300s would pass the limit on file size; see ulimit -f",
		                 path);
	if (asprintf(&temporary, "%s.XXXXXX", path) < 0)
		return error_plain(-ENOMEM);

	/* First, so that a directory that could not be synced keeps the old file. */
	int directory = open_directory_of(path);
	int error = directory < 0 ? directory : write_and_rename(temporary, path, contents, like);

	if (!error && fsync(directory) < 0)
		error = error_from_errno("sync the directory of", path);
	if (directory >= 0)
		close(directory);
	free(temporary);
	return error;
}
