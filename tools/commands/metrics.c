/* SPDX-License-Identifier: MIT */
#include "commands/commands.h"

#include "common/file.h"
#include "common/flags.h"
#include "common/table.h"
#include "common/text.h"
#include "view/document.h"
#include "view/labels.h"
#include "view/quota.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct snapshot snapshot = {.most_rows = 20};
static struct labels member_labels;
static const char *output_file;

struct page {
	FILE *out;
	char *table;      /* every series' first label, so that one host can export many tables */
	const char *name; /* of the family being written */
};

/* The value is what `status` shows, quoted. Frees `escaped`; free the result. */
static char *quoted(char *escaped)
{
	char *text = allocated(malloc(2 * strlen(escaped) + sizeof("\"\"")));
	char *at = text;

	*at++ = '"';
	for (const char *from = escaped; *from; from++) {
		if (*from == '"' || *from == '\\')
			*at++ = '\\';
		*at++ = *from;
	}
	*at++ = '"';
	*at = '\0';
	free(escaped);
	return text;
}

static void family(struct page *page, const char *name, const char *type, const char *help)
{
	page->name = name;
	fprintf(page->out, "# HELP domlock_%s %s\n# TYPE domlock_%s %s\n", name, help, name, type);
}

/* `labels` is empty or starts with a comma. */
static void begin_sample(const struct page *page, const char *suffix, const char *labels)
{
	fprintf(page->out, "domlock_%s%s{table=%s%s} ", page->name, suffix, page->table, labels);
}

static void count(const struct page *page, const char *labels, uint64_t value)
{
	begin_sample(page, "", labels);
	fprintf(page->out, "%" PRIu64 "\n", value);
}

static void counter(struct page *page, const char *name, const char *help, uint64_t value)
{
	family(page, name, "counter", help);
	count(page, "", value);
}

static void gauge(struct page *page, const char *name, const char *help, uint64_t value)
{
	family(page, name, "gauge", help);
	count(page, "", value);
}

static double seconds(int64_t ns)
{
	return (double)ns / NS_PER_SECOND;
}

static void histogram(struct page *page, const char *name, const char *help,
                      const struct domlock_histogram *data)
{
	uint64_t total = 0;

	family(page, name, "histogram", help);
	for (size_t i = 0; i < DOMLOCK_BUCKETS; i++) {
		char bound[48] = ",le=\"+Inf\"";

		if (data->bounds_ns[i] != INT64_MAX)
			snprintf(bound, sizeof(bound), ",le=\"%.15g\"",
			         seconds(data->bounds_ns[i]));
		total += data->counts[i];
		begin_sample(page, "_bucket", bound);
		fprintf(page->out, "%" PRIu64 "\n", total);
	}
	begin_sample(page, "_sum", "");
	fprintf(page->out, "%.15g\n", (double)data->sum_us / 1e6);
	begin_sample(page, "_count", "");
	fprintf(page->out, "%" PRIu64 "\n", total);
}

static void write_counters(struct page *page, const struct domlock_stats *stats)
{
	counter(page, "grants_total", "Permits granted.", stats->grants);
	family(page, "refusals_total", "counter", "Tries that were refused.");
	count(page, ",reason=\"busy\"", stats->refused_busy);
	count(page, ",reason=\"resting\"", stats->refused_resting);
	count(page, ",reason=\"paused\"", stats->refused_paused);
	count(page, ",reason=\"blocked\"", stats->refused_blocked);
	counter(page, "timeouts_total", "Waits that ran out.", stats->timeouts);
	counter(page, "reclaimed_total", "Permits taken back from dead members.", stats->reclaimed);
	counter(page, "expired_total", "Permits that outlived their time.", stats->expired);
	counter(page, "revoked_total", "Permits revoked.", stats->revoked);
	counter(page, "recycled_total", "Idle keys that made way for others.", stats->recycled);
	counter(page, "full_total",
	        "Calls and requests that found no room, whether they failed or waited.",
	        stats->full);
	histogram(page, "wait_seconds", "Time waited for a permit.", &stats->wait);
	histogram(page, "hold_seconds", "Time for which a permit was held.", &stats->hold);
}

