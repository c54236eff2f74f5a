/* SPDX-License-Identifier: MIT */
/* A table is built in a file with no name, so a creator that dies leaves nothing behind. */
#include "table/file.h"

#include "sys/clock.h"
#include "sys/error.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TURN_WAIT_MS = 2000 };

static int fill_and_link(int fd, const char *path, const struct blueprint *blueprint)
{
	char own_path[sizeof("/proc/thread-self/fd/2147483647")];
	int error = file_reserve(fd, blueprint->size, path);

	if (error)
		return error;

	void *base = mmap(NULL, blueprint->size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (base == MAP_FAILED)
		return error_from_errno("map", path);
	error = blueprint->fill(base, blueprint->context);
	munmap(base, blueprint->size);
	if (error)
		return error;

	if (fchown(fd, (uid_t)-1, blueprint->group) < 0)
		return error_from_errno("set the group of", path);
	if (fchmod(fd, blueprint->mode) < 0)
		return error_from_errno("set the mode of", path);
	/* Commit. */
	snprintf(own_path, sizeof(own_path), "/proc/thread-self/fd/%d", fd);
	if (linkat(AT_FDCWD, own_path, AT_FDCWD, path, AT_SYMLINK_FOLLOW) < 0)
		return error_from_errno("create", path);
	return 0;
}

static int explain_create_failure(const char *path)
{
	/* Linux has O_TMPFILE on every tmpfs, so this is something that stands in for it. */
	if (errno == EOPNOTSUPP)
		return error_set(-EOPNOTSUPP,
		                 "cannot create %.300s: O_TMPFILE is refused here; create it "
		                 "outside any sandbox that lacks it, such as gVisor",
		                 path);
	return error_from_errno("create", path);
}

static int build(int directory, const char *path, const struct blueprint *blueprint)
{
	struct descriptor file;

	descriptor_init(&file);
	forks_hold();

	int error = descriptor_adopt(&file,
	                             openat(directory, ".", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600));

	error = error ? explain_create_failure(path) : 0;
	forks_allow();
	if (!error)
		error = fill_and_link(file.fd, path, blueprint);
	descriptor_close(&file);
	return error;
}

static bool exists(const char *path)
{
	struct stat status;

	return lstat(path, &status) == 0;
}

/*
 * Racing creators can fill a small tmpfs between them although it has room for
 * one table. So each holds a shared lock on the directory, and one that finds
 * no room tries again alone. flock() has no timeout, hence the polling: a
 * stopped creator must not hang the rest.
 */
static int build_in_turn(int directory, const char *path, const struct blueprint *blueprint)
{
	static const struct timespec pause = {.tv_nsec = MILLISECOND};

	if (flock(directory, LOCK_SH | LOCK_NB) == 0) {
		int error = build(directory, path, blueprint);

		if (error != -ENOSPC)
			return error;
		flock(directory, LOCK_UN);
	}
	for (int waited = 0; waited < TURN_WAIT_MS; waited++) {
		if (exists(path) || flock(directory, LOCK_EX | LOCK_NB) == 0)
			break;
		nanosleep(&pause, NULL);
	}
	return exists(path) ? -EEXIST : build(directory, path, blueprint);
}

int file_create(const struct file *file, const struct blueprint *blueprint)
{
	struct rlimit limit;

	/* Going past this limit raises SIGXFSZ. */
	if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < blueprint->size)
		return error_set(-EFBIG, "%.300s would pass the limit on file size; see ulimit -f",
		                 file->path);

	char *copy = strdup(file->path);

	if (!copy)
		return error_plain(-ENOMEM);

	int directory = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	int error = directory < 0 ? error_from_errno("create", file->path)
	                          : file_require_tmpfs(directory, file->path);

	free(copy);
	if (!error)
		error = exists(file->path) ? -EEXIST
		                           : build_in_turn(directory, file->path, blueprint);
	if (directory >= 0) {
		flock(directory, LOCK_UN); /* a child forked meanwhile shares the lock */
		close(directory);
	}
	return error == -EEXIST ? error_set(-EEXIST, "%.300s exists already", file->path) : error;
}

int file_map_private(struct file *file, const struct blueprint *blueprint)
{
	void *base = mmap(NULL, blueprint->size, PROT_READ | PROT_WRITE,
	                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (base == MAP_FAILED)
		return error_plain(-ENOMEM);
	madvise(base, blueprint->size, MADV_DONTFORK);

	int error = blueprint->fill(base, blueprint->context);

	if (error) {
		munmap(base, blueprint->size);
		return error;
	}
	file->base = base;
	file->size = blueprint->size;
	return 0;
}
