/* SPDX-License-Identifier: MIT */
/* How one answer changes each lesson. This is arithmetic alone: listen.c writes the results. */
#ifndef DOMLOCK_BACKOFF_H
#define DOMLOCK_BACKOFF_H

#include "answer/answer.h"
#include "permit/lessons.h"

/* One request and its answer. */
struct exchange {
	const struct answer *answer;
	int64_t sent_at, now;
	int64_t took_ns; /* 0 if sent_at is only a guess */
	int64_t max_pause_ns;
	int64_t spacing_ns; /* how far apart the rules and any delay keep the key's grants */
	uint32_t limit;
	uint32_t grants; /* that the key has had */
};

/* What an answer calls for, besides the lesson. */
struct reaction {
	bool is_incident;
	int64_t pause_ns;
};

/* For a refusal or a success. */
struct reaction pace_learn(struct pace *pace, const struct exchange *exchange);

/* For a failure or a success. The pause is the lesson's own, so that a success can end it. */
struct reaction outage_learn(struct outage *outage, const struct exchange *exchange);

/* For a refusal or a success. `in_flight` other requests may not be in the site's count yet. */
struct reaction allowance_learn(struct allowance *allowance, const struct exchange *exchange,
                                uint32_t in_flight);

#endif
