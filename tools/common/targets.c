/* SPDX-License-Identifier: MIT */
#include "common/targets.h"

#include "common/fail.h"
#include "common/file.h"
#include "common/table.h"
#include "text/utf16.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Enough over the longest target for the space around it. The rest is dropped. */
enum { LINE_SIZE = DOMLOCK_TARGET_MAX + 1024 };

const char *targets_rule_file;
bool targets_by_exact_host;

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
		file_refuse_utf16_input();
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

static struct span word_in(const struct reader *reader)
{
	struct span line = span_of(reader->line, reader->length);

	/* The start of a line that was cut must not pass for the whole. */
	if (reader->length == LINE_SIZE)
		return line;
	if (!wants_raw)
		line = span_trim(drop_comment(line));
	else if (reader->number == 1)
		span_take(&line, u8"\ufeff");
	return line;
}

/* `place` and `number` say where the word stood. Returns false if it was refused. */
static bool visit_one(domlock *dl, struct span word, const char *place, size_t number,
                      target_visitor *visit)
{
	struct target target;

	target_read(dl, word, &target);

	int code = visit(dl, &target);

	if (code != -EINVAL) {
		must(code);
		return true;
	}
	complain("%s %zu: %s", place, number, domlock_explain(code));
	must(visit(dl, NULL));
	return false;
}

static bool visit_lines(domlock *dl, target_visitor *visit)
{
	static struct reader reader;
	bool all_good = true;

	while (next_line(&reader)) {
		if (reader.number == 1)
			refuse_utf16(span_of(reader.line, reader.length));

		struct span word = word_in(&reader);

		if (span_is_empty(word))
			must(visit(dl, NULL));
		else
			all_good &= visit_one(dl, word, "line", reader.number, visit);
	}
	return all_good;
}

int targets_visit(domlock *dl, char **operands, target_visitor *visit)
{
	bool all_good = *operands || visit_lines(dl, visit);

	for (size_t i = 0; operands[i]; i++)
		all_good &= visit_one(dl, span_of(operands[i], strlen(operands[i])), "target",
		                      i + 1, visit);
	return all_good ? EXIT_SUCCESS : EXIT_FAILURE;
}

domlock *targets_open_table(char **operands)
{
	if (targets_rule_file && strcmp(targets_rule_file, "-") == 0 && !*operands)
		fail_usage("standard input cannot hold both the rules and the targets");
	return table_for_keys(targets_rule_file, targets_by_exact_host);
}

int targets_print_nothing(void)
{
	puts(wants_json ? "null" : "-");
	return 0;
}

json_t *targets_new_object(const struct target *target)
{
	json_t *object = object_new();

	put_bytes(object, "target", target->word.at, span_length(target->word));
	return object;
}
