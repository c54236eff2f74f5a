/* SPDX-License-Identifier: MIT */
#include "list/lines.h"

#include "common/fail.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static struct {
	char block[(1 << 16) + 1]; /* with a NUL after what was read */
	char *at, *end;
	bool at_end;
} input;

static void refill(void)
{
	/* Whoever feeds us a line at a time may be waiting for its answer. */
	output_flush();

	ssize_t got = read(STDIN_FILENO, input.block, sizeof(input.block) - 1);

	if (got < 0)
		fail(EXIT_FAILURE, "cannot read standard input: %s; give it a file or a pipe",
		     strerror(errno));
	input.at = input.block;
	input.end = input.block + got;
	*input.end = '\0';
	input.at_end = got == 0;
}

static bool has_more(void)
{
	if (input.at == input.end && !input.at_end)
		refill();
	return !input.at_end;
}

bool line_next(struct line *out)
{
	static char text[LINE_SIZE + 1];
	static bool after_return; /* the last line ended in CR, so an LF belongs to it */
	static size_t number;
	size_t length = 0;

	if (after_return && has_more() && *input.at == '\n')
		input.at++;
	if (!has_more())
		return false;
	while (has_more() && *input.at != '\n' && *input.at != '\r') {
		size_t run = 1 + strcspn(input.at + 1, "\r\n"); /* the first may be a NUL */
		size_t kept = run < LINE_SIZE - length ? run : LINE_SIZE - length;

		memcpy(text + length, input.at, kept);
		length += kept;
		input.at += run;
	}
	after_return = has_more() && *input.at++ == '\r';
	text[length] = '\0';
	*out = (struct line){span_of(text, length), ++number};
	return true;
}
