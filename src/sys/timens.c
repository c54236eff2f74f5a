/* SPDX-License-Identifier: MIT */
/*
 * Times in a table are the host's, so a process in a time namespace subtracts its
 * offset. It asks as the calling thread, because /proc/self is the main thread's,
 * and shows no namespaces once that has ended. The main thread does use /proc/self,
 * whose shorter paths save a tenth of an open.
 */
#include "sys/clock.h"
#include "sys/error.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define OWN_PATH(is_main, rest) ((is_main) ? "/proc/self" rest : "/proc/thread-self" rest)

static int read_offset(const char *path, int64_t *out_ns)
{
	static const char name[] = "monotonic";
	char text[256];
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return error_from_errno("read", path);

	ssize_t length = read(fd, text, sizeof(text) - 1);

	close(fd);
	text[length > 0 ? length : 0] = '\0';

	char *at = strstr(text, name);

	if (!at)
		return error_set(-ETIME, "cannot find this process's clock offset in %s", path);

	int64_t seconds = strtoll(at + strlen(name), &at, 10);

	*out_ns = seconds * SECOND + strtoll(at, NULL, 10);
	return 0;
}

static int read_threads_offset(int64_t *out_ns)
{
	char self[32] = "", path[64];

	/* "PID/task/TID", in /proc's own numbers. The offsets are not under task/, but TID works as
	 * a PID. */
	if (readlink("/proc/thread-self", self, sizeof(self) - 1) < 0)
		return error_from_errno("read", "/proc/thread-self");
	snprintf(path, sizeof(path), "/proc/%s/timens_offsets", basename(self));
	return read_offset(path, out_ns);
}

int clock_offset(int64_t *out_ns)
{
	bool is_main = syscall(SYS_gettid) == getpid();
	struct stat own, children;

	*out_ns = 0;
	if (stat(OWN_PATH(is_main, "/ns/time"), &own) < 0) {
		if (errno == ENOENT && access(OWN_PATH(is_main, "/ns"), F_OK) == 0)
			return 0; /* a kernel without time namespaces */
		return error_set(-ETIME, "cannot find this process's clock offset; mount /proc");
	}
	/* The kernel shows only the offsets of the namespace that children get. */
	if (stat(OWN_PATH(is_main, "/ns/time_for_children"), &children) < 0 ||
	    children.st_ino != own.st_ino)
		return error_set(-ETIME, "cannot find this process's clock offset after "
		                         "unshare(CLONE_NEWTIME); open the table before it, or in "
		                         "a child");
	return is_main ? read_offset("/proc/self/timens_offsets", out_ns)
	               : read_threads_offset(out_ns);
}
