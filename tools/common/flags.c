/* SPDX-License-Identifier: MIT */
#include "common/flags.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

bool wants_json, wants_raw;

const struct flag json_only[] = {JSON_FLAG, {0}};

void read_switch(const char *text, void *out)
{
	(void)text;
	*(bool *)out = true;
}

void read_text(const char *text, void *out)
{
	*(const char **)out = text;
}

void read_duration(const char *text, void *out)
{
	if (domlock_parse_duration(text, out) < 0)
		fail_usage("%s", domlock_explain(-EINVAL));
}

/* A second would most likely be meant for another target, and must not replace the first. */
void read_address(const char *text, void *out)
{
	if (*(const char **)out)
		fail_usage("--address may be given once; name another as the target ip:ADDRESS");
	read_text(text, out);
}

uint64_t number_from(const char *text, uint64_t least, uint64_t most)
{
	char *end = NULL;

	errno = 0;
	uint64_t number = strtoumax(text, &end, 10);

	if (!isdigit((unsigned char)*text) || *end || errno || number < least || number > most)
		fail_usage("'%.100s' is not a whole number from %" PRIu64 " to %" PRIu64, text,
		           least, most);
	return number;
}
