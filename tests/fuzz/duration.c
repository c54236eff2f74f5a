/* SPDX-License-Identifier: MIT */
/* Any bytes as a duration. */
#include "times/duration.h"
#include "fuzz/fuzz.h"

#include <errno.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char text[DURATION_TEXT_SIZE];
	int64_t ns = -1, again;
	int error = duration_parse(span_of((const char *)data, size), &ns);

	if (error) {
		HOLDS(error == -EINVAL && ns == -1);
		return 0;
	}
	HOLDS(ns >= 0);
	duration_format(ns, text);
	HOLDS(duration_parse(span_of(text, strlen(text)), &again) == 0 && again == ns);
	return 0;
}
