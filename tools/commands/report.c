/* SPDX-License-Identifier: MIT */
#include "commands/commands.h"

#include "common/escape.h"
#include "common/file.h"
#include "common/flags.h"
#include "common/table.h"
#include "common/target.h"
#include "report/head.h"
#include "run/origin.h"
#include "text/utf16.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Heads are looked for in this much: room for curl's 50 redirects, each at the limit. */
enum { INPUT_SEARCHED = 64 * DOMLOCK_HEADERS_MAX };

enum { INPUT_QUOTED = 16 }; /* bytes, in a message */

/* A head with such lines would pass for a bare status line, and lose its fields. */
static bool has_lines_ending_in_cr(struct span input)
{
	const char *cr = memchr(input.at, '\r', span_length(input));

	return cr && !memchr(input.at, '\n', span_length(input)) &&
	       !span_is_empty(span_trim((struct span){cr, input.end}));
}

static const char *text_of_start(struct span input)
{
	static char text[ESCAPED_SIZE(INPUT_QUOTED)];
	size_t length = span_length(input);

	escape_bytes(text, input.at, length < INPUT_QUOTED ? length : INPUT_QUOTED);
	return text;
}

static struct head read_head(void)
{
	size_t length = 0;
	const char *bytes = file_read_start("-", INPUT_SEARCHED, &length);
	struct span input = span_of(bytes, length);
	struct head head;

	if (utf16_is_likely(input))
		file_refuse_utf16_input();

	int code = head_find_last(input, length < INPUT_SEARCHED, &head);

	if (code == -EMSGSIZE)
		fail(EXIT_FAILURE,
		     "the response's head is over the limit of %d bytes, so nothing was reported; "
		     "pass on only its status line and the fields about limits",
		     DOMLOCK_HEADERS_MAX);
	if (code < 0)
		fail(EXIT_FAILURE,
		     "standard input starts with '%s', not a status line such as 'HTTP/1.1 200 "
		     "OK'; "
		     "give it a response's head, as 'curl -D -' writes it",
		     text_of_start(input));
	if (has_lines_ending_in_cr(input))
		fail(EXIT_FAILURE,
		     "the lines of standard input end in CR alone; save it with LF or CRLF");
	/* Leaving sooner would end curl's download with EPIPE. */
	file_drain_input();
	return head;
}

static int report(char **operands)
{
	if (isatty(STDIN_FILENO))
		fail_usage("standard input is a terminal; pipe 'curl -D -' into this command");

	/* Before joining, so that a slow download does not keep a spare member slot. */
	struct head head = read_head();
	struct origin origin = origin_import();

	if (!table_choice.name)
		table_choice.name = origin.table;

	/* As an operator, since the jobs that wait for the caller may have every other slot. */
	domlock *dl = table_join();
	struct target word;
	struct domlock_answer answer = {
		.size = sizeof(answer),
		.status = head.status,
		.headers = head.text.at,
		.headers_length = span_length(head.text),
		.target = target_from(dl, operands[0], &word),
		.member = origin_member_in(&origin, dl),
	};

	must(domlock_report(dl, 0, &answer));
	return EXIT_SUCCESS;
}

static const struct flag flags[] = {RAW_FLAG, {0}};

const struct command report_command = {
	.name = "report",
	.operands = "TARGET",
	.summary = "Tell the table what a site answered, so that all back off",
	.details = "Reads a response's head from standard input, as 'curl -D -' writes it.\n"
		   "Of several heads the last counts. Empty input means that no answer came.\n"
		   "Under 'run' it speaks for that command, in that command's table.",
	.flags = flags,
	.least = 1,
	.most = 1,
	.run = report,
};
