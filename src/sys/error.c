/* SPDX-License-Identifier: MIT */
#include "sys/error.h"

#include <domlock.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { CAUSE_SIZE = 512, ESCAPE_SIZE = sizeof("\\xNN") - 1 };

static _Thread_local int cause_code;
static _Thread_local char cause[CAUSE_SIZE];

/* The length of the printable UTF-8 character at `text`, or 0 if there is none. */
static size_t printable_length(const unsigned char *text)
{
	/* By length; 0xa0 also rules out the C1 controls. */
	static const uint32_t least[] = {0, 0, 0xa0, 0x800, 0x10000};

	if (text[0] < 0x80)
		return text[0] >= ' ' && text[0] != 0x7f;
	if (text[0] < 0xc0 || text[0] > 0xf4)
		return 0;

	size_t length = 2 + (text[0] >= 0xe0) + (text[0] >= 0xf0);
	uint32_t point = text[0] & (0x7fU >> length);

	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		point = point << 6 | (text[i] & 0x3f);
	}
	if (point < least[length] || point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff))
		return 0;
	return length;
}

void error_record(int code, const char *format, ...)
{
	char plain[CAUSE_SIZE];
	size_t used = 0;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(plain, sizeof(plain), format, arguments);
	va_end(arguments);

	for (const unsigned char *at = (unsigned char *)plain;
	     *at && used + ESCAPE_SIZE < CAUSE_SIZE;) {
		size_t length = printable_length(at);

		if (length) {
			memcpy(cause + used, at, length);
			used += length;
			at += length;
		} else {
			snprintf(cause + used, ESCAPE_SIZE + 1, "\\x%02x", *at++);
			used += ESCAPE_SIZE;
		}
	}
	cause[used] = '\0';
	cause_code = code;
}

int error_from_errno(const char *action, const char *path)
{
	int code = errno > 0 ? -errno : -EIO;

	return error_set(code, "cannot %s %.300s: %s", action, path, strerror(-code));
}

void error_forget(void)
{
	cause_code = 0;
}

const char *domlock_explain(int code)
{
	return code && code == cause_code ? cause : domlock_strerror(code);
}

const char *domlock_strerror(int code)
{
	switch (code) {
	case 0:
		return "success";
	case -EAGAIN:
		return "not available now";
	case -ETIMEDOUT:
		return "the wait ran out";
	case -ECANCELED:
		return "the wait was cancelled";
	case -EINPROGRESS:
		return "the request is still waiting";
	case -ESTALE:
		return "the permit is not held: it was released, expired or revoked, or is another "
		       "member's";
	case -ECHILD:
		return "the handle was opened before a fork; close it and open another";
	case -EINVAL:
		return "not a usable target or argument";
	case -ENOSPC:
		return "no room in the table, or for it";
	case -EIDRM:
		return "the table was removed or replaced; open it again";
	case -EPROTO:
		return "not a domlock table, or one of an unknown format";
	case -EUCLEAN:
		return "the table is damaged; run domlockctl check";
	case -EROFS:
		return "the handle is read-only";
	case -ENOENT:
		return "no such table, rule, value or ticket";
	case -EEXIST:
		return "the table exists, or the value is at another version";
	case -EBUSY:
		return "the table has members";
	case -ESRCH:
		return "no such member";
	case -EACCES:
		return "no permission to use the table";
	case -ELOOP:
		return "the table's path is a symbolic link";
	case -EMEDIUMTYPE:
		return "the table's path is not on a tmpfs";
	case -ETIME:
		return "this process's clock offset cannot be found";
	case -ENOSYS:
		return "the kernel or a sandbox refuses robust futexes or MADV_WIPEONFORK";
	case -ENOPKG:
		return "the Public Suffix List is not installed";
	default:
		return code < 0 && code > -4096 ? strerror(-code) : "unknown error";
	}
}
