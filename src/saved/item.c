/* SPDX-License-Identifier: MIT */
#include "saved/item.h"

#include "sys/digest.h"
#include "sys/error.h"

#include <endian.h>
#include <errno.h>
#include <string.h>

enum { MAGIC_SIZE = sizeof(SAVED_MAGIC) - 1, DIGIT_BITS = 7, HAS_MORE = 1 << DIGIT_BITS };

/* A stream in memory does not keep its errors, so the writer does. */
static void put_bytes(struct item_writer *writer, const void *bytes, size_t length)
{
	if (length && fwrite_unlocked(bytes, length, 1, writer->stream) != 1)
		writer->has_failed = true;
}

static void put_number(struct item_writer *writer, uint64_t number)
{
	do {
		int digit = (int)(number % HAS_MORE);

		number /= HAS_MORE;
		if (putc_unlocked(number ? digit | HAS_MORE : digit, writer->stream) == EOF)
			writer->has_failed = true;
	} while (number);
}

int item_writer_open(struct item_writer *writer)
{
	*writer = (struct item_writer){0};
	if (!(writer->stream = open_memstream(&writer->bytes, &writer->size)))
		return error_plain(-ENOMEM);
	put_bytes(writer, SAVED_MAGIC, MAGIC_SIZE);
	put_number(writer, SAVED_VERSION);
	return 0;
}

void item_write(struct item_writer *writer, const struct item *item)
{
	put_number(writer, item->type);
	put_number(writer, item->count);
	for (size_t i = 0; i < item->count; i++)
		put_number(writer, item->numbers[i]);
	put_number(writer, item->length);
	put_bytes(writer, item->bytes, item->length);
}

int item_writer_close(struct item_writer *writer)
{
	if (fflush(writer->stream) != 0)
		writer->has_failed = true;

	uint64_t checksum = htole64(checksum_of(writer->bytes, writer->size));

	put_bytes(writer, &checksum, SAVED_CHECKSUM_SIZE);
	return fclose(writer->stream) != 0 || writer->has_failed || !writer->bytes
	               ? error_plain(-ENOMEM)
	               : 0;
}

static bool get_number(struct item_reader *reader, uint64_t *out)
{
	*out = 0;
	for (int shift = 0; shift < 64 && reader->at < reader->end; shift += DIGIT_BITS) {
		uint64_t digit = *reader->at++;

		*out |= digit % HAS_MORE << shift;
		if (digit < HAS_MORE)
			return true;
	}
	return false;
}

static bool has_checksum(const unsigned char *bytes, size_t size)
{
	uint64_t checksum;

	memcpy(&checksum, bytes + size, SAVED_CHECKSUM_SIZE);
	return le64toh(checksum) == checksum_of(bytes, size);
}

int item_reader_open(struct item_reader *reader, const char *path, const void *bytes, size_t size)
{
	const unsigned char *start = bytes;
	size_t compared = size < MAGIC_SIZE ? size : MAGIC_SIZE;
	uint64_t version;

	*reader = (struct item_reader){path, start + compared, start + size};
	if (!size)
		return error_set(-EBADMSG, "%.300s is empty; name a file from domlockctl save",
		                 path);
	if (memcmp(start, SAVED_MAGIC, compared) != 0)
		return error_set(-EBADMSG,
		                 "%.300s is not a saved state; name a file from domlockctl save",
		                 path);
	/* Before the checksum, which a later version may compute otherwise. */
	if (get_number(reader, &version) && version > SAVED_VERSION)
		return error_set(-EBADMSG,
		                 "%.300s has version %llu, and this library knows saved states up "
		                 "to version %d; upgrade domlock",
		                 path, (unsigned long long)version, SAVED_VERSION);
	if (reader->end - reader->at < SAVED_CHECKSUM_SIZE ||
	    !has_checksum(start, size - SAVED_CHECKSUM_SIZE))
		return error_set(-EBADMSG,
		                 "%.300s is truncated or damaged; use another copy, and copy it "
		                 "as a binary file",
		                 path);
	reader->end -= SAVED_CHECKSUM_SIZE;
	return 0;
}

int item_read(struct item_reader *reader, uint64_t room[static ITEM_NUMBERS_MAX], struct item *out)
{
	uint64_t type, count, length;

	if (reader->at == reader->end)
		return 0;

	bool is_sound = get_number(reader, &type) && type < ITEM_TYPES &&
	                get_number(reader, &count) && count <= ITEM_NUMBERS_MAX;

	for (size_t i = 0; is_sound && i < count; i++)
		is_sound = get_number(reader, &room[i]);
	if (!is_sound || !get_number(reader, &length) ||
	    length > (uint64_t)(reader->end - reader->at))
		return item_refuse(reader, "an item");
	*out = (struct item){type, room, (size_t)count, reader->at, (size_t)length};
	reader->at += length;
	return 1;
}

int item_refuse(const struct item_reader *reader, const char *what)
{
	return error_set(-EBADMSG, "%.300s is damaged (%s); use another copy", reader->path, what);
}
