/* SPDX-License-Identifier: MIT */
#include "permit/tie.h"

void ties_make(const struct table *table, const struct record_ref *leases, size_t count,
               size_t hearer)
{
	/* Backwards, so that whoever follows a new `next` finds the new `lead` there. */
	for (size_t i = count; i--;) {
		struct shm_tie *tie = &table->ties[leases[i].index];
		uint64_t next = i + 1 < count ? word_of_record(TAG_LEASE, &leases[i + 1]) : 0;

		shm_put(&tie->lead, word_of_record(TAG_LEASE, &leases[0]));
		shm_put(&tie->next, next | (i == hearer ? TIE_HEARS : 0));
	}
}

void ties_gather(const struct table *table, const struct record_ref *lead, struct tied *out)
{
	uint64_t lead_value = word_of_record(TAG_LEASE, lead);

	out->leases[0] = *lead;
	for (out->count = 1; table->ties && out->count < TIED_MAX; out->count++) {
		const struct record_ref *last = &out->leases[out->count - 1];
		struct record_ref *next = &out->leases[out->count];
		uint64_t value = atomic_load(&table->ties[last->index].next) & ~TIE_HEARS;

		/* If the last was reused meanwhile, `value` has another lead. */
		if (!value || !word_record(&table->leases, value, next) ||
		    atomic_load(&table->ties[next->index].lead) != lead_value)
			break;
	}
}
