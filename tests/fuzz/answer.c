/* SPDX-License-Identifier: MIT */
/* Any bytes as an answer's headers, and what they then teach. */
#include "fuzz/fuzz.h"
#include "permit/backoff.h"

#define NOW (INT64_C(1) << 40)
#define CAP (3600 * SECOND)

/* Whatever a site says, and however often, it holds a key back for no longer than the cap. */
static void learn_within_the_cap(const struct answer *answer)
{
	struct exchange exchange = {.answer = answer, .now = NOW, .max_pause_ns = CAP, .limit = 2};
	struct allowance allowance = {0};
	struct outage outage = {0};
	struct pace pace = {0};

	for (int i = 0; i < 20; i++, exchange.now += CAP) {
		exchange.sent_at = exchange.now;
		HOLDS(allowance_learn(&allowance, &exchange, 1).pause_ns <= CAP);
		HOLDS(answer->outcome == OUTCOME_REFUSAL ||
		      outage_learn(&outage, &exchange).pause_ns <= CAP);
		HOLDS(answer->outcome == OUTCOME_FAILURE ||
		      pace_learn(&pace, &exchange).pause_ns <= CAP);
		HOLDS(later(later(allowance.until, outage.until), pace.resumed_at) <=
		      exchange.now + CAP);
		HOLDS(level_ns(pace.level) <= CAP && allowance.left <= ALLOWANCE_MOST);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const unsigned statuses[] = {200, 403, 429, 502};
	struct span headers = span_of((const char *)data, size);

	for (size_t i = 0; i < sizeof(statuses) / sizeof(*statuses); i++) {
		struct answer answer;

		answer_read(statuses[i], headers, (struct unix_time){1800000000, 250}, &answer);
		HOLDS(answer.wait_ns >= 0 && answer.quota.remaining >= -1);
		/* The shortcut misses nothing. */
		HOLDS(headers_mention_limits(headers) ||
		      (answer.outcome == status_outcome(statuses[i]) && !answer.wait_ns &&
		       answer.quota.remaining < 0));
		learn_within_the_cap(&answer);
	}
	return 0;
}
