/* SPDX-License-Identifier: MIT */
#include "proof/step/demand_audit.h"

#include "proof/step/audit.h"
#include "proof/step/ledger.h"

#include <errno.h>

/* A charge counts until the whole of its slice, a twelfth of the span, has left the span. */
#define LONGEST_MEMORY(span_ns) ((span_ns) + (span_ns) / 12 + MS)

static const char *name_of(size_t number)
{
	return demand.keys[number]->data;
}

void audit_all_or_nothing(void)
{
	size_t permits = (size_t)held_from(VICTIM);

	for (size_t i = 0; i < demand_count; i++) {
		struct domlock_key_info info = info_of(demand.keys[i]);
		size_t held = permits;

		if (info.limit == DOMLOCK_NO_LIMIT)
			continue;
		for (enum role role = 0; role < ROLES; role++)
			held += parties[role].alone[i] != 0;
		EXPECT(held <= info.limit, "%s is over its limit, with %zu permits", name_of(i),
		       held);
		EXPECT(info.holder_count == held,
		       "a permit is not all or nothing: %s has %zu holders, and should have %zu",
		       name_of(i), info.holder_count, held);
	}
}

static void audit_window(size_t number, const struct domlock_window *window, uint64_t stake)
{
	uint64_t granted = demand.cost * ledger_busiest(window->span_ns);
	uint64_t least = demand.cost * ledger_least_in_last(window->span_ns);
	uint64_t most = demand.cost * ledger_most_in_last(LONGEST_MEMORY(window->span_ns)) + stake;

	EXPECT(granted <= window->max, "the quota of %s was exceeded: %d of %d", name_of(number),
	       (int)granted, (int)window->max);
	EXPECT(window->used >= least, "the quota of %s has forgotten a cost: it counts %d of %d",
	       name_of(number), (int)window->used, (int)least);
	EXPECT(window->used <= most, "the quota of %s counts %d, but at most %d was spent",
	       name_of(number), (int)window->used, (int)most);
}

/* Returns whether any key has an interval or a quota. */
static bool audit_pacing(uint64_t stake)
{
	bool is_paced = false;

	for (size_t i = 0; i < demand_count; i++) {
		struct domlock_key_info info = info_of(demand.keys[i]);

		EXPECT(ledger_busiest(info.interval_ns) <= 1,
		       "two grants came within one interval of %s", name_of(i));
		for (size_t w = 0; w < DOMLOCK_WINDOWS_MAX && info.rate[w].max; w++)
			audit_window(i, &info.rate[w], stake);
		is_paced |= info.interval_ns || info.rate[0].max;
	}
	return is_paced;
}

void audit_spending(const struct trial *trial)
{
	/* A death or a lost race may spend a cost with no grant. */
	uint64_t stake = trial->is_killed || trial->meddling ? demand.cost : 0;

	if (!audit_pacing(stake))
		return;
	fill_table(BY_HOLDING);
	empty_table();
	spend_the_rest();
	audit_pacing(stake);
}

static bool holds_for_some_key(bool (*test)(const struct domlock_key_info *info))
{
	for (size_t i = 0; i < demand_count; i++) {
		struct domlock_key_info info = info_of(demand.keys[i]);

		if (test(&info))
			return true;
	}
	return false;
}

static bool has_waiters(const struct domlock_key_info *info)
{
	return info->waiting != 0;
}

static bool is_full(const struct domlock_key_info *info)
{
	return info->holder_count == info->limit;
}

/* A listing's `reason` is for a cost of 1. */
static bool refuses(const struct domlock_key_info *info)
{
	for (size_t w = 0; w < DOMLOCK_WINDOWS_MAX && info->rate[w].max; w++)
		if (info->rate[w].used + demand.cost > info->rate[w].max)
			return true;
	return info->reason != DOMLOCK_READY;
}

bool demand_has_waiters(void)
{
	return holds_for_some_key(has_waiters);
}

bool demand_is_full(void)
{
	return holds_for_some_key(is_full);
}

bool demand_is_refused(void)
{
	return holds_for_some_key(refuses);
}

void spend_the_rest(void)
{
	int status = 0;

	for (int tries = 0; tries < LEASES && !status; tries++)
		status = use_once(rival());
	EXPECT(status == 0 || status == -EAGAIN, "a try failed: %s", domlock_explain(status));
	EXPECT(status == 0 || demand_is_refused(), "the rival was refused a free permit");
}
