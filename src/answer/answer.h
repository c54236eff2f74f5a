/* SPDX-License-Identifier: MIT */
/* What a site's answer asks of its client. Strangers write the headers: nonsense is ignored. */
#ifndef DOMLOCK_ANSWER_H
#define DOMLOCK_ANSWER_H

#include "answer/announcement.h"

enum outcome {
	OUTCOME_SUCCESS, /* the site dealt with the request, if only by a 404 */
	OUTCOME_REFUSAL, /* it wants fewer */
	OUTCOME_FAILURE, /* it could not be reached */
};

struct answer {
	unsigned status;
	enum outcome outcome;
	int64_t wait_ns; /* that a refusal or a failure states; or 0 */
	struct announcement quota;
};

/* Whether any header is about limits. Most answers have none, and need no more reading. */
bool headers_mention_limits(struct span headers);

static inline enum outcome status_outcome(unsigned status)
{
	if (status == 429 || status == 503)
		return OUTCOME_REFUSAL;
	return status == 0 || status == 502 || status == 504 ? OUTCOME_FAILURE : OUTCOME_SUCCESS;
}

/* For an answer whose headers do not mention limits. */
static inline struct answer answer_of_status(unsigned status)
{
	return (struct answer){status, status_outcome(status), 0, ANNOUNCEMENT_NONE};
}

static inline bool answer_asks_something(const struct answer *answer)
{
	return answer->outcome != OUTCOME_SUCCESS || answer->quota.remaining >= 0;
}

/* Dates are measured against the answer's own Date, or else against `now`. */
void answer_read(unsigned status, struct span headers, struct unix_time now, struct answer *out);

#endif
