/* SPDX-License-Identifier: MIT */
#include "table/file.h"

#include "format/table.h"
#include "sys/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { TMPFS = 0x01021994, TABLE_NAME_MAX = 200, RESERVE_STEP = 1 << 20, STAT_BLOCK = 512 };

int file_init(struct file *file, const char *table)
{
	int length;

	*file = (struct file){0};
	descriptor_init(&file->descriptor);
	if (!table) {
		table = secure_getenv("DOMLOCK_TABLE");
		table = table && *table ? table : "default";
	}
	file->is_named = !strchr(table, '/');

	if (file->is_named) {
		if (!*table || strlen(table) > TABLE_NAME_MAX)
			return error_set(-EINVAL, "a table's name has 1 to %d bytes",
			                 TABLE_NAME_MAX);
		length = asprintf(&file->path, "/dev/shm/domlock.%s", table);
	} else if (*table == '/') {
		length = asprintf(&file->path, "%s", table);
	} else {
		char *directory = getcwd(NULL, 0);

		if (!directory)
			return error_from_errno("find", table);
		length = asprintf(&file->path, "%s/%s", directory, table);
		free(directory);
	}
	if (length < 0) {
		file->path = NULL;
		return error_plain(-ENOMEM);
	}
	return 0;
}

void file_destroy(struct file *file)
{
	file_close(file);
	free(file->path);
}

int file_require_tmpfs(int fd, const char *path)
{
	struct statfs system;

	if (fstatfs(fd, &system) < 0)
		return error_from_errno("examine", path);
	/* On a disk, a table would outlive a reboot with its members still alive. */
	if (system.f_type != TMPFS)
		return error_set(-EMEDIUMTYPE, "%.300s is not on a tmpfs; use a path in /dev/shm",
		                 path);
	return 0;
}

/* Touching a hole of a full tmpfs raises SIGBUS, so a table has none. */
int file_reserve(int fd, size_t size, const char *path)
{
	struct statfs system;
	struct stat status;
	int error = 0;

	if (fstatfs(fd, &system) < 0 || fstat(fd, &status) < 0)
		return error_from_errno("examine", path);
	if (system.f_blocks &&
	    (uint64_t)system.f_bavail * system.f_bsize + (uint64_t)status.st_blocks * STAT_BLOCK <
	            size)
		error = ENOSPC;

	/* In steps, because a signal undoes the step that it interrupts. */
	for (size_t done = 0; done < size && (!error || error == EINTR);) {
		size_t step = size - done < RESERVE_STEP ? size - done : RESERVE_STEP;

		error = posix_fallocate(fd, (off_t)done, (off_t)step);
		done += error ? 0 : step;
	}
	if (error == ENOSPC)
		return error_set(-ENOSPC,
		                 "the tmpfs has no room for the %zu KiB of %.300s; enlarge it, or "
		                 "create a smaller table",
		                 size / 1024, path);
	errno = error;
	return error ? error_from_errno("reserve memory for", path) : 0;
}

static int explain_open_failure(const char *path)
{
	switch (errno) {
	case ENOENT:
		return error_set(-ENOENT, "there is no table at %.300s", path);
	case ELOOP:
		return error_set(-ELOOP, "%.300s is a symbolic link; give the table's own path",
		                 path);
	case EISDIR:
	case ENXIO:
		return error_set(-EPROTO, "%.300s is not a domlock table", path);
	case EACCES:
		return error_set(-EACCES,
		                 "no permission to open %.300s; to share a table, create it with a "
		                 "mode and a group",
		                 path);
	default:
		return error_from_errno("open", path);
	}
}

static int open_and_map(struct file *file, uint64_t flags)
{
	bool writes = !(flags & DOMLOCK_READ_ONLY);
	/* O_NONBLOCK: a FIFO at the path must not hang us. */
	int how = (writes ? O_RDWR : O_RDONLY) | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
	struct stat status;

	if (descriptor_adopt(&file->descriptor, open(file->path, how)) < 0)
		return explain_open_failure(file->path);

	int fd = file->descriptor.fd;
	int error = file_require_tmpfs(fd, file->path);

	if (error)
		return error;
	if (fstat(fd, &status) < 0)
		return error_from_errno("examine", file->path);
	if (file->is_named && !(flags & DOMLOCK_ANY_OWNER) && status.st_uid != 0 &&
	    status.st_uid != geteuid())
		return error_set(-EACCES,
		                 "%.300s belongs to user %u; to trust it, opt in or give its path",
		                 file->path, (unsigned)status.st_uid);
	if (!S_ISREG(status.st_mode) || status.st_size < (off_t)sizeof(struct shm_header))
		return error_set(-EPROTO, "%.300s is not a domlock table", file->path);

	void *base = mmap(NULL, (size_t)status.st_size, PROT_READ | (writes ? PROT_WRITE : 0),
	                  MAP_SHARED, fd, 0);

	if (base == MAP_FAILED)
		return error_from_errno("map", file->path);
	file->base = base;
	file->size = (size_t)status.st_size;
	file->device = status.st_dev;
	file->inode = status.st_ino;
	/* The mapping holds the open file too, and with it our locks. */
	return madvise(base, file->size, MADV_DONTFORK) < 0 ? error_from_errno("map", file->path)
	                                                    : 0;
}

int file_open(struct file *file, uint64_t flags)
{
	forks_hold();

	int error = open_and_map(file, flags);

	forks_allow();
	return error;
}

void file_close(struct file *file)
{
	if (file->base)
		munmap(file->base, file->size);
	file->base = NULL;
	descriptor_close(&file->descriptor);
}

static bool is_this_file(const struct file *file, const struct stat *status)
{
	return status->st_dev == file->device && status->st_ino == file->inode;
}

int file_verify(const struct file *file)
{
	struct stat status;
	bool is_current;

	if (file->descriptor.fd < 0)
		return 0;
	if (lstat(file->path, &status) == 0)
		is_current = is_this_file(file, &status);
	else if (errno == ENOENT || errno == ENOTDIR)
		is_current = false;
	else /* out of sight, as after giving up root */
		is_current = fstat(descriptor_get(&file->descriptor), &status) == 0 &&
		             status.st_nlink > 0;
	return is_current ? 0 : -EIDRM;
}

static struct flock range(short type, off_t start, off_t length)
{
	return (struct flock){
		.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
}

bool file_try_lock(const struct file *file, off_t start, off_t length)
{
	struct flock lock = range(F_WRLCK, start, length);

	return fcntl(descriptor_get(&file->descriptor), F_OFD_SETLK, &lock) == 0;
}

int file_lock(const struct file *file, off_t byte)
{
	struct flock lock = range(F_WRLCK, byte, 1);
	int fd = descriptor_get(&file->descriptor);

	if (fd < 0)
		return error_set(
			-EBADF,
			"this program has closed the descriptor of %.300s; open the table again",
			file->path);
	while (fcntl(fd, F_OFD_SETLKW, &lock) < 0)
		if (errno != EINTR)
			return error_from_errno("lock", file->path);
	return 0;
}

void file_unlock(const struct file *file, off_t byte)
{
	struct flock lock = range(F_UNLCK, byte, 1);

	fcntl(descriptor_get(&file->descriptor), F_OFD_SETLK, &lock);
}

bool file_is_locked(const struct file *file, off_t start, off_t length)
{
	struct flock lock = range(F_WRLCK, start, length);

	/* Another file, under a reused number, would show no members' locks. */
	return fcntl(file->descriptor.fd, F_OFD_GETLK, &lock) < 0 || lock.l_type != F_UNLCK ||
	       descriptor_get(&file->descriptor) < 0;
}
