/* SPDX-License-Identifier: MIT */
/*
 * Ties: what makes one permit of the leases for several keys (G11). The lead's word
 * is the one commit point of an expiry or a revocation, since the other leases stand
 * only while that word names the lead. So its owner puts the lead in its word first,
 * and takes it out last.
 */
#ifndef DOMLOCK_TIE_H
#define DOMLOCK_TIE_H

#include "permit/word.h"

/* The leases of one permit, as far as they can still be found. The lead is first. */
struct tied {
	struct record_ref leases[TIED_MAX];
	size_t count;
};

/* For the thread that has them all busy, before any word names one. See TIE_HEARS. */
void ties_make(const struct table *table, const struct record_ref *leases, size_t count,
               size_t hearer);

static inline bool tie_hears(const struct table *table, const struct record_ref *lease)
{
	return table->ties && atomic_load(&table->ties[lease->index].next) & TIE_HEARS;
}

/* The lead of a tied lease, which may be itself. False if the lead's record has been freed. */
static inline bool tie_find_lead(const struct table *table, const struct record_ref *lease,
                                 struct record_ref *out)
{
	return table->ties &&
	       word_record(&table->leases, atomic_load(&table->ties[lease->index].lead), out);
}

void ties_gather(const struct table *table, const struct record_ref *lead, struct tied *out);

#endif
