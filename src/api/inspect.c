/* SPDX-License-Identifier: MIT */
/* The members and the statistics. Nothing here writes to the table. */
#include "api/handle.h"
#include "permit/counters.h"
#include "permit/place.h"
#include "permit/rules_copy.h"
#include "table/cell.h"

int domlock_list_members(domlock *dl, domlock_member_visitor *visit, void *context)
{
	struct domlock_member_info info;
	int result;

	if ((result = handle_check(dl, NEED_HEALTH)) || (result = require(visit)))
		return result;
	for (uint32_t member = 0; !result && member < members_end(&dl->limiter.table); member++)
		if (member_is_alive(&dl->limiter.table, member) &&
		    member_read(&dl->limiter.table, member, &info))
			result = visit(&info, context);
	return result;
}

int domlock_get_stats(domlock *dl, struct domlock_stats *out)
{
	const struct rules_copy *rules;
	int error;

	if ((error = handle_check(dl, NEED_HEALTH)) || (error = sized_check(out, SIZED_LEAST)) ||
	    (error = rules_get(&dl->limiter, &rules)))
		return error;

	const struct table *table = &dl->limiter.table;
	const struct shm_constants *constants = &table->constants;
	struct domlock_stats stats = {
		.path = table->file.path,
		.bytes = constants->size,
		.created_unix_ns = constants->created_unix_ns,
		.rules_generation = rules_generation(table),
		.format = constants->format,
		.exact_host = (constants->features & FEATURE_EXACT_HOST) != 0,
		.max_keys = constants->max_keys,
		.members = {0, members_max(table)},
		.leases = {pool_used(&table->leases), table->leases.count},
		.places = {(uint32_t)earlier(pool_used(&table->places), places_max(table)),
	                   places_max(table)},
		.rules = {ruleset_count(rules->set), constants->max_rules},
		.values = {cells_named(table), constants->max_values},
	};

	/* Not those in spare slots, so that the count stays within its maximum. */
	for (uint32_t member = 0; member < earlier(members_end(table), stats.members.max); member++)
		stats.members.used += member_is_alive(table, member);
	counters_read(table, &stats);
	sized_write(out, &stats, sizeof(stats));
	return 0;
}
