/* SPDX-License-Identifier: MIT */
#include "keys/address.h"

#include <arpa/inet.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { IPV4_PARTS = 4, IPV6_PIECES = 8 };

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

static size_t write_ipv4(uint32_t address, char *out)
{
	return (size_t)snprintf(out, ADDRESS_SIZE, "%u.%u.%u.%u", address >> 24,
	                        address >> 16 & 0xff, address >> 8 & 0xff, address & 0xff);
}

size_t address_from_ipv4(struct span text, char out[static ADDRESS_SIZE])
{
	uint32_t address = 0;

	for (int part = 0; part < IPV4_PARTS; part++) {
		const char *dot = memchr(text.at, '.', span_length(text));
		uint64_t number;

		if (!read_number((struct span){text.at, dot ? dot : text.end}, &number))
			return 0;
		/* The last number fills all the bytes that are left. */
		if (number > (dot ? UINT8_MAX : UINT32_MAX >> 8 * part))
			return 0;
		if (!dot)
			return write_ipv4(address | (uint32_t)number, out);
		address |= (uint32_t)number << (24 - 8 * part);
		text.at = dot + 1;
	}
	return 0;
}

/* Not inet_ntop(): C libraries differ in what it writes, and all members must agree. */
static size_t write_ipv6(const struct in6_addr *address, char *out)
{
	int zeros_start = IPV6_PIECES, zeros_length = 1; /* "::" never stands for one piece */
	size_t used = 0;

	for (int i = 0, run = 0; i < IPV6_PIECES; i++) {
		run = address->s6_addr16[i] ? 0 : run + 1;
		if (run > zeros_length) {
			zeros_length = run;
			zeros_start = i + 1 - run;
		}
	}

	out[used++] = '[';
	for (int i = 0; i < IPV6_PIECES; i++) {
		if (i == zeros_start) {
			used += (size_t)snprintf(out + used, ADDRESS_SIZE - used, i ? ":" : "::");
			i += zeros_length - 1;
		} else {
			used += (size_t)snprintf(out + used, ADDRESS_SIZE - used, "%x%s",
			                         ntohs(address->s6_addr16[i]),
			                         i + 1 < IPV6_PIECES ? ":" : "");
		}
	}
	return used + (size_t)snprintf(out + used, ADDRESS_SIZE - used, "]");
}

size_t address_from_ipv6(struct span text, char out[static ADDRESS_SIZE])
{
	char terminated[INET6_ADDRSTRLEN] = "";
	struct in6_addr address;

	if (span_length(text) >= sizeof(terminated))
		return 0;
	memcpy(terminated, text.at, span_length(text));
	if (inet_pton(AF_INET6, terminated, &address) != 1)
		return 0;
	/* A connection to ::ffff:a.b.c.d goes to a.b.c.d. */
	if (IN6_IS_ADDR_V4MAPPED(&address))
		return write_ipv4(ntohl(address.s6_addr32[3]), out);
	return write_ipv6(&address, out);
}
