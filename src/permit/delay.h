/* SPDX-License-Identifier: MIT */
/*
 * Learnt delays, which are committed as pauses are.
 *
 * A host's delay is in the host's own entry, so that its waiters have their own line and do
 * not hold up its siblings. No rule need make a request look there. The site's annex does,
 * and so a site whose hosts have no delay pays nothing.
 */
#ifndef DOMLOCK_DELAY_H
#define DOMLOCK_DELAY_H

#include "permit/block.h"
#include "permit/policy.h"

#define DELAY_MAX DAY

int delay_learn(struct limiter *limiter, const struct key *key, int64_t delay_ns, int64_t keep_ns);
int delay_learn_for_host(struct limiter *limiter, const struct key *site, const struct key *host,
                         int64_t delay_ns, int64_t keep_ns);

static inline bool table_has_had_host_delays(const struct table *table)
{
	return atomic_load(&table->header->has_had_host_delays);
}

/* Whether the key is a site's, and requests for it must look for their host's delay. */
bool site_has_host_delays(const struct table *table, const struct key *key);

/* WORD_DELAY of the key's own entry, if that has a delay now; else 0. */
uint64_t key_delay(const struct table *table, const struct key *key);

/* Whether a request for this key, a site's or a host's, must look for a host's delay. */
static inline bool key_may_need_host_delay(const struct table *table, const struct key *key)
{
	return key->kind == DOMLOCK_HOST ? table_has_had_host_delays(table) && key_delay(table, key)
	                                 : site_has_host_delays(table, key);
}

#endif
