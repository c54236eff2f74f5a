/* SPDX-License-Identifier: MIT */
/* Whole files, in and out. */
#ifndef TOOLS_FILE_H
#define TOOLS_FILE_H

#include <stddef.h>
#include <stdnoreturn.h>

const char *file_name_for_messages(const char *path);

/* Reads a file ("-" is standard input) of at most `most` bytes. Good until the next call. */
const char *file_read(const char *path, size_t most, size_t *length);

/* The same, but of a longer file it reads the first `most` bytes. */
const char *file_read_start(const char *path, size_t most, size_t *length);

/* The first `most` bytes of a regular file, to free(); NULL if it is none or cannot be read. */
char *file_try_read(const char *path, size_t most, size_t *length);

/* Reads the rest of standard input, and drops it. */
void file_drain_input(void);

noreturn void file_refuse_utf16_input(void);

/* Writes a regular file such that a reader sees the whole old one or the whole new one. */
void file_replace(const char *path, const char *contents, size_t length);

#endif
