/* SPDX-License-Identifier: MIT */
/* Writing and reading the items of a saved state, in memory. Knows nothing of what they mean. */
#ifndef DOMLOCK_ITEM_H
#define DOMLOCK_ITEM_H

#include "format/saved.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct item {
	enum item_type type;
	const uint64_t *numbers;
	size_t count;
	const void *bytes;
	size_t length;
};

static inline uint64_t item_number(const struct item *item, size_t which)
{
	return which < item->count ? item->numbers[which] : 0;
}

/* It must not move while it is open. */
struct item_writer {
	FILE *stream;
	char *bytes; /* free() it, whatever item_writer_close() returns */
	size_t size;
	bool has_failed;
};

int item_writer_open(struct item_writer *writer);
void item_write(struct item_writer *writer, const struct item *item);

/* Ends the file. -ENOMEM if any write failed. */
int item_writer_close(struct item_writer *writer);

/* A copy reads on from the same place. */
struct item_reader {
	const char *path; /* for messages */
	const unsigned char *at, *end;
};

/* -EBADMSG, unless the bytes are a whole file of a version that we know. */
int item_reader_open(struct item_reader *reader, const char *path, const void *bytes, size_t size);

/* 1 with the next item, whose numbers are put in `room`; 0 at the end; or -EBADMSG. */
int item_read(struct item_reader *reader, uint64_t room[static ITEM_NUMBERS_MAX], struct item *out);

/* For a file whose checksum fits, but that no release could have written: -EBADMSG. */
int item_refuse(const struct item_reader *reader, const char *what);

#endif
