/* SPDX-License-Identifier: MIT */
/* Reads a list of URLs as people save them: one a line, in UTF-8, with # comments. */
#ifndef URL_FILE_H
#define URL_FILE_H

#include <stdbool.h>
#include <stdio.h>

struct url_file {
	const char *name;
	FILE *stream;
	size_t line_number;
	char *buffer; /* getline()'s; free() it */
	size_t capacity;
	char *rest, *end; /* what is still to be read of it */
};

/*
 * Moves to the next line that has more than blanks and a comment; false at the
 * end. Either *url or *problem is set, the other is NULL. Exits if the file
 * cannot be read at all. LC_CTYPE must be a UTF-8 locale.
 */
bool url_file_next(struct url_file *file, const char **url, const char **problem);

#endif
