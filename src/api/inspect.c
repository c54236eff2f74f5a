/* SPDX-License-Identifier: MIT */
/* The members, their labels and the statistics. Nothing here writes to the table. */
#include "api/handle.h"
#include "permit/counters.h"
#include "permit/pacing.h"
#include "permit/place.h"
#include "permit/rules_copy.h"
#include "table/account.h"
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

static int in_order_of_label(const void *a, const void *b)
{
	return strcmp(((const struct account *)a)->label, ((const struct account *)b)->label);
}

int domlock_list_labels(domlock *dl, domlock_label_visitor *visit, void *context)
{
	int result;

	if ((result = handle_check(dl, NEED_HEALTH)) || (result = require(visit)))
		return result;

	const struct table *table = &dl->limiter.table;
	struct account *accounts = calloc(accounts_count(table) + 1, sizeof(*accounts));
	size_t count = 0;

	if (!accounts)
		return error_plain(-ENOMEM);
	for (uint32_t index = 0; index < accounts_count(table); index++)
		count += account_read(table, index, &accounts[count]);
	qsort(accounts, count, sizeof(*accounts), in_order_of_label);
	for (size_t i = 0; i < count && !result;) {
		struct domlock_label_info info = {.label = accounts[i].label};

		for (; i < count && strcmp(accounts[i].label, info.label) == 0; i++) {
			info.grants += accounts[i].grants;
			info.refusals += accounts[i].refusals;
			info.failures += accounts[i].failures;
		}
		result = visit(&info, context);
	}
	free(accounts);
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
		.sites_pause_left_ns =
			later(sites_paused_until(table, DOMLOCK_SITE) - table_now(table), 0),
	};

	/* Not those in spare slots, so that the count stays within its maximum. */
	for (uint32_t member = 0; member < earlier(members_end(table), stats.members.max); member++)
		stats.members.used += member_is_alive(table, member);
	counters_read(table, &stats);
	sized_write(out, &stats, sizeof(stats));
	return 0;
}
