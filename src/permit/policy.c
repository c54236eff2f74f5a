/* SPDX-License-Identifier: MIT */
#include "permit/policy.h"

#include "permit/lease.h"
#include "permit/rules_copy.h"

/* The rest of a policy, if the key is in a group or the table has stragglers. */
NOINLINE static void match_groups(const struct table *table, const struct stragglers *stragglers,
                                  const struct key *key, struct policy *policy)
{
	policy->is_grouped = policy->settings.group && key->kind != DOMLOCK_GROUP;
	if (policy->is_grouped)
		name_make_group(table, policy->settings.group, &policy->group);
	policy->settings.group = NULL;

	const struct name *entry = policy_name(policy, key);

	policy->has_stragglers =
		stragglers->count &&
		(stragglers_next(stragglers, NULL, entry, entry) ||
	         (policy->is_grouped && stragglers_next(stragglers, NULL, &key->name, entry)));
	if (policy->is_grouped || policy->has_stragglers)
		policy->is_plain = false;
}

/* A range is left to be matched once, with its key. */
NOINLINE static bool may_have_scopes(const struct ruleset *set, const struct key *key)
{
	struct span text;

	return key->kind == DOMLOCK_SITE &&
	       (ruleset_has_kind(set, PATTERN_TOTAL) ||
	        (ruleset_has_kind(set, PATTERN_RANGE) &&
	         key_in_scope(key, DOMLOCK_ADDRESS, &text)) ||
	        ruleset_covers_host(set, key->bytes - key->subdomain_length,
	                            key->subdomain_length + key->length));
}

static void match(const struct table *table, const struct rules_copy *copy, const struct key *key,
                  struct policy *out)
{
	policy_begin(out, copy->generation);
	if (!ruleset_match(copy->set, key->kind, key->bytes, key->length, &out->settings)) {
		out->is_uncovered = true;
		out->is_plain = false;
	} else if (ruleset_has_scopes(copy->set) && may_have_scopes(copy->set, key)) {
		out->has_scopes = true;
		out->is_plain = false;
	}
	if (out->settings.group || copy->stragglers.count)
		match_groups(table, &copy->stragglers, key, out);

	if (!out->settings.limit || !settings_are_plain(&out->settings))
		out->is_plain = false;
	else if (key->memo && out->is_plain)
		atomic_store(key->memo, out->generation << MEMO_LIMIT_BITS | out->settings.limit);
}

HOT void policy_match_in(const struct table *table, const struct rules_copy *copy,
                         const struct key *key, struct policy *out)
{
	match(table, copy, key, out);
}

HOT int policy_match(struct limiter *limiter, const struct key *key, struct policy *out)
{
	const struct rules_copy *copy;
	int error = rules_get(limiter, &copy);

	if (!error)
		match(&limiter->table, copy, key, out);
	return error;
}

int policy_require_cover(const struct policy *policy, const struct key *key)
{
	char text[KEY_TEXT_SIZE];

	if (!policy->is_uncovered)
		return 0;
	key_format(key, text);
	return error_set(
		-EINVAL,
		"no rule covers %s, so no request needs it; add one, such as \"%s limit=4\"", text,
		text);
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
	const struct name *entry = policy_name(policy, key);
	const struct rules_copy *copy;
	int result;

	if (!policy->has_stragglers)
		return 0;
	if ((result = rules_get(limiter, &copy)))
		return result;
	if (copy->generation != policy->generation)
		result = RETRY;
	if (!result)
		result = visit_chain(table, &copy->stragglers, entry, entry, visit, context);
	if (!result && policy->is_grouped)
		result = visit_chain(table, &copy->stragglers, &key->name, entry, visit, context);
	return result;
}

int policy_settings(struct limiter *limiter, const struct name *name, struct settings *out)
{
	const struct partial_key key = {shape_key_kind(name->shape), (const char *)name->words,
	                                name_known_length(name), name_length(name)};
	const struct rules_copy *copy;

	*out = (struct settings){0};
	/* Torn, or damaged. */
	if (!shape_is_key(name->shape) || !key.length)
		return 0;

	int error = rules_get(limiter, &copy);

	if (error)
		return error;
	if (name_is_whole(name))
		ruleset_match(copy->set, key.kind, key.start, key.length, out);
	else
		ruleset_slowest(copy->set, &copy->slowest_suffixes, &key, out);
	out->group = NULL;
	return 0;
}
