/* SPDX-License-Identifier: MIT */
/* Listings and statistics. Nothing here writes to the table. */
#include "api/handle.h"
#include "permit/grant.h"
#include "permit/lease.h"
#include "permit/rules_copy.h"
#include "permit/survey.h"
#include "permit/tally.h"
#include "value/cell.h"

enum {
	HOLDERS_MOST = WORD_LINE + BITS(PERMIT_BLOCKS_BITS) * ENTRY_WORDS,
	PLACES_MOST = 1 + BITS(CONTROL_DETAIL_BITS - PERMIT_BLOCKS_BITS) * ENTRY_WORDS,
};

/* Room for the largest key; only the pages that are used cost anything. */
struct portrait {
	const struct table *table;
	int64_t now;
	struct domlock_key_info info;
	char name[DOMLOCK_RAW_MAX + 1];
	const struct domlock_holder_info *holder_order[HOLDERS_MOST];
	const struct domlock_place_info *place_order[PLACES_MOST];
	struct {
		struct domlock_holder_info info;
		struct domlock_member_info member;
	} holders[HOLDERS_MOST];
	struct {
		struct domlock_place_info info;
		struct domlock_member_info member;
	} places[PLACES_MOST];
};

static int oldest_holder_first(const void *a, const void *b)
{
	const struct domlock_holder_info *const *x = a, *const *y = b;

	return ((*x)->held_ns < (*y)->held_ns) - ((*x)->held_ns > (*y)->held_ns);
}

static int oldest_place_first(const void *a, const void *b)
{
	const struct domlock_place_info *const *x = a, *const *y = b;

	return ((*x)->waited_ns < (*y)->waited_ns) - ((*x)->waited_ns > (*y)->waited_ns);
}

/* Adds the holder of the lease that `value`, just read from `word`, names, if it still stands. */
static int draw_holder(const shm_word *word, uint64_t value, struct portrait *portrait)
{
	const struct table *table = portrait->table;
	size_t *count = &portrait->info.holder_count;
	struct holder holder;
	int result = lease_judge(table, word, value, &portrait->now, &holder);

	if (result || holder.ending != DOMLOCK_RELEASED || *count == HOLDERS_MOST)
		return result < 0 ? result : 0;

	struct domlock_member_info *member = &portrait->holders[*count].member;

	portrait->holders[*count].info = (struct domlock_holder_info){
		.member = member,
		.held_ns = later(portrait->now - lease_since(&holder.slot), 0),
		.left_ns = holder.deadline ? deadline_time(holder.deadline) - portrait->now
	                                   : DOMLOCK_FOREVER,
		.token = atomic_load(&lease_of(&holder.slot)->token),
	};
	portrait->holder_order[*count] = &portrait->holders[*count].info;
	*count += member_read(table, record_owner(holder.slot.state), member) &&
	          atomic_load(word) == value;
	return 0;
}

static int draw_holders(const struct spot *spot, struct portrait *portrait)
{
	struct walk walk = walk_start(portrait->table, spot, ROW_PERMITS);
	int error = 0;

	for (const shm_word *word; !error && (word = walk_next(&walk));) {
		uint64_t value = atomic_load(word);

		if (word_tag(value) == TAG_LEASE)
			error = draw_holder(word, value, portrait);
	}
	return error ? error : walk.result;
}

static int draw_straggler(const struct slot *lease, bool is_shared, void *context)
{
	struct portrait *portrait = context;

	(void)is_shared;
	return draw_holder(record_word(portrait->table, lease), word_of_record(TAG_LEASE, lease),
	                   portrait);
}

static int draw_places(const struct table *table, const struct spot *spot, int64_t now,
                       struct portrait *portrait)
{
	struct walk walk = walk_start(table, spot, ROW_LINE);
	struct domlock_key_info *info = &portrait->info;
	struct place place;

	while (line_next(&walk, &place)) {
		struct domlock_place_info *shown = &portrait->places[info->place_count].info;
		struct domlock_member_info *member = &portrait->places[info->place_count].member;

		if (!member_read(table, place.member, member))
			continue;
		*shown = (struct domlock_place_info){member, later(now - place.since, 0),
		                                     place.waiting, now >= place.silent_at};
		portrait->place_order[info->place_count++] = shown;
		info->waiting += place.waiting;
		if (info->reason == DOMLOCK_READY && !shown->is_silent &&
		    shown->waited_ns >= LINE_GRACE)
			info->reason = DOMLOCK_BUSY;
	}
	return walk.result;
}

static void draw_outline(const struct name *name, const void *bytes, size_t length,
                         const struct settings *settings, struct portrait *portrait)
{
	portrait->now = table_now(portrait->table);
	memcpy(portrait->name, bytes, length);
	portrait->name[length] = '\0';
	portrait->info = (struct domlock_key_info){
		.name = portrait->name,
		.name_length = length,
		.full_length = name_length(name),
		.id = name->hash,
		.kind = shape_kind(name->shape),
		.limit = settings->limit,
		.gap_ns = settings->gap_ns,
		.interval_ns = settings->interval_ns,
		.holders = portrait->holder_order,
		.places = portrait->place_order,
	};
}

