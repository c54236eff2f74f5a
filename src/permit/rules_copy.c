/* SPDX-License-Identifier: MIT */
#include "permit/rules_copy.h"

#include <stdlib.h>

static void copy_free(struct retired *retired)
{
	struct rules_copy *copy = (struct rules_copy *)retired;

	free(copy->set);
	stragglers_free(&copy->stragglers);
	free(copy);
}

static void install(struct limiter *limiter, struct rules_copy *copy)
{
	struct rules_copy *old = atomic_exchange(&limiter->rules, copy);

	if (old)
		grace_retire(&limiter->old_rules, &old->retired);
}

/* Threads may race here and even install an older copy; the next reader may_write that. */
int rules_refresh(struct limiter *limiter)
{
	const struct table *table = &limiter->table;
	struct rules_copy *copy = calloc(1, sizeof(*copy));
	int error;

	if (!copy)
		return error_plain(-ENOMEM);
	if ((error = rules_fetch(table, &copy->set, &copy->generation)) ||
	    (error = stragglers_find(table, copy->set, copy->generation, &copy->stragglers))) {
		copy_free(&copy->retired);
		return error;
	}
	ruleset_slowest_suffix(copy->set, &copy->slowest_suffix);
	copy->retired.bytes = sizeof(*copy) + ruleset_size(copy->set) + copy->stragglers.bytes;
	copy->retired.destroy = copy_free;
	install(limiter, copy);
	return 0;
}

void rules_tidy(struct limiter *limiter)
{
	if (!rules_have_had_groups(&limiter->table))
		return;
	grace_read_lock();

	const struct rules_copy *copy = atomic_load(&limiter->rules);
	bool has_shrunk = copy && stragglers_have_shrunk(&limiter->table, &copy->stragglers);

	grace_read_unlock();
	if (has_shrunk)
		rules_refresh(limiter);
}

void rules_forget(struct limiter *limiter)
{
	struct rules_copy *copy = atomic_exchange(&limiter->rules, NULL);

	if (copy)
		copy_free(&copy->retired);
	grace_destroy_all(&limiter->old_rules);
}
