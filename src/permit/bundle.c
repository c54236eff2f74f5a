/* SPDX-License-Identifier: MIT */
#include "permit/bundle.h"

#include "permit/delay.h"
#include "permit/pacing.h"
#include "permit/rules_copy.h"

static void add_part(struct bundle *bundle, const struct key *key, const struct policy *policy,
                     struct line_id id)
{
	struct part *part = &bundle->parts[bundle->count++];

	part->key = key;
	part->policy = policy;
	part->id = id;
}

/* The first of the first `count` parts that has this key, or NULL. */
static const struct part *find_key(const struct bundle *bundle, size_t count, const struct key *key)
{
	for (size_t i = 0; i < count; i++)
		if (bundle->parts[i].key->name.hash == key->name.hash &&
		    name_equals(&bundle->parts[i].key->name, &key->name))
			return &bundle->parts[i];
	return NULL;
}

/* Asked before the key is made, since there is no room for a second. */
static bool has_total(const struct bundle *bundle)
{
	for (size_t i = 0; i < bundle->count; i++)
		if (bundle->parts[i].key->kind == DOMLOCK_TOTAL)
			return true;
	return false;
}

static bool may_cover(const struct ruleset *set, enum domlock_kind scope)
{
	if (scope == DOMLOCK_HOST)
		return ruleset_has_kind(set, PATTERN_HOST) ||
		       ruleset_has_kind(set, PATTERN_HOST_SUFFIX);
	return ruleset_has_kind(set, scope == DOMLOCK_ADDRESS ? PATTERN_RANGE : PATTERN_TOTAL);
}

static void add_scopes(const struct table *table, const struct rules_copy *rules, uint8_t target,
                       struct bundle *bundle)
{
	for (enum domlock_kind scope = DOMLOCK_HOST; scope <= DOMLOCK_TOTAL; scope++) {
		struct span text;

		if (!may_cover(rules->set, scope) ||
		    !key_in_scope(bundle->parts[target].key, scope, &text) ||
		    (scope == DOMLOCK_TOTAL && has_total(bundle)))
			continue;

		struct policy *policy = &bundle->rooms[bundle->count].policy;
		struct key *key = &bundle->rooms[bundle->count].key;

		key_make(table, scope, text.at, span_length(text), key);

		const struct part *same = find_key(bundle, bundle->count, key);

		if (!same) {
			policy_match_in(table, rules, key, policy);
			if (policy->is_uncovered)
				continue;
			add_part(bundle, key, policy,
			         (struct line_id){target, (uint8_t)scope, false});
		}
		if (!target && scope == DOMLOCK_HOST)
			bundle->hearer = same ? same->key : key;
	}
}

/* Whether a part for the host obeys the host's own entry already. */
static bool has_own_entry(const struct bundle *bundle, const struct key *host)
{
	for (size_t i = 0; i < bundle->count; i++)
		if (name_equals(part_name(&bundle->parts[i]), &host->name))
			return true;
	return false;
}

NOINLINE static void add_delay(const struct table *table, uint8_t target, struct bundle *bundle)
{
	const struct part *named = &bundle->parts[target];
	struct part_room *room = &bundle->rooms[bundle->count];
	struct span text;

	if (!key_may_need_host_delay(table, named->key))
		return;
	key_in_scope(named->key, DOMLOCK_HOST, &text);
	key_make(table, DOMLOCK_HOST, text.at, span_length(text), &room->key);
	if (has_own_entry(bundle, &room->key) || !key_delay(table, &room->key))
		return;
	policy_begin(&room->policy, named->policy->generation);
	room->policy.settings = settings_plain(LIMIT_NONE);
	add_part(bundle, &room->key, &room->policy, (struct line_id){target, DOMLOCK_HOST, true});
}

HOT void bundle_make_in(const struct table *table, const struct rules_copy *rules,
                        const struct key *keys, size_t count, const struct policy *known,
                        struct bundle *out)
{
	out->count = 0;
	out->hearer = keys;
	for (size_t target = 0; target < count; target++) {
		if (target || !known)
			policy_match_in(table, rules, &keys[target], &out->rooms[target].policy);
		add_part(out, &keys[target], target || !known ? &out->rooms[target].policy : known,
		         (struct line_id){.target = (uint8_t)target});
	}
	for (size_t target = 0; target < count; target++)
		if (out->parts[target].policy->has_scopes)
			add_scopes(table, rules, (uint8_t)target, out);
}

