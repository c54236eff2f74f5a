/* SPDX-License-Identifier: MIT */
#include "run/descendants.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct process {
	pid_t pid, parent;
};

static pid_t pid_from(const char *text)
{
	return (pid_t)strtol(text, NULL, 10);
}

/* In another namespace's /proc the same numbers mean other processes. */
static bool proc_is_ours(void)
{
	char self[16] = "";

	return readlink("/proc/self", self, sizeof(self) - 1) > 0 && pid_from(self) == getpid();
}

/* 0 if the process is gone. */
static pid_t parent_of(pid_t pid)
{
	char text[256] = "";

	snprintf(text, sizeof(text), "/proc/%d/stat", (int)pid);
	int fd = open(text, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return 0;
	ssize_t length = read(fd, text, sizeof(text) - 1);

	close(fd);
	text[length < 0 ? 0 : length] = '\0';

	/* "PID (NAME) STATE PARENT ...", and the name may hold anything. */
	const char *name_end = strrchr(text, ')');

	return name_end && strlen(name_end) > strlen(") S ") ? pid_from(name_end + strlen(") S "))
	                                                     : 0;
}

/* Stops short when memory does: ending some processes is better than ending none. */
static size_t list_processes(struct process **out)
{
	DIR *proc = opendir("/proc");
	size_t count = 0, room = 0;

	if (!proc)
		return 0;
	for (const struct dirent *entry; (entry = readdir(proc));) {
		pid_t pid = pid_from(entry->d_name);

		if (pid <= 0)
			continue;
		if (count == room) {
			room = 2 * room + 256;
			struct process *larger = reallocarray(*out, room, sizeof(**out));

			if (!larger)
				break;
			*out = larger;
		}
		(*out)[count++] = (struct process){pid, parent_of(pid)};
	}
	closedir(proc);
	return count;
}

/* Moves the children of `parent` to just after the first `found`, and returns the new count. */
static size_t gather(struct process *all, size_t count, size_t found, pid_t parent)
{
	for (size_t i = found; i < count; i++) {
		if (all[i].parent == parent) {
			struct process child = all[i];

			all[i] = all[found];
			all[found++] = child;
		}
	}
	return found;
}

size_t descendants_signal(int number)
{
	/* List first and signal after, to spare what a handler starts for its clean-up. */
	struct process *all = NULL;
	size_t count = proc_is_ours() ? list_processes(&all) : 0;
	size_t found = gather(all, count, 0, getpid());
	size_t reached = 0;

	for (size_t i = 0; i < found; i++) {
		found = gather(all, count, found, all[i].pid);
		reached += kill(all[i].pid, number) == 0;
	}
	free(all);
	return reached;
}
