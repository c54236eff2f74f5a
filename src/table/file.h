/* SPDX-License-Identifier: MIT */
/* The file behind a table: finding, making, mapping and locking it. */
#ifndef DOMLOCK_FILE_H
#define DOMLOCK_FILE_H

#include "sys/descriptor.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct file {
	char *path; /* absolute */
	bool is_named;
	struct descriptor descriptor;
	dev_t device;
	ino_t inode;
	void *base; /* absent from a forked child */
	size_t size;
};

/* Finds the path for domlock_open()'s `table`. Call file_destroy() whatever it returns. */
int file_init(struct file *file, const char *table);
void file_destroy(struct file *file);

/* Opens and maps it, by DOMLOCK_READ_ONLY and DOMLOCK_ANY_OWNER. */
int file_open(struct file *file, uint64_t flags);
void file_close(struct file *file);

/* 0 while the path leads to the open file, else -EIDRM. */
int file_verify(const struct file *file);

/* Locks belong to the open file, which lasts as long as its mapping. */
bool file_try_lock(const struct file *file, off_t start, off_t length);
int file_lock(const struct file *file, off_t byte); /* blocks */
void file_unlock(const struct file *file, off_t byte);
bool file_is_locked(const struct file *file, off_t start,
                    off_t length); /* by others, or in doubt */

enum { MODE_BITS = 0777 };

struct blueprint {
	size_t size;
	mode_t mode;
	gid_t group;                                  /* -1 for the default */
	int (*fill)(void *base, const void *context); /* if it fails, no file is made */
	const void *context;
};

/* Makes the file appear whole or not at all. -EEXIST: another process was first. */
int file_create(const struct file *file, const struct blueprint *blueprint);

/* Maps private memory in place of a file. */
int file_map_private(struct file *file, const struct blueprint *blueprint);

/* Shared by opening and creating. */
int file_require_tmpfs(int fd, const char *path);
int file_reserve(int fd, size_t size, const char *path);

#endif
