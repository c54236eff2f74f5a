/* SPDX-License-Identifier: MIT */
/* Reading a regular file into memory, and replacing one. */
#ifndef DOMLOCK_WHOLE_FILE_H
#define DOMLOCK_WHOLE_FILE_H

#include <stddef.h>
#include <sys/stat.h>

struct whole_file {
	char *bytes; /* free() it */
	size_t size;
};

/*
 * `what` goes before the path in messages, such as "the suffix list". Anything but a regular
 * file of at most `most` bytes is -EINVAL, so a pipe cannot make the caller wait.
 */
int whole_file_read(const char *what, const char *path, size_t most, struct whole_file *out);

/* The same for only the first `length` bytes, of a file of any size. */
int whole_file_read_start(const char *what, const char *path, size_t length,
                          struct whole_file *out);

/*
 * A crash at any point leaves the old contents or the new, and the new are on the disk when it
 * returns 0. The file gets the permissions of `like`, as far as the caller may give them.
 */
int whole_file_replace(const char *path, const struct whole_file *contents,
                       const struct stat *like);

#endif
