/* SPDX-License-Identifier: MIT */
/* One try for a permit. Nothing here waits. */
#ifndef DOMLOCK_GRANT_H
#define DOMLOCK_GRANT_H

#include "permit/admission.h"
#include "permit/lease_search.h"

struct grant_terms {
	struct caller caller;
	int64_t coarse_now;
	int64_t ttl_ns;
	bool wants_token;
	enum asker asker;
};

struct grant_result {
	domlock_permit permit;
	uint64_t token;
	int64_t waited_ns;
	enum domlock_ending previous;
	uint8_t target;         /* the one that `previous` is about */
	struct refusal refusal; /* after -EAGAIN, when the fields above are not set */
};

/*
 * 0, -EAGAIN, or an error. It keeps *policy up to date, so a caller that tries
 * again with the same one matches the rules only if they have changed.
 */
int grant_try(struct limiter *limiter, const struct key *key, struct policy *policy,
              const struct grant_terms *terms, struct grant_result *out);

/* The same for one permit for all of the keys. */
int grant_try_all(struct limiter *limiter, const struct key *keys, size_t count,
                  const struct grant_terms *terms, struct grant_result *out);

#endif
