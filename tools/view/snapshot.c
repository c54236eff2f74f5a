/* SPDX-License-Identifier: MIT */
#include "view/snapshot.h"

#include "common/flags.h"
#include "view/quota.h"
#include "view/rates.h"

#include <stdlib.h>
#include <string.h>

static const char *const order_names[ORDER_COUNT] = {
	[BY_BUSY] = "busy", [BY_HELD] = "held", [BY_WAITING] = "waiting",
	[BY_AGE] = "age",   [BY_KEY] = "key",   [BY_RATE] = "rate",
};

const char *name_of_order(enum order order)
{
	return order_names[order];
}

void read_order(const char *text, void *out)
{
	for (enum order order = 0; order < ORDER_COUNT; order++) {
		if (strcmp(text, order_names[order]) == 0) {
			*(enum order *)out = order;
			return;
		}
	}
	fail_usage("cannot sort by '%.100s'", text);
}

void read_row_count(const char *text, void *out)
{
	*(size_t *)out = strcmp(text, "all") == 0 ? SIZE_MAX : number_from(text, 0, INT32_MAX);
}

/* ---- Order ---- */

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static double weight(const struct row *row, enum order order)
{
	const struct domlock_key_info *key = &row->key;

	switch (order) {
	case BY_BUSY:
		return (double)key->holder_count + key->waiting;
	case BY_HELD:
		return (double)key->holder_count;
	case BY_WAITING:
		return key->waiting;
	case BY_AGE:
		return key->holder_count ? (double)key->holders[0]->held_ns : -1;
	case BY_RATE:
		return row->rate;
	default:
		return 0;
	}
}

static int compare_keys(const struct domlock_key_info *a, const struct domlock_key_info *b)
{
	size_t shared = a->name_length < b->name_length ? a->name_length : b->name_length;
	int sign = COMPARE(a->kind, b->kind);

	if (!sign)
		sign = memcmp(a->name, b->name, shared);
	return sign ? sign : COMPARE(a->full_length, b->full_length);
}

/* A table may have a great many cached keys. They come last, the latest incident first. */
static int compare_cached(const struct domlock_key_info *a, const struct domlock_key_info *b)
{
	if (!a->is_cached || !b->is_cached)
		return COMPARE(a->is_cached, b->is_cached);
	return COMPARE(b->incident ? b->incident->unix_ns : 0,
	               a->incident ? a->incident->unix_ns : 0);
}

static int compare_rows(const struct row *a, const struct row *b, enum order order)
{
	int sign = COMPARE(weight(b, order), weight(a, order));

	if (!sign && order != BY_KEY)
		sign = COMPARE(b->rate, a->rate);
	if (!sign)
		sign = order == BY_KEY ? COMPARE(a->key.is_cached, b->key.is_cached)
		                       : compare_cached(&a->key, &b->key);
	if (!sign && order != BY_KEY)
		sign = COMPARE(quota_fullness(b->key.rate), quota_fullness(a->key.rate));
	return sign ? sign : compare_keys(&a->key, &b->key);
}

static int compare_for_qsort(const void *a, const void *b, void *order)
{
	return compare_rows(*(struct row *const *)a, *(struct row *const *)b, *(enum order *)order);
}

/* ---- Copies ---- */

struct holder_copy {
	struct domlock_holder_info info;
	struct domlock_member_info member;
};

struct place_copy {
	struct domlock_place_info info;
	struct domlock_member_info member;
};

/* Carves `size` bytes off the front of an allocation. */
static void *carve(char **rest, size_t size)
{
	*rest += size;
	return *rest - size;
}

/* The copy is one allocation, with its parts in order of falling alignment. */
static struct row *row_copy(const struct row *original)
{
	const struct domlock_key_info *key = &original->key;
	size_t incident_size = key->incident ? sizeof(*key->incident) : 0;
	char *rest =
		allocated(malloc(sizeof(struct row) + incident_size + key->name_length + 1 +
	                         key->holder_count * (sizeof(struct holder_copy) + sizeof(void *)) +
	                         key->place_count * (sizeof(struct place_copy) + sizeof(void *))));
	struct row *row = carve(&rest, sizeof(*row));
	struct domlock_incident *incident = carve(&rest, incident_size);
	struct holder_copy *holders = carve(&rest, key->holder_count * sizeof(*holders));
	struct place_copy *places = carve(&rest, key->place_count * sizeof(*places));
	const struct domlock_holder_info **holder_list =
		carve(&rest, key->holder_count * sizeof(void *));
	const struct domlock_place_info **place_list =
		carve(&rest, key->place_count * sizeof(void *));