int bundle_make(struct limiter *limiter, const struct key *keys, size_t count,
                const struct policy *known, struct bundle *out)
{
	const struct rules_copy *rules;
	int error = rules_get(limiter, &rules);

	if (error)
		return error;
	if (known && known->generation != rules->generation)
		return RETRY;
	bundle_make_in(&limiter->table, rules, keys, count, known, out);
	for (size_t target = 0; target < count && table_has_had_host_delays(&limiter->table);
	     target++)
		add_delay(&limiter->table, (uint8_t)target, out);
	return 0;
}

/* A key that has no entry has nothing against it, but cannot be granted until it has one. */
static int admit_part(struct limiter *limiter, struct bundle *bundle, size_t index,
                      const struct caller *caller, bool makes_entry, struct refusal *refusal)
{
	struct part *part = &bundle->parts[index];
	const struct policy *policy = part->policy;
	const struct name *name = policy_name(policy, part->key);
	struct held_elsewhere elsewhere = {.first_expiry = NEVER};
	struct entry_ref ref;
	int result;

	if (!part->id.scope && sites_may_be_paused(&limiter->table, 0) &&
	    (result = admission_check_sites(&limiter->table, part->key, policy, refusal)))
		return result;
	if (!policy->is_plain &&
	    (result = admission_check_key(limiter, part->key, policy, caller, &elsewhere, refusal)))
		return result;
	if (!makes_entry && !index_find(&limiter->table.keys, name, &ref))
		return 0;
	if (makes_entry && (result = entry_get(limiter, name, &bundle->spared, &ref)))
		return result;
	bundle->spared.entries[bundle->spared.count++] = ref.entry;
	if (settings_are_plain(&policy->settings) && entry_is_blank(&ref)) {
		opening_of_blank(&ref, &part->opening);
		return 0;
	}
	return admission_check_entry(&limiter->table, &ref, part->key, policy, caller, &elsewhere,
	                             &bundle->rooms[index].quota, &part->opening, refusal);
}

/* The part whose line the caller stands in, else the first. */
static size_t first_to_ask(const struct bundle *bundle, const struct waiting *waiting)
{
	size_t found = 0;

	/* A host in a group can be two parts, and its delay is the later. */
	for (size_t i = 1; waiting && i < bundle->count; i++)
		if (bundle->parts[i].id.target == waiting->line.target &&
		    bundle->parts[i].id.scope == waiting->line.scope &&
		    (!found || waiting->line.is_own))
			found = i;
	return found;
}

/* Of two that end alike a waiter takes the narrower, so that it only moves on to broader ones. */
static bool outweighs(const struct part *part, const struct refusal *refusal,
                      const struct part *other, const struct refusal *others, bool is_waiting)
{
	int64_t end = refusal_earliest_end(refusal), other_end = refusal_earliest_end(others);

	return end != other_end ? end > other_end
	                        : is_waiting && name_is_narrower(part_name(part), part_name(other));
}

static int admit(struct limiter *limiter, struct bundle *bundle, const struct caller *caller,
                 bool is_a_look, struct refusal *out)
{
	size_t first = first_to_ask(bundle, caller->waiting);
	const struct part *refuser = NULL;
	int result = 0;

	for (size_t i = 0; i < bundle->count && !result; i++)
		result = admission_check_terms(bundle->parts[i].key, bundle->parts[i].policy,
		                               caller);
	bundle->spared.count = 0;
	for (size_t turn = 0; turn < bundle->count && !result; turn++) {
		size_t i = turn ? turn - (turn <= first) : first;
		const struct part *part = &bundle->parts[i];
		struct refusal refusal;

		result = admit_part(limiter, bundle, i, caller, !is_a_look && !refuser, &refusal);
		if (result == -ENOSPC)
			out->line = part->id;
		if (result != -EAGAIN)
			continue;
		refusal.line.target = part->id.target;
		refusal.line.scope = part->id.scope;
		refusal.line.is_own |= part->id.is_own;
		if (!refuser || outweighs(part, &refusal, refuser, out, caller->waiting)) {
			*out = refusal;
			refuser = part;
		}
		/* At a quota it holds up cheaper requests, which is no use if another key is
		 * slower. */
		if (turn || is_a_look || !caller->waiting || refusal.window_ns)
			result = 0;
	}
	return !result && refuser ? -EAGAIN : result;
}

HOT int bundle_admit(struct limiter *limiter, struct bundle *bundle, const struct caller *caller,
                     struct refusal *refusal)
{
	return admit(limiter, bundle, caller, false, refusal);
}

int bundle_peek(struct limiter *limiter, const struct key *keys, size_t count,
                const struct caller *caller, struct refusal *refusal)
{
	BUNDLE(bundle, count);
	int result;

	do
		if (!(result = bundle_make(limiter, keys, count, NULL, &bundle)))
			result = admit(limiter, &bundle, caller, true, refusal);
	while (result == RETRY);
	return result;
}

