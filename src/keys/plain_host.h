/* SPDX-License-Identifier: MIT */
/*
 * The short cut for nearly every target: an ordinary ASCII host name, alone or
 * in an http(s) URL with no user. It declines anything else, and what
 * it accepts it reads exactly as host_parse() does: see test_plain_host.c.
 *
 * Over 36,515 real feed URLs, an uncontended acquire and release take about
 * 1,100 instructions with it and 5,200 without (callgrind, gcc 12, x86-64).
 *
 * It works on 16 bytes at a time, with the compiler's portable vectors. That
 * saves a branch per byte, and lets the hash that follows load its words
 * straight from one store, where single bytes would stall it.
 */
#ifndef DOMLOCK_PLAIN_HOST_H
#define DOMLOCK_PLAIN_HOST_H

#include "keys/host.h"
#include "text/span.h"

#include <endian.h>
#include <string.h>

enum {
	BLOCK_BYTES = 16,
	PLAIN_HOST_SIZE = 64, /* one bit of a word for each byte */
};

typedef uint8_t block __attribute__((vector_size(BLOCK_BYTES)));
typedef uint64_t block_halves __attribute__((vector_size(BLOCK_BYTES)));

/* The first byte is the lowest. */
static inline uint64_t load_word(const char *bytes)
{
	uint64_t word;

	memcpy(&word, bytes, sizeof(word));
	return le64toh(word);
}

/* The bytes of `text` from `at` on, then zeros. It reads nothing outside the text. */
static inline uint64_t load_padded_word(const char *text, size_t length, size_t at)
{
	uint64_t word = 0;

	if (at + sizeof(word) <= length)
		return load_word(text + at);
	if (at >= length)
		return 0;
	if (length >= sizeof(word))
		return load_word(text + length - sizeof(word)) >> 8 * (at + sizeof(word) - length);
	while (length > at)
		word = word << 8 | (uint8_t)text[--length];
	return word;
}

static inline block load_block(const char *text, size_t length, size_t at)
{
	return (block)(block_halves){htole64(load_padded_word(text, length, at)),
	                             htole64(load_padded_word(text, length, at + 8))};
}

/* Packs a comparison's result, so that bit N tells of byte N. */
static inline uint64_t block_bits(block matches)
{
	const block weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
	const uint64_t sum_into_top_byte = UINT64_C(0x0101010101010101);
	block_halves halves = (block_halves)(matches & weights);

	return halves[0] * sum_into_top_byte >> 56 | halves[1] * sum_into_top_byte >> 56 << 8;
}

static inline block block_between(block bytes, uint8_t first, uint8_t last)
{
	return (block)((block)(bytes - first) <= (uint8_t)(last - first));
}

static inline size_t web_scheme_length(const char *target, size_t length)
{
	if (length < 8 || memcmp(target, "http", 4) != 0)
		return 0;
	if (memcmp(target + 4, "s://", 4) == 0)
		return 8;
	return memcmp(target + 4, "://", 3) == 0 ? 7 : 0;
}

/* Whether `rest`, which follows a name, shows that the name was the whole host. */
static inline bool ends_plain_host(const char *rest, size_t length, bool may_have_port)
{
	size_t at = 0;

	if (!length)
		return true;
	/* A port of one to four digits is neither out of range nor the start of "://". */
	if (may_have_port && length > 1 && rest[0] == ':' && ascii_is_digit(rest[1]))
		for (at = 1; at < length && at <= 4 && ascii_is_digit(rest[at]);)
			at++;
	return at == length || ((rest[at] == '/' || rest[at] == '?' || rest[at] == '#') &&
	                        !memchr(rest, '\0', length));
}

/* Makes the whole host the key of *out. Bit N of *out_dots is set if its byte N is a dot. */
static inline bool plain_host_parse(const char *target, size_t length, struct site *out,
                                    uint64_t *out_dots)
{
	size_t start = web_scheme_length(target, length);
	uint64_t dots = 0, others = 0;

	if (length > DOMLOCK_TARGET_MAX)
		return false;
	for (size_t at = 0; !others; at += BLOCK_BYTES) {
		if (at == PLAIN_HOST_SIZE)
			return false;

		block bytes = load_block(target, length, start + at);
		block letters = block_between(bytes | 0x20, 'a', 'z');
		block lowered = bytes | (letters & 0x20);
		block named = letters | block_between(bytes, '0', '9') |
		              block_between(bytes, '-', '.') | (block)(bytes == '_');

		memcpy(out->host + at, &lowered, sizeof(lowered));
		dots |= block_bits((block)(bytes == '.')) << at;
		others = block_bits(~named) << at;
	}

	size_t size = (size_t)__builtin_ctzll(others);

	dots &= (UINT64_C(1) << size) - 1;

	uint64_t label_starts = dots << 1 | 1, label_ends = dots | UINT64_C(1) << size;
	size_t last_label = 63 - (size_t)__builtin_clzll(label_starts);

	/* An empty label, or what may be an IPv4 address. */
	if ((label_starts & label_ends) || ascii_is_digit(target[start + last_label]))
		return false;
	/* A lone word before a colon may be a scheme, as in "tel:5551". */
	if (!ends_plain_host(target + start + size, length - start - size, start || dots))
		return false;
	/* So may one before two slashes, as in "https//example.com". */
	if (!dots && length - start - size > 1 && memcmp(target + start + size, "//", 2) == 0)
		return false;

	out->host[size] = '\0';
	out->key = out->host;
	out->length = size;
	*out_dots = dots;
	return true;
}

#endif