	for (size_t i = 0; i < key->holder_count; i++) {
		holders[i] = (struct holder_copy){*key->holders[i], *key->holders[i]->member};
		holders[i].info.member = &holders[i].member;
		holder_list[i] = &holders[i].info;
	}
	for (size_t i = 0; i < key->place_count; i++) {
		places[i] = (struct place_copy){*key->places[i], *key->places[i]->member};
		places[i].info.member = &places[i].member;
		place_list[i] = &places[i].info;
	}
	*row = *original;
	if (key->incident)
		row->key.incident = memcpy(incident, key->incident, incident_size);
	row->key.holders = holder_list;
	row->key.places = place_list;
	row->key.name = memcpy(rest, key->name, key->name_length + 1);
	return row;
}

/* ---- Taking it ---- */

static void sort_and_trim(struct snapshot *snapshot)
{
	if (snapshot->row_count)
		qsort_r(snapshot->rows, snapshot->row_count, sizeof(struct row *),
		        compare_for_qsort, &snapshot->order);
	for (; snapshot->row_count > snapshot->most_rows; snapshot->rows_left_out++)
		free(snapshot->rows[--snapshot->row_count]);
}

/* Trimming now and then sets a bar that nearly every later key fails without being copied. */
static void keep(struct snapshot *snapshot, const struct row *row)
{
	if (snapshot->bar && compare_rows(row, snapshot->bar, snapshot->order) >= 0) {
		snapshot->rows_left_out++;
		return;
	}
	snapshot->rows = grown(snapshot->rows, snapshot->row_count, sizeof(struct row *));
	snapshot->rows[snapshot->row_count++] = row_copy(row);
	if (snapshot->row_count / 2 >= snapshot->most_rows) {
		sort_and_trim(snapshot);
		snapshot->bar = snapshot->rows[snapshot->row_count - 1];
	}
}

static int add_to_totals(const struct domlock_key_info *key, void *context)
{
	struct snapshot *snapshot = context;

	key_room_add(&snapshot->key_room, key, &snapshot->stats);
	/* A scope's holders are counted already, under their sites. */
	if (key->kind < DOMLOCK_HOST)
		snapshot->held += key->holder_count;
	snapshot->waiting += key->waiting;
	return 0;
}

static int add_key_in_use(const struct domlock_key_info *key, void *context)
{
	struct snapshot *snapshot = context;

	keep(snapshot, &(struct row){*key, cause_of_key_in_use(key, &snapshot->stats), 0});
	return add_to_totals(key, context);
}

static int add_target(const struct domlock_key_info *key, void *context)
{
	struct snapshot *snapshot = context;

	keep(snapshot, &(struct row){*key, cause_of_key(key, &snapshot->stats), 0});
	return 0;
}

static int add_key_with_rate(const struct domlock_key_info *key, void *context)
{
	struct snapshot *snapshot = context;
	struct row row = {*key, cause_of_key(key, &snapshot->stats),
	                  rates_note(snapshot->rates, key)};

	if (row.kept_by != CAUSE_NONE || key->is_cached || row.rate > 0)
		keep(snapshot, &row);
	return 0;
}

void snapshot_take(struct snapshot *snapshot, domlock *dl)
{
	snapshot->stats.size = sizeof(snapshot->stats);
	must(domlock_get_stats(dl, &snapshot->stats));
	if (!snapshot->most_rows)
		return;
	if (snapshot->target) {
		must(domlock_list_keys(dl, snapshot->target, 0, add_target, snapshot));
	} else if (snapshot->rates) {
		rates_begin(snapshot->rates, &snapshot->stats);
		must(domlock_list_keys(dl, NULL, DOMLOCK_IDLE_TOO | DOMLOCK_SCOPES_TOO,
		                       add_key_with_rate, snapshot));
		/* That listing does not say which of its keys are in use. */
		must(domlock_list_keys(dl, NULL, DOMLOCK_SCOPES_TOO, add_to_totals, snapshot));
	} else {
		must(domlock_list_keys(dl, NULL, DOMLOCK_SCOPES_TOO, add_key_in_use, snapshot));
	}
	snapshot->has_totals = !snapshot->target;
	sort_and_trim(snapshot);
}

void snapshot_free(struct snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->row_count; i++)
		free(snapshot->rows[i]);
	free(snapshot->rows);
}
