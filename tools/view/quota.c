/* SPDX-License-Identifier: MIT */
#include "view/quota.h"

#include "common/text.h"

#include <inttypes.h>

size_t quota_windows(const struct domlock_window *rate)
{
	size_t count = 0;

	while (count < DOMLOCK_WINDOWS_MAX && rate[count].span_ns)
		count++;
	return count;
}

double quota_fullness(const struct domlock_window *rate)
{
	double fullest = 0;

	for (size_t i = 0; i < quota_windows(rate); i++) {
		double share = (double)rate[i].used / (double)rate[i].max;

		fullest = share > fullest ? share : fullest;
	}
	return fullest;
}

char *text_of_rate(const struct domlock_window *rate)
{
	char *text = NULL;

	for (size_t i = 0; i < quota_windows(rate); i++)
		text_append(&text, "%s%" PRIu64 "/%s", i ? "," : "", rate[i].max,
		            phrase_of_window(rate[i].span_ns).text);
	return text ? text : text_format("none");
}

char *text_of_use(const struct domlock_window *rate)
{
	char *text = NULL;

	for (size_t i = 0; i < quota_windows(rate); i++)
		text_append(&text, "%s%" PRIu64 "/%" PRIu64 " in %s", i ? ", " : "", rate[i].used,
		            rate[i].max, phrase_of_window(rate[i].span_ns).text);
	return text ? text : text_format("-");
}
