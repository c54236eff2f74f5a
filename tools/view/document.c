/* SPDX-License-Identifier: MIT */
#include "view/document.h"

#include "common/text.h"
#include "view/quota.h"
#include "view/rates.h"

void put_key_name(json_t *object, uint32_t kind, const char *name, size_t length,
                  size_t full_length)
{
	put_bytes(object, "key", name, length);
	put_text(object, "kind", name_of_kind(kind));
	put(object, "truncated", json_boolean(full_length > length));
}

void put_member(json_t *object, const struct domlock_member_info *member)
{
	put_count(object, "member", member->id);
	put_count(object, "pid", member->pid);
	put_text(object, "label", member->label);
}

void put_holding(json_t *object, const struct domlock_holder_info *holder)
{
	put_seconds(object, "held_seconds", holder->held_ns);
	put_seconds(object, "expires_seconds", holder->left_ns);
	put_count_or_null(object, "token", holder->token);
}

void put_waiting(json_t *object, const struct domlock_place_info *place)
{
	put_count(object, "waiting", place->waiting);
	put_seconds(object, "waited_seconds", place->waited_ns);
	put(object, "stopped", json_boolean(place->is_silent));
}

void put_limit(json_t *object, uint64_t limit)
{
	put(object, "limit",
	    limit == DOMLOCK_NO_LIMIT ? json_null() : json_integer((json_int_t)limit));
}

void put_rates(json_t *object, const struct domlock_window *rate, bool with_use)
{
	json_t *windows = array_new();

	for (size_t i = 0; i < quota_windows(rate); i++) {
		json_t *window = object_new();

		put_count(window, "max", rate[i].max);
		put_seconds(window, "window_seconds", rate[i].span_ns);
		if (with_use)
			put_count(window, "used", rate[i].used);
		array_add(windows, window);
	}
	put(object, "rates", windows);
}

void put_rules(json_t *object, const struct domlock_description *rule)
{
	json_t *rules = object_new();

	put_text(rules, "limit", *rule->limit_rule ? rule->limit_rule : NULL);
	put_text(rules, "gap", *rule->gap_rule ? rule->gap_rule : NULL);
	put_text(rules, "interval", *rule->interval_rule ? rule->interval_rule : NULL);
	put_text(rules, "group", *rule->group_rule ? rule->group_rule : NULL);
	if (*rule->rate_rule)
		put_text(rules, "rate", rule->rate_rule);
	if (*rule->gap_factor_rule)
		put_text(rules, "gap_factor", rule->gap_factor_rule);
	if (*rule->max_pause_rule)
		put_text(rules, "max_pause", rule->max_pause_rule);
	put(object, "rules", rules);
}

static json_t *document_of_holders(const struct domlock_key_info *key)
{
	json_t *holders = array_new();

	for (size_t i = 0; i < key->holder_count; i++) {
		json_t *holder = object_new();

		put_member(holder, key->holders[i]->member);
		put_holding(holder, key->holders[i]);
		array_add(holders, holder);
	}
	return holders;
}

static json_t *document_of_line(const struct domlock_key_info *key)
{
	json_t *line = array_new();

	for (size_t i = 0; i < key->place_count; i++) {
		json_t *place = object_new();

		put_member(place, key->places[i]->member);
		put_waiting(place, key->places[i]);
		array_add(line, place);
	}
	return line;
}

static json_t *document_of_incident(const struct domlock_incident *incident)
{
	json_t *object = object_new();

	put_seconds(object, "unix_seconds", incident->unix_ns);
	put_text(object, "label", *incident->label ? incident->label : NULL);
	put_count_or_null(object, "pid", incident->pid);
	put_count(object, "status", incident->status);
	return object;
}

static void put_learnt(json_t *object, const struct domlock_key_info *key)
{
	put_seconds(object, "learnt_interval_seconds", key->learnt_interval_ns);
	put(object, "allowance", key->allowance < 0 ? json_null() : json_integer(key->allowance));
	put_seconds(object, "allowance_left_seconds", key->allowance_left_ns);
	put_count(object, "failures", key->failures);
	put(object, "incident", key->incident ? document_of_incident(key->incident) : json_null());
}

json_t *document_of_key(const struct snapshot *snapshot, size_t index)
{
	const struct domlock_key_info *key = &snapshot->rows[index]->key;
	json_t *object = object_new();

	put_key_name(object, key->kind, key->name, key->name_length, key->full_length);
	put_text(object, "state", name_of_reason(key->reason));
	put_text(object, "kept_by", name_of_cause(snapshot->rows[index]->kept_by));
	put(object, "cached", json_boolean(key->is_cached));
	put_count(object, "entries", key->entries);
	put_limit(object, key->limit);
	put_count(object, "waiting", key->waiting);
	put_seconds(object, "gap_seconds", key->gap_ns);
	put(object, "gap_factor", json_real(key->gap_factor));
	put_seconds(object, "interval_seconds", key->interval_ns);
	put_rates(object, key->rate, true);
	put_seconds(object, "delay_seconds", key->delay_ns);
	put_seconds(object, "delay_left_seconds", key->delay_left_ns);
	put_seconds(object, "pause_left_seconds", key->pause_left_ns);
	put_seconds(object, "rest_left_seconds", key->rest_left_ns);
	put_learnt(object, key);
	if (snapshot->rates)
		put(object, "grants_per_second", json_real(snapshot->rows[index]->rate));
	put(object, "holders", document_of_holders(key));
	put(object, "line", document_of_line(key));
	return object;
}

