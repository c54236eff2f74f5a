/* SPDX-License-Identifier: MIT */
/* What a holder can do with its permit. Each gives -ESTALE for one that it does not hold. */
#ifndef DOMLOCK_PERMIT_H
#define DOMLOCK_PERMIT_H

#include "permit/limiter.h"
#include "permit/word.h"

/* A permit is its word, masked so that another table's permit means nothing here. */
static inline domlock_permit permit_of_word(const struct table *table, uint64_t value)
{
	return value ^ table->permit_mask;
}

struct release_terms {
	int64_t pause_ns;
	enum domlock_ending ending; /* what the next holder is told */
};

/* After any other error the permit is released all the same, but its key is not paused. */
int permit_release(struct limiter *limiter, domlock_permit permit, struct release_terms terms);
void permit_release_all(struct limiter *limiter);

/* *out_expiry, if given, may be NEVER. */
int permit_check(struct table *table, domlock_permit permit, int64_t *out_expiry);
int permit_renew(struct table *table, domlock_permit permit, int64_t ttl_ns);

/* Its lead, and the lease of the key that a report on it is about. False if it is not held. */
bool permit_find(struct table *table, domlock_permit permit, struct record_ref *out_lead,
                 struct record_ref *out_hearer);

/* The key that a lease of this member's is for, as by key_copy(). */
int lease_copy_key(struct limiter *limiter, const struct record_ref *lease, struct key *out);

#endif
