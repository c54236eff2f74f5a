/* SPDX-License-Identifier: MIT */
#include "view/overview.h"

#include "common/text.h"
#include "view/grid.h"
#include "view/quota.h"
#include "view/rates.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { HOLDERS_NAMED = 3 };

static char *text_of_room(const char *name, struct domlock_room room)
{
	return text_format("%s %" PRIu32 "/%" PRIu32, name, room.used, room.max);
}

static bool is_nearly_full(uint64_t used, uint64_t max)
{
	return used * 10 >= max * 9;
}

/* "key entries 9012, held 20, learnt_delay 8992" */
static void print_causes(const struct key_room *room, const struct screen *screen)
{
	char *items[1 + CAUSE_COUNT] = {text_format("key entries %" PRIu64, room->entries)};
	size_t count = 1;

	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
		if (room->entries_by_cause[cause])
			items[count++] = text_format("%s %" PRIu64, name_of_cause(cause),
			                             room->entries_by_cause[cause]);
	screen_print_list(screen, STYLE_ALERT, items, count);
}

static void print_room(const struct snapshot *snapshot, const struct screen *screen)
{
	const struct domlock_stats *stats = &snapshot->stats;
	uint64_t keys_used = key_room_used(&snapshot->key_room, stats->max_keys);
	bool has_many_keys = is_nearly_full(keys_used, stats->max_keys);
	bool is_tight = has_many_keys || is_nearly_full(stats->members.used, stats->members.max) ||
	                is_nearly_full(stats->leases.used, stats->leases.max) ||
	                is_nearly_full(stats->places.used, stats->places.max);
	char *items[] = {
		snapshot->has_totals
			? text_format("keys %" PRIu64 "/%" PRIu64, keys_used, stats->max_keys)
			: text_format("keys -/%" PRIu64, stats->max_keys),
		text_of_room("members", stats->members),
		text_of_room("leases", stats->leases),
		text_of_room("places", stats->places),
		text_of_room("rules", stats->rules),
		text_of_room("values", stats->values),
	};

	screen_print_list(screen, is_tight ? STYLE_ALERT : STYLE_PLAIN, items, COUNT_OF(items));
	if (has_many_keys)
		print_causes(&snapshot->key_room, screen);
}

static uint64_t refusals(const struct domlock_stats *stats)
{
	return stats->refused_busy + stats->refused_resting + stats->refused_paused +
	       stats->refused_blocked;
}

static void print_counters(const struct domlock_stats *stats, const struct screen *screen)
{
	char *items[] = {
		text_format("grants %" PRIu64, stats->grants),
		text_format("refused %" PRIu64, refusals(stats)),
		text_format("timeouts %" PRIu64, stats->timeouts),
		text_format("reclaimed %" PRIu64, stats->reclaimed),
		text_format("expired %" PRIu64, stats->expired),
		text_format("revoked %" PRIu64, stats->revoked),
		text_format("full %" PRIu64, stats->full),
	};

	screen_print_list(screen, stats->full ? STYLE_ALERT : STYLE_PLAIN, items, COUNT_OF(items));
}

static void print_rates(const struct rates *rates, const struct screen *screen)
{
	const struct domlock_stats *before = &rates->before.stats, *now = &rates->now.stats;
	int64_t wait_ns = rates_mean_wait_ns(rates);
	char *items[] = {
		text_format("grants/s %.1f", rates_per_second(rates, now->grants - before->grants)),
		text_format("refused/s %.1f",
	                    rates_per_second(rates, refusals(now) - refusals(before))),
		text_format("timeouts/s %.1f",
	                    rates_per_second(rates, now->timeouts - before->timeouts)),
		text_format("mean wait %s", wait_ns < 0 ? "-" : phrase_of_duration(wait_ns).text),
	};

	screen_print_list(screen, STYLE_PLAIN, items, COUNT_OF(items));
}

void overview_print_sites_pause(const struct snapshot *snapshot, const struct screen *screen)
{
	if (snapshot->stats.sites_pause_left_ns)
		screen_print(screen, STYLE_ALERT,
		             "every site is paused for %s, or until: domlockctl resume '*'",
		             phrase_of_duration(snapshot->stats.sites_pause_left_ns).text);
}

