/* SPDX-License-Identifier: MIT */
#include "url_file.h"

#include <domlock.h>
#include <err.h>
#include <stdlib.h>
#include <wchar.h>
#include <wctype.h>

/* The next line, whose length goes to *length; NULL at the end. */
static char *read_line(struct url_file *file, size_t *length)
{
	if (file->rest == file->end) {
		ssize_t size = getline(&file->buffer, &file->capacity, file->stream);

		if (size < 0 && !feof(file->stream))
			err(EXIT_FAILURE, "%s", file->name);
		if (size < 0)
			return NULL;
		file->rest = file->buffer;
		file->end = file->buffer + size;
	}

	/* getline() stops only at LF, but a line may end in CRLF or CR too. */
	char *line = file->rest;

	while (file->rest < file->end && *file->rest != '\r' && *file->rest != '\n')
		file->rest++;
	*length = file->rest - line;
	file->rest += *file->rest == '\r';
	file->rest += *file->rest == '\n';
	file->line_number++;
	return line;
}

/* White space, no-break and zero-width spaces, and the byte-order mark. */
static bool is_blank(wchar_t character)
{
	return iswspace(character) ||
	       (character && wcschr(L"\u00a0\u2007\u202f\u200b\ufeff", character));
}

/* Finds the line's one word, if it has any. Returns what is wrong, or NULL. */
static const char *find_word(char *line, size_t length, const char **word)
{
	char *start = NULL;
	char *end = NULL;
	mbstate_t state = {0};

	for (char *at = line; at < line + length;) {
		wchar_t character;
		size_t size = mbrtowc(&character, at, line + length - at, &state);

		if (size == (size_t)-1 || size == (size_t)-2)
			return "not UTF-8";
		if (!is_blank(character)) {
			if (character == '#' && at != end) /* within a word it starts a fragment */
				break;
			if (character == 0)
				return "has a control character, or the file is in UTF-16; save it "
				       "as UTF-8";
			if (iswcntrl(character))
				return "has a control character";
			if (start && at != end)
				return "has more than one word; write a space in a URL as %20";
			start = start ? start : at;
			end = at + size;
		}
		at += size;
	}
	if (end)
		*end = '\0';
	*word = start;
	return NULL;
}

bool url_file_next(struct url_file *file, const char **url, const char **problem)
{
	size_t length;
	char *line;

	*url = *problem = NULL;
	while (!*url && !*problem && (line = read_line(file, &length)))
		*problem = length > DOMLOCK_TARGET_MAX ? "longer than 64 KiB"
		                                       : find_word(line, length, url);
	return *url || *problem;
}
