/* SPDX-License-Identifier: MIT */
/*
 * Writing what an answer teaches. As with a pause, a lesson is written and then committed
 * on its key's entry, so it defeats any grant or recycling that read the key before.
 */
#ifndef DOMLOCK_LISTEN_H
#define DOMLOCK_LISTEN_H

#include "answer/answer.h"
#include "permit/policy.h"

struct report {
	struct answer answer;
	const struct name *name;  /* of the entry that hears it */
	struct settings settings; /* that bear on it */
	uint64_t member;          /* the id of the one that asked, or 0 for this one */
	struct record_ref lease;  /* the lead of this one's permit; its `shm` is NULL for none */
};

int listen_to(struct limiter *limiter, const struct report *report);

#endif