static void write_member_labels(struct page *page)
{
	static const struct {
		const char *name, *help;
	} counters[TALLY_COUNT] = {
		[TALLY_GRANTS] = {"label_grants_total", "Permits granted, by label."},
		[TALLY_REFUSALS] = {"label_refusals_total", "Refusals by sites, by label."},
		[TALLY_FAILURES] = {"label_failures_total", "Failures of sites, by label."},
	};

	for (enum tally tally = 0; tally < TALLY_COUNT; tally++) {
		family(page, counters[tally].name, "counter", counters[tally].help);
		for (size_t i = 0; i < member_labels.count; i++) {
			const struct label *label = &member_labels.items[i];
			char *value = quoted(text_escape(label->text, strlen(label->text)));
			char *labels = text_format(",label=%s", value);

			count(page, labels, label->tallies[tally]);
			free(labels);
			free(value);
		}
	}
}

static void write_room(struct page *page, const struct domlock_stats *stats)
{
	const struct {
		const char *label;
		struct domlock_room room;
	} pools[] = {
		{",pool=\"members\"", stats->members}, {",pool=\"leases\"", stats->leases},
		{",pool=\"places\"", stats->places},   {",pool=\"rules\"", stats->rules},
		{",pool=\"values\"", stats->values},
	};

	gauge(page, "table_bytes", "Size of the table.", stats->bytes);
	gauge(page, "table_created_timestamp_seconds", "When the table was made.",
	      (uint64_t)(stats->created_unix_ns / NS_PER_SECOND));
	gauge(page, "rules_generation", "Rises with each change of the rules.",
	      stats->rules_generation);
	family(page, "room_used", "gauge", "Room in use, never more than its maximum.");
	if (snapshot.has_totals)
		count(page, ",pool=\"keys\"", key_room_used(&snapshot.key_room, stats->max_keys));
	for (size_t i = 0; i < COUNT_OF(pools); i++)
		count(page, pools[i].label, pools[i].room.used);
	family(page, "room_max", "gauge", "Room that the table was made with.");
	count(page, ",pool=\"keys\"", stats->max_keys);
	for (size_t i = 0; i < COUNT_OF(pools); i++)
		count(page, pools[i].label, pools[i].room.max);
}

static void write_key_room(struct page *page, const struct key_room *room)
{
	gauge(page, "keys", "Keys in use.", room->keys);
	gauge(page, "keys_cached", "Keys that hold only what was learnt, and give way to new ones.",
	      room->cached);
	family(page, "entries", "gauge", "Entries that keys in use take, by what keeps the key.");
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
		char *labels = text_format(",cause=\"%s\"", name_of_cause(cause));

		count(page, labels, room->entries_by_cause[cause]);
		free(labels);
	}
}

/* Escaping keeps different names apart, and `id` long keys of which only the start is known. */
static char *labels_of_key(const struct domlock_key_info *key)
{
	char *name = quoted(text_escape(key->name, key->name_length));
	char *labels = text_format(",kind=\"%s\",key=%s", name_of_kind(key->kind), name);

	if (key->full_length > key->name_length)
		text_append(&labels, ",id=\"%016" PRIx64 "\"", key->id);
	free(name);
	return labels;
}

enum key_gauge { HOLDERS, WAITERS, LIMIT, PAUSE, LEARNT_INTERVAL, KEY_GAUGE_COUNT };

static double measure(const struct domlock_key_info *key, enum key_gauge which)
{
	const double values[KEY_GAUGE_COUNT] = {
		[HOLDERS] = (double)key->holder_count,
		[WAITERS] = key->waiting,
		[LIMIT] = key->limit,
		[PAUSE] = seconds(key->pause_left_ns),
		[LEARNT_INTERVAL] = seconds(key->learnt_interval_ns),
	};

	return values[which];
}

