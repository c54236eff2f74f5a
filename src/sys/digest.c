/* SPDX-License-Identifier: MIT */
#include "sys/digest.h"

#include "sys/hash.h"

#include <endian.h>
#include <string.h>

static uint64_t rotate(uint64_t word, unsigned bits)
{
	return word << bits | word >> (64 - bits);
}

static void mix(uint64_t v[4], int rounds)
{
	while (rounds--) {
		v[0] += v[1];
		v[2] += v[3];
		v[1] = rotate(v[1], 13) ^ v[0];
		v[3] = rotate(v[3], 16) ^ v[2];
		v[2] += v[1];
		v[0] = rotate(v[0], 32) + v[3];
		v[1] = rotate(v[1], 17) ^ v[2];
		v[3] = rotate(v[3], 21) ^ v[0];
		v[2] = rotate(v[2], 32);
	}
}

static void absorb(uint64_t v[4], const char *bytes, size_t count, uint64_t extra)
{
	uint64_t word = 0;

	memcpy(&word, bytes, count);
	word = le64toh(word) | extra;
	v[3] ^= word;
	mix(v, 2);
	v[0] ^= word;
}

static uint64_t squeeze(uint64_t v[4], int lane, uint64_t marker)
{
	v[lane] ^= marker;
	mix(v, 4);
	return v[0] ^ v[1] ^ v[2] ^ v[3];
}

void digest(const uint64_t key[2], const void *data, size_t length, uint64_t out[2])
{
	uint64_t v[4] = {key[0] ^ 0x736f6d6570736575, key[1] ^ 0x646f72616e646f6d ^ 0xee,
	                 key[0] ^ 0x6c7967656e657261, key[1] ^ 0x7465646279746573};
	const char *bytes = data;
	size_t done = 0;

	for (; length - done >= 8; done += 8)
		absorb(v, bytes + done, 8, 0);
	absorb(v, bytes + done, length - done, (uint64_t)length << 56);
	out[0] = squeeze(v, 2, 0xee);
	out[1] = squeeze(v, 1, 0xdd);
}

uint64_t checksum_of(const void *data, size_t size)
{
	return XXH3_64bits(data, size);
}
