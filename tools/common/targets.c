/* SPDX-License-Identifier: MIT */
#include "common/targets.h"

#include "common/fail.h"
#include "common/flags.h"
#include "text/utf16.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Enough over the longest target for the space around it. The rest is dropped. */
enum { LINE_SIZE = DOMLOCK_TARGET_MAX + 1024 };

struct reader {
	uint8_t block[1 << 16];
	size_t at, end;
	bool after_return; /* the last line ended in CR, so an LF belongs to it */
	bool at_end;
	char line[LINE_SIZE];
	size_t length;
	size_t number;
};

static int next_byte(struct reader *reader)
{
	if (reader->at == reader->end && !reader->at_end) {
		/* Whoever feeds us a line at a time may be waiting for its answer. */
		output_flush();
		ssize_t got = read(STDIN_FILENO, reader->block, sizeof(reader->block));

		if (got < 0)
			fail(EXIT_FAILURE,
			     "cannot read standard input: %s; give it a file or a pipe",
			     strerror(errno));
		reader->at = 0;
		reader->end = (size_t)got;
		reader->at_end = got == 0;
	}
	return reader->at_end ? EOF : reader->block[reader->at++];
}

/* Lines end in LF, CRLF, CR or the end of the file. */
static bool next_line(struct reader *reader)
{
	int byte = next_byte(reader);

	if (byte == '\n' && reader->after_return)
		byte = next_byte(reader);
	if (byte == EOF)
		return false;
	reader->length = 0;
	for (; byte != EOF && byte != '\n' && byte != '\r'; byte = next_byte(reader))
		if (reader->length < LINE_SIZE)
			reader->line[reader->length++] = (char)byte;
	reader->after_return = byte == '\r';
	reader->number++;
	return true;
}

/* A raw key may have NUL bytes, so among those only a byte order mark tells. */
static void refuse_utf16(struct span first_line)
{
	if (wants_raw ? utf16_is_marked(first_line) : utf16_is_likely(first_line))
		fail(EXIT_FAILURE, "standard input is UTF-16; save it as UTF-8, or pipe it through "
		                   "'iconv -f UTF-16 -t UTF-8'");
}

/* A comment starts at a '#' that is first or follows a space, as a URL's fragment never does. */
static struct span drop_comment(struct span line)
{
	for (const char *at = line.at; at < line.end; at++)
		if (*at == '#' &&
		    (at == line.at || span_ends_with_space((struct span){line.at, at})))
			return (struct span){line.at, at};
	return line;
}

static struct domlock_target target_in(const struct reader *reader)
{
	struct span line = span_of(reader->line, reader->length);

	if (!wants_raw)
		line = span_trim(drop_comment(line));
	else if (reader->number == 1)
		span_take(&line, u8"\ufeff");
	return (struct domlock_target){line.at, span_length(line),
	                               wants_raw ? DOMLOCK_RAW : DOMLOCK_SITE};
}

/* `place` and `number` say where the target stood. Returns false if it was refused. */
static bool visit_one(const struct domlock_target *target, const char *place, size_t number,
                      target_visitor *visit, void *context)
{
	int code = visit(target, context);

	if (code != -EINVAL) {
		must(code);
		return true;
	}
	complain("%s %zu: %s", place, number, domlock_explain(code));
	must(visit(NULL, context));
	return false;
}

static bool visit_lines(target_visitor *visit, void *context)
{
	static struct reader reader;
	bool all_good = true;

	while (next_line(&reader)) {
		if (reader.number == 1)
			refuse_utf16(span_of(reader.line, reader.length));

		struct domlock_target target = target_in(&reader);

		/* The start of a line that was cut must not pass for the whole. */
		if (reader.length == LINE_SIZE)
			target = (struct domlock_target){reader.line, LINE_SIZE, target.kind};
		all_good &= visit_one(target.length ? &target : NULL, "line", reader.number, visit,
		                      context);
	}
	return all_good;
}

int targets_visit(char **operands, target_visitor *visit, void *context)
{
	bool all_good = *operands || visit_lines(visit, context);

	for (size_t i = 0; operands[i]; i++) {
		struct domlock_target target = target_from(operands[i]);

		all_good &= visit_one(&target, "target", i + 1, visit, context);
	}
	return all_good ? EXIT_SUCCESS : EXIT_FAILURE;
}