/* A busy key is drawn as it goes by; only a recycled one gives MOVED. */
static int draw_state(struct table *table, const struct spot *spot, const struct settings *settings,
                      struct portrait *portrait, bool *out_is_in_use)
{
	struct domlock_key_info *info = &portrait->info;
	int64_t now = portrait->now;
	struct survey survey = {.moment = now};
	int result = survey_key(table, spot, settings, &survey);

	if (result)
		return result;
	info->reason = survey.reason;
	info->delay_ns = survey.delay_ns;
	info->delay_left_ns = later(survey.delay_until - now, 0);
	info->pause_left_ns = later(survey.paused_until - now, 0);
	info->rest_left_ns = later(survey.rest_until - now, 0);
	info->grants = atomic_load(&spot->entry->grants);
	if ((result = draw_holders(spot, portrait)) ||
	    (result = draw_places(table, spot, now, portrait)))
		return result;
	*out_is_in_use = info->holder_count || info->place_count || survey.resting ||
	                 survey.rest_until || survey.paused_until || survey.delay_ns;
	return spot_is_same_name(spot) ? 0 : MOVED;
}

static int draw_target(domlock *dl, const struct domlock_target *target, struct portrait *portrait)
{
	struct table *table = &dl->limiter.table;
	struct scratch scratch;
	struct policy policy;
	struct answer answer;
	struct spot spot;
	const struct key *key;
	bool is_in_use;
	int result;

	if ((result = target_key(dl, target, &scratch, &key)))
		return result;
	do {
		if ((result = policy_get(&dl->limiter, key, &policy)))
			return result;
		if (policy.name == &key->name)
			draw_outline(policy.name, key->bytes, key->length, &policy.settings,
			             portrait);
		else
			draw_outline(policy.name, policy.name->words,
			             name_known_length(policy.name), &policy.settings, portrait);
		result = index_find(&table->keys, policy.name, &spot)
		                 ? draw_state(table, &spot, &policy.settings, portrait, &is_in_use)
		                 : 0;
		if (!result)
			result = policy_visit_stragglers(&dl->limiter, key, &policy, draw_straggler,
			                                 portrait);
	} while (result == MOVED);

	if (!result && grant_peek(&dl->limiter, key, false, &answer) == -EAGAIN)
		portrait->info.reason = answer.reason;
	return result;
}

/* MOVED: there is nothing to show. */
static int draw_entry(struct limiter *limiter, struct shm_entry *entry, bool shows_idle,
                      struct portrait *portrait)
{
	struct table *table = &limiter->table;
	struct spot spot = spot_read(entry);
	struct settings settings;
	struct name name;
	bool is_in_use = false;
	int result;

	if (control_state(spot.control) != ENTRY_LIVE ||
	    shape_kind(spot.identity) > DOMLOCK_GROUP || (!shows_idle && entry_is_blank(&spot)))
		return MOVED;
	name_read(table, entry, &name);
	if ((result = policy_settings(limiter, &name, &settings)))
		return result;
	if (!name_is_whole(&name))
		settings.limit = (uint32_t)later(atomic_load(&entry->last_limit), 1);
	draw_outline(&name, name.words, name_known_length(&name), &settings, portrait);
	result = draw_state(table, &spot, &settings, portrait, &is_in_use);
	return result == 0 && !is_in_use && !shows_idle ? MOVED : result;
}

static int present(struct portrait *portrait, domlock_key_visitor *visit, void *context)
{
	const struct domlock_key_info *info = &portrait->info;

	qsort(portrait->holder_order, info->holder_count, sizeof(void *), oldest_holder_first);
	qsort(portrait->place_order, info->place_count, sizeof(void *), oldest_place_first);
	return visit(info, context);
}

int domlock_list_keys(domlock *dl, const struct domlock_target *target, uint64_t flags,
                      domlock_key_visitor *visit, void *context)
{
	int result;

	if ((result = handle_check(dl, NEED_HEALTH)) || (result = require(visit)))
		return result;
	if (flags & ~(uint64_t)DOMLOCK_IDLE_TOO)
		return error_set(-EINVAL, "unknown flags for listing keys");

	struct portrait *portrait = malloc(sizeof(*portrait));
	struct table *table = &dl->limiter.table;

	if (!portrait)
		return error_plain(-ENOMEM);
	portrait->table = table;
	if (target && !(result = draw_target(dl, target, portrait)))
		result = present(portrait, visit, context);
	for (uint32_t index = 0; !target && !result && index < table->keys.count; index++) {
		int drawn = draw_entry(&dl->limiter, &table->keys.entries[index], flags, portrait);

		if (drawn != MOVED)
			result = drawn ? drawn : present(portrait, visit, context);
	}
	free(portrait);
	return result;
}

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
	    (error = rules_enter(&dl->limiter, &rules)))
		return error;

	uint32_t rule_count = ruleset_count(rules->set);

	rules_exit();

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
		.members = {0, table->member_count},
		.leases = {pool_used(&table->leases), table->leases.count},
		.places = {pool_used(&table->places), table->places.count},
		.rules = {rule_count, constants->max_rules},
		.values = {cells_named(table), constants->max_values},
	};

	for (uint32_t member = 0; member < members_end(table); member++)
		stats.members.used += member_is_alive(table, member);
	tally_read(table, &stats);
	sized_write(out, &stats, sizeof(stats));
	return 0;
}
