/* SPDX-License-Identifier: MIT */
/* What the rules say of a target: its settings, the keys that it needs, and its node. */
#include "api/handle.h"

#include "keys/shard.h"
#include "permit/bundle.h"
#include "permit/rules_copy.h"

static void describe(const struct ruleset *set, const struct key *key,
                     struct domlock_description *out)
{
	ruleset_describe(set, key->kind, key->bytes, key->length, out);
	out->size = sizeof(*out);
	out->kind = key->kind;
	if (key->kind != DOMLOCK_RAW)
		memcpy(out->key, key->bytes, key->length);
}

int domlock_describe(domlock *dl, const struct domlock_target *target,
                     struct domlock_description *out)
{
	struct domlock_description description;
	const struct rules_copy *rules;
	struct scratch scratch;
	const struct key *key;
	int error;

	if ((error = sized_check(out, SIZED_LEAST)) ||
	    (error = handle_key(dl, NEED_HEALTH, target, &scratch, &key)) ||
	    (error = rules_get(&dl->limiter, &rules)))
		return error;
	describe(rules->set, key, &description);
	sized_write(out, &description, sizeof(description));
	return 0;
}

int domlock_list_needs(domlock *dl, const struct domlock_target *target, const char *address,
                       domlock_need_visitor *visit, void *context)
{
	struct domlock_description needs[NEEDS_PER_TARGET];
	const struct rules_copy *rules;
	struct scratch scratch;
	BUNDLE(bundle, 1);
	const struct key *key;
	int result;

	if ((result = handle_check(dl, NEED_HEALTH)) || (result = require(visit)) ||
	    (result = target_key_at(dl, target, address, &scratch, &key)) ||
	    (result = rules_get(&dl->limiter, &rules)))
		return result;
	bundle_make_in(&dl->limiter.table, rules, key, 1, NULL, &bundle);
	/* All before any visit, since a visitor's call may replace this copy of the rules. */
	for (size_t i = 0; i < bundle.count; i++)
		describe(rules->set, bundle.parts[i].key, &needs[i]);
	for (size_t i = 0; i < bundle.count && !result; i++)
		result = visit(&needs[i], context);
	return result;
}

int domlock_needs_addresses(domlock *dl)
{
	const struct rules_copy *rules;
	int error;

	if ((error = handle_check(dl, NEED_HEALTH)) || (error = rules_get(&dl->limiter, &rules)))
		return error;
	return ruleset_has_kind(rules->set, PATTERN_RANGE);
}

int domlock_shard(domlock *dl, const struct domlock_target *target, const char *const *nodes,
                  size_t count, size_t *out_index)
{
	const struct rules_copy *rules;
	struct settings settings;
	struct scratch scratch;
	const struct key *key;
	int error;

	if ((error = require(out_index)) ||
	    (error = handle_key(dl, NEED_HEALTH, target, &scratch, &key)) ||
	    (error = rules_get(&dl->limiter, &rules)))
		return error;
	if (kind_is_scope(key->kind))
		return error_set(-EINVAL,
		                 "no node owns a host, an address or the total, since each "
		                 "node counts its own; give the site");
	ruleset_match(rules->set, key->kind, key->bytes, key->length, &settings);
	if (settings.group)
		error = shard_pick(DOMLOCK_GROUP, settings.group, strlen(settings.group), nodes,
		                   count, out_index);
	else
		error = shard_pick(key->kind, key->bytes, key->length, nodes, count, out_index);
	return error;
}
