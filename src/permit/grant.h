/* SPDX-License-Identifier: MIT */
/* One attempt at a permit. Nothing here waits. */
#ifndef DOMLOCK_GRANT_H
#define DOMLOCK_GRANT_H

#include "permit/policy.h"
#include "table/member.h"

struct grant_terms {
	int64_t coarse_now;
	int64_t ttl_ns;
	bool wants_token;
	/* For a caller that stands in line; otherwise 0 and NULL. */
	int64_t since;
	struct member_set *awaited; /* gains the members whose death would change a refusal */
};

struct grant_result {
	/* Granted. */
	domlock_permit permit;
	uint64_t token;
	int64_t waited_ns;
	enum domlock_ending previous;

	/* Refused. */
	enum domlock_reason reason;
	int64_t retry_at;     /* see key_state_retry_at() */
	int64_t look_at;      /* when the refusal may lapse with nobody ringing, or NEVER */
	uint64_t fingerprint; /* it stands until then while entry_fingerprint() gives this; 0 if
	                       * that is not enough
	                       */
	bool is_keys_own;     /* the rest of the key's group may not be refused */
};

/* 0, -EAGAIN, or an error. */
int grant_try(struct limiter *limiter, const struct key *key, const struct grant_terms *ask,
              struct grant_result *out);

/* What a newcomer would be told. It writes nothing unless it `may_write`, as a survey can. */
int grant_peek(struct limiter *limiter, const struct key *key, bool may_write,
               struct grant_result *out);

#endif
