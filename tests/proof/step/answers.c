/* SPDX-License-Identifier: MIT */
#include "proof/step/answers.h"

#include <string.h>

#define QUOTA_HEADERS(left) "RateLimit-Remaining: " #left "\nRateLimit-Reset: 600"

static int report(struct party *self, unsigned status, const char *headers)
{
	const struct domlock_answer answer = {.size = sizeof(answer),
	                                      .status = status,
	                                      .headers = headers,
	                                      .headers_length = strlen(headers),
	                                      .target = self->count ? NULL : &key};

	return domlock_report(self->dl, self->count ? self->permits[self->count - 1] : 0, &answer);
}

int report_success(struct party *self)
{
	return report(self, 200, "");
}

int report_refusal(struct party *self)
{
	return report(self, 429, "");
}

int report_failure(struct party *self)
{
	return report(self, 0, "");
}

int report_wait(struct party *self)
{
	return report(self, 429, "Retry-After: 30");
}

int report_outage(struct party *self)
{
	int status = 0;

	for (int i = 0; i < 3 && !status; i++)
		status = report_failure(self);
	return status;
}

int report_none_left(struct party *self)
{
	return report(self, 200, QUOTA_HEADERS(0));
}

int report_one_left(struct party *self)
{
	return report(self, 200, QUOTA_HEADERS(1));
}

int report_two_left(struct party *self)
{
	return report(self, 200, QUOTA_HEADERS(2));
}

int forget_key(struct party *self)
{
	return domlock_forget(self->dl, &key);
}
