/* SPDX-License-Identifier: MIT */
#include "permit/straggler.h"

#include "permit/key.h"
#include "permit/lease.h"
#include "permit/rules.h"

#include <stdlib.h>

/* Fills in the rest of a straggler from its lease. False if the lease is not one. */
static bool read_straggler(const struct table *table, const struct ruleset *set,
                           uint64_t generation, struct straggler *out)
{
	const struct record_ref *lease = &out->lease;
	struct settings settings;
	struct key key;

	/* Until a word names it, a record that was just taken still shows its last use. */
	if (!lease_is_named(table, lease) || !lease_predates(lease, generation))
		return false;

	bool is_key_known = key_read(table, record_entry(table, lease), &key);

	out->filed_as = (uint32_t)key.name.hash;
	out->counts_against = atomic_load(&lease_of(lease)->key_hash);
	/* Without the key's text its new group is unknown, so it counts against the key alone. */
	if (!is_key_known || key.kind == DOMLOCK_GROUP)
		return true;
	ruleset_match(set, key.kind, key.bytes, key.length, &settings);
	if (!settings.group)
		return false;
	name_make_group(table, settings.group, &key.name);
	out->counts_against = (uint32_t)key.name.hash;
	return true;
}

static const struct straggler **chain_of(const struct stragglers *stragglers, uint32_t hash)
{
	return &stragglers->chains[(uint64_t)hash * stragglers->count >> 32];
}

/*
 * A grant puts its lease in a word before its last look at the rules, so this
 * sees every grant under older rules. What it reads of a lease that comes back
 * meanwhile may be torn, but such a lease is never named again, nor counted.
 */
int stragglers_find(const struct table *table, const struct ruleset *set, uint64_t generation,
                    struct stragglers *out)
{
	uint32_t end = pool_end(&table->leases);

	if (!end || !rules_have_had_groups(table))
		return 0;
	out->all = malloc(end * sizeof(*out->all));
	if (!out->all)
		return error_plain(-ENOMEM);
	for (uint32_t index = 0; index < end; index++) {
		out->all[out->count].lease = pool_read(&table->leases, index);
		out->count += read_straggler(table, set, generation, &out->all[out->count]);
	}

	out->chains = calloc(out->count + 1, sizeof(const struct straggler *));
	if (!out->chains)
		return error_plain(-ENOMEM);
	for (struct straggler *each = out->all; each < out->all + out->count; each++) {
		each->next = *chain_of(out, each->counts_against);
		*chain_of(out, each->counts_against) = each;
	}
	return 0;
}

void stragglers_free(struct stragglers *stragglers)
{
	free(stragglers->all);
	free(stragglers->chains);
}

bool stragglers_have_shrunk(const struct table *table, const struct stragglers *stragglers)
{
	for (uint32_t i = 0; i < stragglers->count; i++)
		if (!lease_is_named(table, &stragglers->all[i].lease))
			return true;
	return false;
}

const struct straggler *stragglers_next(const struct stragglers *stragglers,
                                        const struct straggler *previous,
                                        const struct name *counts_against, const struct name *entry)
{
	uint32_t hash = (uint32_t)counts_against->hash;

	if (!stragglers->count)
		return NULL;

	const struct straggler *next = previous ? previous->next : *chain_of(stragglers, hash);

	while (next && (next->counts_against != hash || next->filed_as == (uint32_t)entry->hash))
		next = next->next;
	return next;
}
