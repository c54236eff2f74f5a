/* SPDX-License-Identifier: MIT */
/*
 * The library's file descriptors. A forked child must not keep them: sharing a
 * table's open file would keep its parent's locks alive after the parent died.
 * And a program may close them and reuse their numbers, so a number is checked
 * before anything is written, locked or closed through it.
 */
#ifndef DOMLOCK_DESCRIPTOR_H
#define DOMLOCK_DESCRIPTOR_H

#include <stdatomic.h>
#include <urcu/list.h>

struct descriptor {
	int fd;                    /* -1 when closed, as it is in a child */
	atomic_bool is_superseded; /* the number has gone to another of ours */
	struct cds_list_head link;
};

void descriptor_init(struct descriptor *descriptor);

/* No other thread forks between these two. */
void forks_hold(void);
void forks_allow(void);

/* Takes over `fd`, which was opened under forks_hold(). -1 with errno set if `fd` is -1. */
int descriptor_adopt(struct descriptor *descriptor, int fd);

/* The number, or -1 if it is closed or no longer the file that was adopted. */
int descriptor_get(const struct descriptor *descriptor);

void descriptor_close(struct descriptor *descriptor);

#endif
