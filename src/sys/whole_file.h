/* SPDX-License-Identifier: MIT */
/* Reads a regular file into memory. */
#ifndef DOMLOCK_WHOLE_FILE_H
#define DOMLOCK_WHOLE_FILE_H

#include <stddef.h>

struct whole_file {
	char *bytes; /* free() it */
	size_t size;
};

/*
 * `what` goes before the path in messages, such as "the suffix list". Anything but a regular
 * file of at most `most` bytes is -EINVAL, so a pipe cannot make the caller wait.
 */
int whole_file_read(const char *what, const char *path, size_t most, struct whole_file *out);

#endif
