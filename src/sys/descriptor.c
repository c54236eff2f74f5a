/* SPDX-License-Identifier: MIT */
#include "sys/descriptor.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <unistd.h>

/*
 * An inode cannot tell our open files from the program's: all eventfds share
 * one. So we mark ours with an I/O signal that nobody would choose, and that is
 * never sent, as they are not O_ASYNC.
 */
enum { OUR_MARK = SIGWINCH };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static CDS_LIST_HEAD(open_descriptors);

void forks_hold(void)
{
	pthread_mutex_lock(&mutex);
}

void forks_allow(void)
{
	pthread_mutex_unlock(&mutex);
}

int descriptor_get(const struct descriptor *descriptor)
{
	bool is_ours = descriptor->fd >= 0 && fcntl(descriptor->fd, F_GETSIG) == OUR_MARK &&
	               !atomic_load(&descriptor->is_superseded);

	return is_ours ? descriptor->fd : -1;
}

static void drop(struct descriptor *descriptor)
{
	if (descriptor_get(descriptor) >= 0)
		close(descriptor->fd);
	descriptor->fd = -1;
	cds_list_del_init(&descriptor->link);
}

static void drop_all_in_child(void)
{
	int cancel_state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	while (!cds_list_empty(&open_descriptors))
		drop(cds_list_first_entry(&open_descriptors, struct descriptor, link));
	forks_allow();
	pthread_setcancelstate(cancel_state, NULL);
}

__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(forks_hold, forks_allow, drop_all_in_child);
}

void descriptor_init(struct descriptor *descriptor)
{
	descriptor->fd = -1;
	CDS_INIT_LIST_HEAD(&descriptor->link);
}

int descriptor_adopt(struct descriptor *descriptor, int fd)
{
	/* A program started with stdout closed would otherwise print into the table. */
	if (fd >= 0 && fd <= STDERR_FILENO) {
		int low = fd;

		fd = fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
		close(low);
	}
	if (fd < 0)
		return -1;

	struct descriptor *other;

	cds_list_for_each_entry (other, &open_descriptors, link)
		if (other->fd == fd)
			atomic_store(&other->is_superseded, true);
	if (fcntl(fd, F_SETSIG, OUR_MARK) < 0) {
		close(fd);
		return -1;
	}
	descriptor->fd = fd;
	atomic_store(&descriptor->is_superseded, false);
	cds_list_add(&descriptor->link, &open_descriptors);
	return 0;
}

void descriptor_close(struct descriptor *descriptor)
{
	forks_hold();
	drop(descriptor);
	forks_allow();
}
