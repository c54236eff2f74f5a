/* SPDX-License-Identifier: MIT */
#include "permit/charge.h"

#include "permit/bundle.h"

/* Dying in here leaves the longer windows uncharged, as if the holder had died before the call. */
static int charge_entry(struct limiter *limiter, const struct name *name, const struct rate *rate,
                        uint32_t cost)
{
	const struct table *table = &limiter->table;
	int charged = 0, count = rate_windows(rate), result = 0;

	while (charged < count && result >= 0) {
		struct entry_ref ref;
		struct quota quota;

		if ((result = entry_get(limiter, name, NULL, &ref)))
			break;
		quota_read(table, &ref, rate, 0, &quota);
		if (quota.lacks_blocks)
			result = entry_add_quota(limiter, &ref, rate, NULL);
		while (!result && charged < count &&
		       !(result = quota_overdraw(table, &ref, &quota.windows[charged], cost)))
			charged++;
	}
	return result;
}

int charge_keys(struct limiter *limiter, const struct key *keys, size_t count, uint32_t cost)
{
	BUNDLE(bundle, count);
	int error = bundle_make(limiter, keys, count, NULL, &bundle), failure = 0;

	for (size_t i = 0; !error && i < count; i++)
		error = policy_require_cover(bundle.parts[i].policy, bundle.parts[i].key);
	for (size_t i = 0; !error && cost && i < bundle.count; i++) {
		const struct part *part = &bundle.parts[i], *first = bundle.parts;

		/* Keys that share a group are charged to it once. */
		while (!name_equals(part_name(first), part_name(part)))
			first++;

		int result = first == part ? charge_entry(limiter, part_name(part),
		                                          &part->policy->settings.rate, cost)
		                           : 0;

		failure = result ? result : failure;
	}
	return error ? error : failure;
}
