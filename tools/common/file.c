/* SPDX-License-Identifier: MIT */
#include "common/file.h"

#include "common/fail.h"

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *file_name_for_messages(const char *path)
{
	return strcmp(path, "-") == 0 ? "standard input" : path;
}

static noreturn void fail_to_read(const char *verb, const char *path)
{
	char action[PATH_MAX];
	int error = errno;
	bool is_path_at_fault = error == ENOENT || error == ENOTDIR || error == EISDIR ||
	                        error == ELOOP || error == ENAMETOOLONG;

	snprintf(action, sizeof(action), "%s %s", verb, path);
	fail_errno(action, error, is_path_at_fault ? "check the path" : NULL);
}

const char *file_read_start(const char *path, size_t most, size_t *length)
{
	static char *contents;
	FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");

	path = file_name_for_messages(path);
	if (!file)
		fail_to_read("open", path);

	/* Pages that are never filled cost nothing, and a pipe does not tell its size. */
	contents = allocated(realloc(contents, most));
	*length = fread(contents, 1, most, file);
	if (ferror(file))
		fail_to_read("read", path);
	if (file != stdin)
		fclose(file);
	return contents;
}

const char *file_read(const char *path, size_t most, size_t *length)
{
	const char *contents = file_read_start(path, most + 1, length);

	if (*length > most)
		fail(EXIT_FAILURE, "%s is over the limit of %zu bytes; shorten it",
		     file_name_for_messages(path), most);
	return contents;
}

char *file_try_read(const char *path, size_t most, size_t *length)
{
	struct stat status;
	FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;

	if (!file)
		return NULL;

	char *contents = allocated(malloc(most));

	*length = fread(contents, 1, most, file);
	if (ferror(file)) {
		free(contents);
		contents = NULL;
	}
	fclose(file);
	return contents;
}

void file_drain_input(void)
{
	static char block[1 << 16];

	while (fread(block, 1, sizeof(block), stdin) == sizeof(block))
		continue;
}

void file_refuse_utf16_input(void)
{
	fail(EXIT_FAILURE, "standard input is UTF-16; save it as UTF-8, or pipe it through "
	                   "'iconv -f UTF-16 -t UTF-8'");
}

/* Fills and closes a file that mkstemp() made. Returns an errno. */
static int fill(int fd, mode_t mode, const char *contents, size_t length)
{
	int error = fchmod(fd, mode) < 0 ? errno : 0;

	while (!error && length) {
		ssize_t written = write(fd, contents, length);

		if (written < 0) {
			error = errno;
		} else {
			contents += written;
			length -= (size_t)written;
		}
	}
	return close(fd) < 0 && !error ? errno : error;
}

static mode_t mode_for_new_file(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return DEFFILEMODE & ~mask;
}

void file_replace(const char *path, const char *contents, size_t length)
{
	struct stat old;
	bool exists = lstat(path, &old) == 0;

	/* Renaming would destroy a device or a link, such as /dev/stdout. */
	if (exists && !S_ISREG(old.st_mode))
		fail(EXIT_FAILURE, "%s is not a regular file; name one, or use a redirection",
		     path);

	/* The suffix keeps a reader of *.prom away from the unfinished file. */
	char temporary[PATH_MAX];

	if (snprintf(temporary, sizeof(temporary), "%s.XXXXXX", path) >= (int)sizeof(temporary))
		fail(EXIT_FAILURE, "the path %.100s... is too long; shorten it", path);

	int fd = mkstemp(temporary);
	mode_t mode = exists ? old.st_mode & ACCESSPERMS : mode_for_new_file();
	int error = fd < 0 ? errno : fill(fd, mode, contents, length);

	if (!error && rename(temporary, path) < 0)
		error = errno;
	if (!error)
		return;
	if (fd >= 0)
		unlink(temporary);
	fail(EXIT_FAILURE,
	     "cannot write %s: %s; its directory must exist, be writable and have room", path,
	     strerror(error));
}