static json_t *document_of_table(const struct domlock_stats *stats)
{
	json_t *table = object_new();

	put_text(table, "path", stats->path);
	put_count(table, "bytes", stats->bytes);
	put_count(table, "format", stats->format);
	put(table, "exact_host", json_boolean(stats->exact_host));
	put_seconds(table, "created_unix_seconds", stats->created_unix_ns);
	put_count(table, "rules_generation", stats->rules_generation);
	return table;
}

static json_t *document_of_pool(struct domlock_room room)
{
	json_t *pool = object_new();

	put_count(pool, "used", room.used);
	put_count(pool, "max", room.max);
	return pool;
}

static json_t *total_or_null(const struct snapshot *snapshot, uint64_t total)
{
	return snapshot->has_totals ? json_integer((json_int_t)total) : json_null();
}

static json_t *document_of_causes(const struct key_room *room)
{
	json_t *causes = object_new();

	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
		put_count(causes, name_of_cause(cause), room->entries_by_cause[cause]);
	return causes;
}

static json_t *document_of_key_room(const struct snapshot *snapshot)
{
	const struct key_room *room = &snapshot->key_room;
	uint64_t max = snapshot->stats.max_keys;
	json_t *pool = object_new();

	put(pool, "used", total_or_null(snapshot, key_room_used(room, max)));
	put_count(pool, "max", max);
	put(pool, "count", total_or_null(snapshot, room->keys));
	put(pool, "cached", total_or_null(snapshot, room->cached));
	put(pool, "entries", total_or_null(snapshot, room->entries));
	put(pool, "entries_by_cause",
	    snapshot->has_totals ? document_of_causes(room) : json_null());
	return pool;
}

json_t *document_of_room(const struct snapshot *snapshot)
{
	const struct domlock_stats *stats = &snapshot->stats;
	json_t *room = object_new();

	put(room, "keys", document_of_key_room(snapshot));
	put(room, "members", document_of_pool(stats->members));
	put(room, "leases", document_of_pool(stats->leases));
	put(room, "places", document_of_pool(stats->places));
	put(room, "rules", document_of_pool(stats->rules));
	put(room, "values", document_of_pool(stats->values));
	return room;
}

static json_t *document_of_counters(const struct domlock_stats *stats)
{
	json_t *counters = object_new();

	put_count(counters, "grants", stats->grants);
	put_count(counters, "refused_busy", stats->refused_busy);
	put_count(counters, "refused_resting", stats->refused_resting);
	put_count(counters, "refused_paused", stats->refused_paused);
	put_count(counters, "refused_blocked", stats->refused_blocked);
	put_count(counters, "timeouts", stats->timeouts);
	put_count(counters, "reclaimed", stats->reclaimed);
	put_count(counters, "expired", stats->expired);
	put_count(counters, "revoked", stats->revoked);
	put_count(counters, "recycled", stats->recycled);
	put_count(counters, "full", stats->full);
	return counters;
}

static json_t *document_of_histogram(const struct domlock_histogram *histogram)
{
	json_t *object = object_new();
	json_t *buckets = array_new();

	for (size_t i = 0; i < DOMLOCK_BUCKETS; i++) {
		json_t *bucket = object_new();
		int64_t bound_ns = histogram->bounds_ns[i];

		put_seconds(bucket, "up_to_seconds", bound_ns == INT64_MAX ? -1 : bound_ns);
		put_count(bucket, "count", histogram->counts[i]);
		array_add(buckets, bucket);
	}
	put(object, "sum_seconds", json_real((double)histogram->sum_us / 1e6));
	put(object, "buckets", buckets);
	return object;
}

static json_t *make_key(size_t index, const void *snapshot)
{
	return document_of_key(snapshot, index);
}

void document_print(const struct snapshot *snapshot, json_t *more)
{
	json_t *document = object_new();

	put(document, "table", document_of_table(&snapshot->stats));
	put(document, "room", document_of_room(snapshot));
	put(document, "held", total_or_null(snapshot, snapshot->held));
	put(document, "waiting", total_or_null(snapshot, snapshot->waiting));
	put_seconds(document, "sites_pause_left_seconds", snapshot->stats.sites_pause_left_ns);
	put(document, "counters", document_of_counters(&snapshot->stats));
	put(document, "wait", document_of_histogram(&snapshot->stats.wait));
	put(document, "hold", document_of_histogram(&snapshot->stats.hold));
	if (more)
		allocated(json_object_update(document, more) < 0 ? NULL : document);
	json_decref(more);
	print_json_with_array(document, "keys", snapshot->row_count, make_key, snapshot);
}
