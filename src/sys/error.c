/* SPDX-License-Identifier: MIT */
#include "sys/error.h"

#include <domlock.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistr.h>

enum { CAUSE_SIZE = 512, CHARACTER_MAX = 4, ESCAPE_SIZE = sizeof("\\xNN") - 1 };

static _Thread_local int cause_code;
static _Thread_local char cause[CAUSE_SIZE];

/* The length of the UTF-8 character at `text`; 0 if it is invalid or a C0 or C1 control. */
static size_t printable_length(const unsigned char *text)
{
	ucs4_t point;
	int length = u8_mbtoucr(&point, text, strnlen((const char *)text, CHARACTER_MAX));

	return length > 0 && point >= ' ' && (point < 0x7f || point >= 0xa0) ? (size_t)length : 0;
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
	case -EBADMSG:
		return "not a whole saved state, or one of a later version";
	default:
		return code < 0 && code > -4096 ? strerror(-code) : "unknown error";
	}
}