void overview_print_summary(const struct snapshot *snapshot, const struct screen *screen)
{
	const struct domlock_stats *stats = &snapshot->stats;
	char *items[] = {
		text_escape(stats->path, strlen(stats->path)),
		text_format("%s", phrase_of_size(stats->bytes).text),
		text_format("format %" PRIu32, stats->format),
		NULL,
		NULL,
		NULL,
	};
	size_t count = 3;

	if (snapshot->has_totals) {
		items[count++] = text_format("%" PRIu64 " held", snapshot->held);
		items[count++] = text_format("%" PRIu64 " waiting", snapshot->waiting);
	}
	if (snapshot->key_room.cached)
		items[count++] = text_format("%" PRIu64 " cached", snapshot->key_room.cached);
	screen_print_list(screen, STYLE_HEADING, items, count);
	print_room(snapshot, screen);
	print_counters(stats, screen);
	if (snapshot->rates)
		print_rates(snapshot->rates, screen);
	overview_print_sites_pause(snapshot, screen);
}

/* "paused 28.0s": what a try would be told, and for how long; or a delay that keeps the key. */
static char *text_of_state(const struct domlock_key_info *key)
{
	const char *state = name_of_reason(key->reason);

	if (key->reason == DOMLOCK_PAUSED)
		return text_format("%s %s", state, phrase_of_duration(key->pause_left_ns).text);
	if (key->reason == DOMLOCK_RESTING)
		return text_format("%s %s", state, phrase_of_duration(key->rest_left_ns).text);
	if (key->reason == DOMLOCK_READY && key->delay_ns)
		return text_format("%s, delay %s", state, phrase_of_setting(key->delay_ns).text);
	return text_format("%s", state);
}

enum style style_of_key(const struct domlock_key_info *key)
{
	if (key->reason == DOMLOCK_PAUSED || key->reason == DOMLOCK_BLOCKED)
		return STYLE_ALERT;
	return key->waiting ? STYLE_NOTICE : STYLE_PLAIN;
}

/* "crawler[4121] feeds[4307] +2" */
static char *text_of_holders(const struct domlock_key_info *key)
{
	char *text = text_format("%s", "");

	for (size_t i = 0; i < key->holder_count && i < HOLDERS_NAMED; i++) {
		const struct domlock_member_info *member = key->holders[i]->member;
		char *name = text_of_member(member->label, member->pid);

		text_append(&text, "%s%s", i ? " " : "", name);
		free(name);
	}
	if (key->holder_count > HOLDERS_NAMED)
		text_append(&text, " +%zu", key->holder_count - HOLDERS_NAMED);
	return text;
}

static void add_row(struct grid *grid, const struct row *row, bool has_rate, bool has_quota)
{
	const struct domlock_key_info *key = &row->key;
	char *name = text_of_key(key->kind, key->name, key->name_length, key->full_length);
	char *state = text_of_state(key);
	char *use = text_of_use(key->rate);
	char *holders = text_of_holders(key);

	grid->style = style_of_key(key);
	grid_add(grid, "%s", name);
	grid_add(grid, "%zu/%s", key->holder_count, phrase_of_limit(key->limit, "-").text);
	grid_add(grid, "%" PRIu32, key->waiting);
	if (has_rate)
		grid_add(grid, "%.1f", row->rate);
	grid_add(grid, "%s", state);
	grid_add(grid, "%s",
	         key->place_count ? phrase_of_duration(key->places[0]->waited_ns).text : "-");
	grid_add(grid, "%s",
	         key->holder_count ? phrase_of_duration(key->holders[0]->held_ns).text : "-");
	if (has_quota)
		grid_add(grid, "%s", use);
	grid_add(grid, "%s", holders);
	free(holders);
	free(use);
	free(state);
	free(name);
}

static bool shows_a_quota(const struct snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->row_count; i++)
		if (quota_windows(snapshot->rows[i]->key.rate))
			return true;
	return false;
}

void overview_print_keys(const struct snapshot *snapshot, const struct screen *screen)
{
	static const struct column all[] = {
		{"KEY", false, 18},    {"HELD", true, 0},    {"WAITING", true, 0},
		{"GRANTS/S", true, 0}, {"STATE", false, 0},  {"WAITED", true, 0},
		{"AGE", true, 0},      {"QUOTA", false, 12}, {"HOLDERS", false, 12},
	};
	enum { RATE_COLUMN = 3, QUOTA_COLUMN = 7 };
	bool has_rate = snapshot->rates != NULL, has_quota = shows_a_quota(snapshot);
	struct column columns[COUNT_OF(all)];
	struct grid grid = {.columns = columns};

	for (size_t i = 0; i < COUNT_OF(all); i++)
		if ((i != RATE_COLUMN || has_rate) && (i != QUOTA_COLUMN || has_quota))
			columns[grid.column_count++] = all[i];
	for (size_t i = 0; i < snapshot->row_count; i++)
		add_row(&grid, snapshot->rows[i], has_rate, has_quota);
	grid_print(&grid, screen);
}
