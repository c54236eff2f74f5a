/* SPDX-License-Identifier: MIT */
#include "permit/policy.h"

#include "permit/lease.h"
#include "permit/rules_copy.h"

NOINLINE static void file_under_group(const struct table *table, const char *group,
                                      struct policy *out)
{
	name_make_group(table, group, &out->group);
	out->name = &out->group;
}

NOINLINE static bool has_any(const struct stragglers *stragglers, const struct key *key,
                             const struct name *entry)
{
	return stragglers_next(stragglers, NULL, entry, entry) ||
	       (entry != &key->name && stragglers_next(stragglers, NULL, &key->name, entry));
}

HOT int policy_match(struct limiter *limiter, const struct key *key, struct policy *out)
{
	struct settings *settings = &out->settings;
	const struct rules_copy *copy;
	int error = rules_enter(limiter, &copy);

	if (error)
		return error;
	out->name = &key->name;
	out->generation = copy->generation;
	ruleset_match(copy->set, key->kind, key->bytes, key->length, settings);
	if (settings->group && key->kind != DOMLOCK_GROUP)
		file_under_group(&limiter->table, settings->group, out);
	settings->group = NULL;
	out->has_stragglers = copy->stragglers.count && has_any(&copy->stragglers, key, out->name);
	rules_exit();

	if (key->memo && out->name == &key->name && !out->has_stragglers && !settings->gap_ns &&
	    !settings->interval_ns)
		atomic_store(key->memo, out->generation << MEMO_GENERATION_SHIFT |
		                                settings->limit << MEMO_LIMIT_SHIFT | MEMO_VALID);
	return 0;
}

static int visit_chain(const struct table *table, const struct stragglers *stragglers,
                       const struct name *counts_against, const struct name *entry,
                       straggler_visitor *visit, void *context)
{
	const struct straggler *each = NULL;
	int error = 0;

	while (!error && (each = stragglers_next(stragglers, each, counts_against, entry)))
		if (lease_is_named(table, &each->lease))
			error = visit(&each->lease, counts_against == entry, context);
	return error;
}

int policy_visit_stragglers(struct limiter *limiter, const struct key *key,
                            const struct policy *policy, straggler_visitor *visit, void *context)
{
	const struct table *table = &limiter->table;
	const struct name *entry = policy->name;
	const struct rules_copy *copy;
	int result;

	if (!policy->has_stragglers)
		return 0;
	if ((result = rules_enter(limiter, &copy)))
		return result;
	if (copy->generation != policy->generation)
		result = RETRY;
	if (!result)
		result = visit_chain(table, &copy->stragglers, entry, entry, visit, context);
	if (!result && entry != &key->name)
		result = visit_chain(table, &copy->stragglers, &key->name, entry, visit, context);
	rules_exit();
	return result;
}

int policy_settings(struct limiter *limiter, const struct name *name, struct settings *out)
{
	const struct partial_key key = {shape_kind(name->shape), (const char *)name->words,
	                                name_known_length(name), name_length(name)};
	const struct rules_copy *copy;

	*out = (struct settings){0};
	/* Torn, or damaged. */
	if (key.kind > DOMLOCK_GROUP || !key.length)
		return 0;

	int error = rules_enter(limiter, &copy);

	if (error)
		return error;
	if (name_is_whole(name))
		ruleset_match(copy->set, key.kind, key.start, key.length, out);
	else
		ruleset_slowest(copy->set, &copy->slowest_suffix, &key, out);
	out->group = NULL;
	rules_exit();
	return 0;
}
