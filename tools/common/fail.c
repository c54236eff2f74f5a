/* SPDX-License-Identifier: MIT */
#include "common/fail.h"

#include "common/escape.h"

#include <domlock.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MESSAGE_SIZE = 2048 };

static int only_status;
static const char *topic = "";
static void (*preparation)(void);

static void __attribute__((format(printf, 1, 0))) say(const char *format, va_list arguments)
{
	char message[MESSAGE_SIZE];

	vsnprintf(message, sizeof(message), format, arguments);
	/* One write, so that lines from many processes that share a log do not mix. */
	char line[ESCAPED_SIZE(MESSAGE_SIZE)];

	escape_message(line, message);
	fprintf(stderr, "domlockctl: %s\n", line);
}

void complain(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say(format, arguments);
	va_end(arguments);
}

void fail(int status, const char *format, ...)
{
	va_list arguments;

	if (preparation)
		preparation();
	va_start(arguments, format);
	say(format, arguments);
	va_end(arguments);
	exit(only_status && status != EXIT_USAGE ? only_status : status);
}

void fail_usage(const char *format, ...)
{
	char cause[512];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(cause, sizeof(cause), format, arguments);
	va_end(arguments);
	fail(EXIT_USAGE, "%s; see 'domlockctl %s%s--help'", cause, topic, *topic ? " " : "");
}

static const char *fitting_cure(int error, const char *otherwise)
{
	switch (error) {
	case EMFILE:
		return "raise 'ulimit -n'";
	case ENFILE:
		return "raise the sysctl fs.file-max";
	case ENOMEM:
		return "free some memory, or raise 'ulimit -v'";
	default:
		return otherwise;
	}
}

static const char *word_errno(const char *action, int error, const char *cure)
{
	static char message[MESSAGE_SIZE];

	cure = fitting_cure(error, cure);
	snprintf(message, sizeof(message), "cannot %s: %s%s%s", action, strerror(error),
	         cure ? "; " : "", cure ? cure : "");
	return message;
}

void complain_of_errno(const char *action, int error, const char *cure)
{
	complain("%s", word_errno(action, error, cure));
}

void fail_errno(const char *action, int error, const char *cure)
{
	fail(EXIT_FAILURE, "%s", word_errno(action, error, cure));
}

static const char *usual_cure(int code)
{
	switch (code) {
	case -EUCLEAN:
		return "'domlockctl check' tells what to do";
	case -EINVAL:
	case -EFBIG:
	case -ENAMETOOLONG:
	case -EMSGSIZE:
		return "correct it and try again";
	default:
		return NULL;
	}
}

/* Where the library knows a cure, it follows the cause after a semicolon. */
bool call_names_cure(int code)
{
	return strstr(domlock_explain(code), "; ") != NULL;
}

void fail_call(int code, const char *cure)
{
	int status = code == -ENOENT || code == -ESRCH ? EXIT_MISSING : EXIT_FAILURE;
	const char *cause = domlock_explain(code);

	cure = fitting_cure(-code, cure);
	if (!cure || call_names_cure(code))
		fail(status, "%s", cause);
	fail(status, "%s; %s", cause, cure);
}

void fail_call_with_options(int code, const char *options)
{
	fail(EXIT_FAILURE, "%s (%s)", domlock_explain(code), options);
}

void must(int code)
{
	if (code < 0)
		fail_call(code, usual_cure(code));
}

void must_accept(int code)
{
	if (code == -EINVAL)
		fail_usage("%s", domlock_explain(code));
	must(code);
}

void fail_only_with(int status)
{
	only_status = status;
}

void fail_usage_of(const char *name)
{
	topic = name;
}

void fail_after(void (*prepare)(void))
{
	preparation = prepare;
}

void *allocated(void *memory)
{
	if (!memory)
		fail(EXIT_FAILURE, "out of memory");
	return memory;
}

void *grown(void *array, size_t count, size_t element_size)
{
	/* Doubling leaves the array full just when its count is a power of two. */
	if (count & (count - 1))
		return array;
	return allocated(reallocarray(array, count ? 2 * count : 1, element_size));
}

void output_flush(void)
{
	if (fflush(stdout) != 0 || ferror(stdout))
		fail(EXIT_FAILURE, "cannot write to standard output: %s", strerror(errno));
}
