/* SPDX-License-Identifier: MIT */
#include "permit/counters.h"

#include "permit/lease.h"
#include "table/member.h"

void counters_add_time(const struct table *table, unsigned histogram, int64_t time_ns)
{
	unsigned bucket = 0;

	while (time_ns > histogram_bounds_ns[bucket])
		bucket++;
	table_count(table, histogram + bucket);
	atomic_fetch_add(&table->me->counters[histogram + DOMLOCK_BUCKETS],
	                 (uint64_t)(later(time_ns, 0) / MICROSECOND));
}

static void read_histogram(const uint64_t *sums, struct domlock_histogram *out)
{
	memcpy(out->bounds_ns, histogram_bounds_ns, sizeof(histogram_bounds_ns));
	memcpy(out->counts, sums, sizeof(out->counts));
	out->sum_us = sums[DOMLOCK_BUCKETS];
}

void counters_read(const struct table *table, struct domlock_stats *out)
{
	uint64_t sums[COUNTERS_MAX] = {0};

	for (uint32_t member = 0, end = members_end(table); member < end; member++)
		for (int i = 0; i < COUNTERS_MAX; i++)
			sums[i] += atomic_load(&table->members[member].counters[i]);
	for (uint32_t index = 0, end = pool_end(&table->leases); index < end; index++) {
		struct record_ref lease = pool_read(&table->leases, index);

		sums[COUNT_WAITS] += atomic_load(&lease_of(&lease)->instant_grants);
		sums[COUNT_HOLDS] += atomic_load(&lease_of(&lease)->instant_releases);
	}

	read_histogram(&sums[COUNT_WAITS], &out->wait);
	read_histogram(&sums[COUNT_HOLDS], &out->hold);
	out->grants = 0;
	for (int i = 0; i < DOMLOCK_BUCKETS; i++)
		out->grants += out->wait.counts[i];
	out->refused_busy = sums[COUNT_REFUSED + DOMLOCK_BUSY];
	out->refused_resting = sums[COUNT_REFUSED + DOMLOCK_RESTING];
	out->refused_paused = sums[COUNT_REFUSED + DOMLOCK_PAUSED];
	out->refused_blocked = sums[COUNT_REFUSED + DOMLOCK_BLOCKED];
	out->timeouts = sums[COUNT_TIMEOUTS];
	out->reclaimed = sums[COUNT_ENDED + DOMLOCK_DIED];
	out->expired = sums[COUNT_ENDED + DOMLOCK_EXPIRED];
	out->revoked = sums[COUNT_ENDED + DOMLOCK_REVOKED];
	out->recycled = sums[COUNT_RECYCLED];
	out->full = sums[COUNT_FULL];
}
