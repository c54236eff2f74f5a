/* SPDX-License-Identifier: MIT */
#include "keys/address.h"

#include <arpa/inet.h>
#include <string.h>

enum { IPV6_PIECES = 8 };

/* Decimal, octal or hexadecimal. One that overflows reads as just over 32 bits. */
static bool read_number(struct span text, uint64_t *out)
{
	int base = 10;

	if (span_is_empty(text))
		return false;
	if (span_take(&text, "0x"))
		base = 16;
	else if (span_take(&text, "0"))
		base = 8;

	for (*out = 0; text.at < text.end; text.at++) {
		int digit = ascii_hex_value(*text.at);

		if (digit < 0 || digit >= base)
			return false;
		*out = *out * (unsigned)base + (unsigned)digit;
		if (*out > UINT32_MAX)
			*out = (uint64_t)UINT32_MAX + 1;
	}
	return true;
}

bool address_ends_in_number(struct span host)
{
	const char *dot = memrchr(host.at, '.', span_length(host));
	struct span label = {dot ? dot + 1 : host.at, host.end};
	unsigned decimal;
	uint64_t number;

	/* "09" is a number here, although it is bad octal. */
	return span_to_number(label, 0, &decimal) || read_number(label, &number);
}

/* These avoid snprintf(), which would cost more than the rest of an acquire. */
static char *write_ipv4(const uint8_t *bytes, char *out)
{
	for (int i = 0; i < IPV4_BYTES; i++) {
		if (i)
			*out++ = '.';
		if (bytes[i] >= 100)
			*out++ = (char)('0' + bytes[i] / 100);
		if (bytes[i] >= 10)
			*out++ = (char)('0' + bytes[i] / 10 % 10);
		*out++ = (char)('0' + bytes[i] % 10);
	}
	return out;
}

static char *write_piece(unsigned piece, char *out)
{
	for (int shift = 12; shift >= 0; shift -= 4)
		if (piece >> shift || !shift)
			*out++ = "0123456789abcdef"[piece >> shift & 0xf];
	return out;
}

static char *write_ipv6(const uint8_t *bytes, char *out)
{
	int zeros_start = IPV6_PIECES, zeros_length = 1; /* "::" never stands for one piece */
	uint16_t pieces[IPV6_PIECES];

	memcpy(pieces, bytes, sizeof(pieces));
	for (int i = 0, run = 0; i < IPV6_PIECES; i++) {
		run = pieces[i] ? 0 : run + 1;
		if (run > zeros_length) {
			zeros_length = run;
			zeros_start = i + 1 - run;
		}
	}
	for (int i = 0; i < IPV6_PIECES; i++) {
		if (i == zeros_start) {
			out = stpcpy(out, i ? ":" : "::");
			i += zeros_length - 1;
		} else {
			out = write_piece(ntohs(pieces[i]), out);
			out = stpcpy(out, i + 1 < IPV6_PIECES ? ":" : "");
		}
	}
	return out;
}

/* Not inet_ntop(): C libraries differ in what it writes, and all members must agree. */
size_t address_format(const struct address *address, char out[static ADDRESS_SIZE])
{
	char *end = address->size == IPV4_BYTES ? write_ipv4(address->bytes, out)
	                                        : write_ipv6(address->bytes, out);

	*end = '\0';
	return (size_t)(end - out);
}

size_t address_from_ipv4(struct span text, char out[static ADDRESS_SIZE])
{
	uint32_t address = 0;

	for (int part = 0; part < IPV4_BYTES; part++) {
		const char *dot = memchr(text.at, '.', span_length(text));
		uint64_t number;

		if (!read_number((struct span){text.at, dot ? dot : text.end}, &number))
			return 0;
		/* The last number fills all the bytes that are left. */
		if (number > (dot ? UINT8_MAX : UINT32_MAX >> 8 * part))
			return 0;
		if (!dot) {
			struct address whole = {.size = IPV4_BYTES};

			address = htonl(address | (uint32_t)number);
			memcpy(whole.bytes, &address, IPV4_BYTES);
			return address_format(&whole, out);
		}
		address |= (uint32_t)number << (24 - 8 * part);
		text.at = dot + 1;
	}
	return 0;
}

static bool read_family(int family, struct span text, struct address *out)
{
	char terminated[INET6_ADDRSTRLEN] = "";
	struct in6_addr address = {0};

	if (span_length(text) >= sizeof(terminated) || memchr(text.at, '\0', span_length(text)))
		return false;
	memcpy(terminated, text.at, span_length(text));
	if (inet_pton(family, terminated, &address) != 1)
		return false;

	/* A connection to ::ffff:a.b.c.d goes to a.b.c.d. */
	bool is_mapped = family == AF_INET6 && IN6_IS_ADDR_V4MAPPED(&address);

	out->size = family == AF_INET || is_mapped ? IPV4_BYTES : IPV6_BYTES;
	memcpy(out->bytes, address.s6_addr + (is_mapped ? IPV6_BYTES - IPV4_BYTES : 0), out->size);
	return true;
}

size_t address_from_ipv6(struct span text, char out[static ADDRESS_SIZE])
{
	char bare[ADDRESS_SIZE];
	struct address address;

	if (!read_family(AF_INET6, text, &address))
		return 0;
	if (address.size == IPV4_BYTES)
		return address_format(&address, out);
	address_format(&address, bare);
	return (size_t)(stpcpy(stpcpy(stpcpy(out, "["), bare), "]") - out);
}

bool address_parse(struct span text, struct address *out)
{
	if (!memchr(text.at, ':', span_length(text)))
		return read_family(AF_INET, text, out);
	if (*text.at == '[' && text.end[-1] == ']')
		text = (struct span){text.at + 1, text.end - 1};

	const char *zone = memchr(text.at, '%', span_length(text));

	return read_family(AF_INET6, (struct span){text.at, zone ? zone : text.end}, out);
}