static void write_keys(struct page *page)
{
	static const struct {
		const char *name, *help;
	} gauges[KEY_GAUGE_COUNT] = {
		[HOLDERS] = {"key_holders", "Permits held, for the busiest keys."},
		[WAITERS] = {"key_waiters", "Calls waiting, for the busiest keys."},
		[LIMIT] = {"key_limit", "Holders allowed, for the busiest keys."},
		[PAUSE] = {"key_pause_seconds", "Time left of a pause, for the busiest keys."},
		[LEARNT_INTERVAL] = {"key_learnt_interval_seconds",
	                             "Interval learnt from refusals, for the busiest keys."},
	};

	gauge(page, "holders", "Permits held, over all keys.", snapshot.held);
	gauge(page, "waiters", "Calls waiting, over all keys.", snapshot.waiting);
	for (enum key_gauge which = 0; which < KEY_GAUGE_COUNT; which++) {
		family(page, gauges[which].name, "gauge", gauges[which].help);
		for (size_t i = 0; i < snapshot.row_count; i++) {
			const struct domlock_key_info *key = &snapshot.rows[i]->key;

			if (which == LIMIT && key->limit == DOMLOCK_NO_LIMIT)
				continue;

			char *labels = labels_of_key(key);

			begin_sample(page, "", labels);
			fprintf(page->out, "%.15g\n", measure(key, which));
			free(labels);
		}
	}
}

static void write_windows(const struct page *page, bool wants_used)
{
	for (size_t i = 0; i < snapshot.row_count; i++) {
		const struct domlock_key_info *key = &snapshot.rows[i]->key;

		for (size_t j = 0; j < quota_windows(key->rate); j++) {
			const struct domlock_window *window = &key->rate[j];
			char *labels = labels_of_key(key);

			text_append(&labels, ",window_seconds=\"%.15g\"", seconds(window->span_ns));
			count(page, labels, wants_used ? window->used : window->max);
			free(labels);
		}
	}
}

static void write_quotas(struct page *page)
{
	family(page, "key_quota_used", "gauge", "Cost that counts now, for the busiest keys.");
	write_windows(page, true);
	family(page, "key_quota_max", "gauge", "Cost allowed in a window, for the busiest keys.");
	write_windows(page, false);
}

static void write_sites_pause(struct page *page)
{
	family(page, "sites_pause_seconds", "gauge", "Time left of a pause of every site.");
	begin_sample(page, "", "");
	fprintf(page->out, "%.15g\n", seconds(snapshot.stats.sites_pause_left_ns));
}

static void write_page(FILE *out)
{
	static const char named[] = TABLE_DIRECTORY "/" TABLE_PREFIX;
	const char *table = snapshot.stats.path;

	if (strncmp(table, named, strlen(named)) == 0 && !strchr(table + strlen(named), '/'))
		table += strlen(named);

	struct page page = {.out = out, .table = quoted(text_escape(table, strlen(table)))};

	write_counters(&page, &snapshot.stats);
	write_member_labels(&page);
	write_sites_pause(&page);
	write_room(&page, &snapshot.stats);
	if (snapshot.has_totals) {
		write_key_room(&page, &snapshot.key_room);
		write_keys(&page);
		write_quotas(&page);
	}
	free(page.table);
}

static void write_file(void)
{
	static char *text; /* stays reachable if writing fails */
	size_t length = 0;
	FILE *out = allocated(open_memstream(&text, &length));

	write_page(out);
	allocated(fclose(out) == 0 ? text : NULL);
	file_replace(output_file, text, length);
	free(text);
}

static int metrics(char **operands)
{
	(void)operands;
	if (wants_json && output_file)
		fail_usage("--json and --output exclude each other");

	domlock *dl = table_inspect();

	snapshot_take(&snapshot, dl);
	member_labels = labels_take(dl);
	if (wants_json)
		document_print(&snapshot, labels_document(&member_labels));
	else if (output_file)
		write_file();
	else
		write_page(stdout);
	free(member_labels.items);
	snapshot_free(&snapshot);
	return EXIT_SUCCESS;
}

static const struct flag flags[] = {
	{"top", 0, "N", read_row_count, &snapshot.most_rows,
         "series for the N busiest keys (default: 20)"},
	{"output", 'o', "FILE", read_text, &output_file, "replace FILE, atomically"},
	JSON_FLAG,
	{0},
};

const struct command metrics_command = {
	.name = "metrics",
	.summary = "Print counters and gauges as Prometheus text",
	.details = "With --top 0 it does not visit the keys at all.",
	.flags = flags,
	.run = metrics,
};
