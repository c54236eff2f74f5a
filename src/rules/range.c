/* SPDX-License-Identifier: MIT */
#include "rules/range.h"

#include "sys/error.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

struct span range_of_address(const struct address *address, char storage[static RANGE_NAME_MAX])
{
	char *end = storage;

	*end++ = address->size == IPV4_BYTES ? '4' : '6';
	for (unsigned i = 0; i < address->size; i++)
#pragma GCC unroll 8
		for (int bit = 7; bit >= 0; bit--)
			*end++ = (char)('0' + (address->bytes[i] >> bit & 1));
	return (struct span){storage, end};
}

int range_parse(struct span text, char storage[static RANGE_NAME_MAX], struct span *out)
{
	const char *slash = memchr(text.at, '/', span_length(text));
	struct span start = {text.at, slash ? slash : text.end};
	char meant[RANGE_TEXT_SIZE];
	struct address address;

	if (!address_parse(start, &address))
		return error_set(-EINVAL, "it is not an address or a range, such as ip:192.0.2.7, "
		                          "ip:192.0.2.0/24, ip:2001:db8::/32 or ip:*");

	struct span whole = *out = range_of_address(&address, storage);
	/* ::ffff:a.b.c.d is an IPv4 address, but its bits are counted as it is written. */
	unsigned most = 8 * (memchr(start.at, ':', span_length(start)) ? IPV6_BYTES : IPV4_BYTES);
	unsigned least = most - 8 * address.size, bits;

	if (!slash)
		return 0;
	if (!span_to_number((struct span){slash + 1, text.end}, most, &bits) || bits < least ||
	    bits > most)
		return error_set(-EINVAL, "the number after its \"/\" is from %u to %u", least,
		                 most);
	out->end -= most - bits;
	if (!memchr(out->end, '1', (size_t)(whole.end - out->end)))
		return 0;
	range_format(*out, meant);
	return error_set(-EINVAL, "its address is not the first of the range; write ip:%s", meant);
}

void range_format(struct span name, char out[static RANGE_TEXT_SIZE])
{
	struct address address = {.size = *name.at++ == '4' ? IPV4_BYTES : IPV6_BYTES};
	unsigned bits = 0;

	for (; name.at < name.end && bits < 8 * address.size; name.at++, bits++)
		address.bytes[bits / 8] |= (uint8_t)((*name.at & 1) << (7 - bits % 8));

	size_t used = address_format(&address, out);

	if (bits < 8 * address.size)
		snprintf(out + used, RANGE_TEXT_SIZE - used, "/%u", bits);
}