/* Whether it has a free word, or could have a further block and stay under LIMIT_NONE. */
static bool has_room(const struct opening *opening)
{
	return opening->word ||
	       WORD_LINE + (array_blocks(&opening->ref, ARRAY_PERMITS) + 1) * ENTRY_WORDS <
	               LIMIT_NONE;
}

/*
 * A scope with no limit need not count its holders, and there may be more of them than a
 * key has room for. But a host's holders are worth knowing, since it hears their reports.
 * It has no more than its site. A group of hosts may, and records as many as it can.
 */
static bool takes_word(const struct part *part)
{
	return part->policy->settings.limit != LIMIT_NONE || !part->id.scope ||
	       (part->id.scope == DOMLOCK_HOST && !part_is_delay(part) &&
	        (!part->policy->is_grouped || has_room(&part->opening)));
}

/* The broadest key is the likeliest to be lost in a race, and to lose the first costs least. */
static bool goes_before(const struct part *part, const struct part *other)
{
	return takes_word(part) != takes_word(other)
	               ? takes_word(other)
	               : name_is_narrower(part_name(other), part_name(part));
}

/* An earlier part with the same entry: the key was named twice, or they share a group. */
static const struct part *find_twin(const struct bundle *bundle, const struct part *part)
{
	const struct part *other = part_is_delay(part) ? part : bundle->parts;

	while (other->opening.ref.entry != part->opening.ref.entry)
		other++;
	return other == part ? NULL : other;
}

/*
 * A lease records one key, so a group's would forget this one if the rules took it out (G1).
 * The part therefore takes a word in the key's own entry, where no limit is in force.
 */
NOINLINE static int file_under_own_key(struct limiter *limiter, struct bundle *bundle, size_t index)
{
	struct part *part = &bundle->parts[index];
	struct policy *policy = &bundle->rooms[index].policy;
	struct key_state state = {.may_write = true};
	struct entry_ref ref;
	int result;

	policy_begin(policy, part->policy->generation);
	policy->settings = settings_plain(DOMLOCK_LIMIT_MAX);
	part->policy = policy;
	if ((result = entry_get(limiter, &part->key->name, &bundle->spared, &ref)) ||
	    (result = key_state_read(&limiter->table, &ref, &policy->settings, &state)))
		return result;
	bundle->spared.entries[bundle->spared.count++] = ref.entry;
	part->opening =
		(struct opening){.ref = ref, .word = state.ready, .value = state.ready_value};
	return entry_is_current(&ref) ? 0 : RETRY;
}

HOT int bundle_line_up(struct limiter *limiter, struct bundle *bundle,
                       const struct part *order[static PARTS_MAX], struct lineup *out,
                       struct refusal *refusal)
{
	*out = (struct lineup){.parts = order,
	                       .first_key = bundle->parts[0].opening.ref.entry,
	                       .hearer = bundle->hearer};
	for (size_t i = 0; i < bundle->count; i++) {
		const struct part *part = &bundle->parts[i], *twin = find_twin(bundle, part);
		int result;

		/* One commit must vouch for what was read for both. */
		if (twin && twin->opening.ref.control != part->opening.ref.control)
			return RETRY;
		if (part->key == out->hearer && !takes_word(part))
			out->hearer = bundle->parts[0].key;
		if (twin && (!part->policy->is_grouped || !takes_word(part) ||
		             find_key(bundle, i, part->key)))
			continue;
		if (twin && (result = file_under_own_key(limiter, bundle, i))) {
			refusal->line = part->id;
			return result;
		}

		size_t at = out->count++;

		for (; at && goes_before(part, order[at - 1]); at--)
			order[at] = order[at - 1];
		order[at] = part;
		out->without_words += !takes_word(part);
	}
	return 0;
}

int bundle_line_name(struct limiter *limiter, const struct key *keys, struct line_id line,
                     struct name *out)
{
	const struct key *key = &keys[line.target];
	struct policy policy;
	struct key of_scope;
	struct span text;

	if (line.scope && key_in_scope(key, line.scope, &text)) {
		key_make(&limiter->table, line.scope, text.at, span_length(text), &of_scope);
		key = &of_scope;
	}

	int error = policy_get(limiter, key, &policy);

	if (!error)
		*out = line.is_own ? key->name : *policy_name(&policy, key);
	return error;
}

int bundle_lines(struct limiter *limiter, const struct key *keys, size_t count, struct lines *out)
{
	BUNDLE(bundle, count);
	int error = bundle_make(limiter, keys, count, NULL, &bundle);

	for (out->count = 0; !error && out->count < bundle.count; out->count++)
		out->names[out->count] = *part_name(&bundle.parts[out->count]);
	return error;
}
