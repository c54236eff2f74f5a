/* SPDX-License-Identifier: MIT */
/* From targets to keys. */
#include "api/handle.h"

#include "keys/shard.h"
#include "permit/rules_copy.h"
#include "text/span.h"

static int group_key(const struct domlock_target *target, struct scratch *scratch)
{
	char *name = scratch->site.host;

	if (!target->length || target->length > DOMLOCK_LABEL_MAX)
		return error_set(-EINVAL, "a group's name has 1 to %d bytes", DOMLOCK_LABEL_MAX);
	for (size_t i = 0; i < target->length; i++)
		name[i] = ascii_lower(((const char *)target->data)[i]);
	scratch->key.bytes = name;
	return 0;
}

/* Sets the key's bytes, for any kind of target but a site. */
NOINLINE static int other_key(const struct domlock_target *target, struct scratch *scratch)
{
	scratch->key.bytes = target->data;
	scratch->key.length = target->length;
	if (target->kind == DOMLOCK_GROUP)
		return group_key(target, scratch);
	if (target->kind == DOMLOCK_PREPARED)
		return error_set(-EINVAL, "the target was prepared for another table");
	if (target->kind != DOMLOCK_RAW)
		return error_set(-EINVAL, "%u is not a kind of target", target->kind);
	if (!target->length || target->length > DOMLOCK_RAW_MAX)
		return error_set(-EINVAL, "a raw key has 1 to %d bytes, not %zu", DOMLOCK_RAW_MAX,
		                 target->length);
	return 0;
}

int target_resolve(domlock *dl, const struct domlock_target *target, struct scratch *scratch)
{
	struct key *key = &scratch->key;
	int error;

	if (!target || !target->data)
		return error_set(-EINVAL, "the target is NULL");
	if (target->kind != DOMLOCK_SITE) {
		error = other_key(target, scratch);
	} else if (!(error = sites_key(dl->sites, target->data, target->length, &scratch->site))) {
		key->bytes = scratch->site.key;
		key->length = scratch->site.length;
	}
	if (error)
		return error;
	key->kind = target->kind;
	key->memo = NULL;
	name_make(&dl->limiter.table, key->kind, key->bytes, key->length, &key->name);
	return 0;
}

int handle_key(domlock *dl, enum need need, const struct domlock_target *target,
               struct scratch *scratch, const struct key **out)
{
	int error = handle_check(dl, need);

	return error ? error : target_key(dl, target, scratch, out);
}

int domlock_prepare(domlock *dl, const struct domlock_target *target, struct domlock_target **out)
{
	struct scratch scratch;
	const struct key *key;
	int error;

	if ((error = require(out)) ||
	    (error = handle_key(dl, NEED_NOTHING, target, &scratch, &key)))
		return error;

	struct prepared *prepared = malloc(sizeof(*prepared) + key->length);

	if (!prepared)
		return error_plain(-ENOMEM);
	prepared->target = (struct domlock_target){prepared, sizeof(*prepared), DOMLOCK_PREPARED};
	prepared->table_checksum = dl->limiter.table.constants.checksum;
	atomic_init(&prepared->memo, 0);
	prepared->key = *key;
	prepared->key.bytes = memcpy(prepared->bytes, key->bytes, key->length);
	prepared->key.memo = &prepared->memo;
	*out = &prepared->target;
	return 0;
}

void domlock_free(void *memory)
{
	free(memory);
}

int domlock_describe(domlock *dl, const struct domlock_target *target,
                     struct domlock_description *out)
{
	struct domlock_description description = {0};
	const struct rules_copy *rules;
	struct scratch scratch;
	const struct key *key;
	int error;

	if ((error = sized_check(out, SIZED_LEAST)) ||
	    (error = handle_key(dl, NEED_HEALTH, target, &scratch, &key)) ||
	    (error = rules_get(&dl->limiter, &rules)))
		return error;
	ruleset_describe(rules->set, key->kind, key->bytes, key->length, &description);
	if (key->kind != DOMLOCK_RAW)
		memcpy(description.key, key->bytes, key->length);
	sized_write(out, &description, sizeof(description));
	return 0;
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
	ruleset_match(rules->set, key->kind, key->bytes, key->length, &settings);
	if (settings.group)
		error = shard_pick(DOMLOCK_GROUP, settings.group, strlen(settings.group), nodes,
		                   count, out_index);
	else
		error = shard_pick(key->kind, key->bytes, key->length, nodes, count, out_index);
	return error;
}
