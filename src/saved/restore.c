/* SPDX-License-Identifier: MIT */
/*
 * After a reboot the host's clock starts again near zero, and a word cannot hold a time before
 * that, such as this morning's grant. So a restored table has its own clock, which goes on from
 * the saved one's. The slices of its quotas then stay where they were, too.
 *
 * Keys go in by the ordinary insert, so in a table that is all but full some lessons give way.
 * Any number in the file may be anything: each is brought into range before it is used.
 */
#include "saved/restore.h"

#include "permit/delay.h"
#include "permit/entry.h"
#include "permit/incident.h"
#include "permit/pacing.h"
#include "permit/quota.h"
#include "permit/rules_copy.h"
#include "table/plan.h"
#include "value/value.h"

/* A clock that has run for 4.5 years is put back to 417 days, so that it never nears its end. */
#define CLOCK_WORN (INT64_C(1) << (TIME_BITS - 2))
#define CLOCK_RENEWED (INT64_C(1) << (TIME_BITS - 4))

/* More tokens or versions than can have been drawn between the last save and a crash. */
#define COUNTER_MARGIN (UINT64_C(1) << 32)

struct restorer {
	struct limiter limiter;
	struct shm_member me; /* an insert needs a member, but nobody has joined */
	struct item_reader reader;
	int64_t now, shift_ns;

	struct item item;
	struct name name; /* of its key */
};

void restore_plan(const struct saved_state *state, struct shm_constants *constants,
                  struct resumption *out)
{
	int64_t wall_ns = constants->created_unix_ns - (int64_t)state->clock[CLOCK_UNIX_NS];
	int64_t host_now = constants->created_ns;

	/* A wall clock that is behind the file's was set back: then no time counts as gone. */
	out->elapsed_ns = earlier(later(wall_ns, 0), CLOCK_WORN);

	int64_t saved_now = (int64_t)state->clock[CLOCK_NOW] + out->elapsed_ns;
	int64_t now = saved_now < CLOCK_WORN ? saved_now : CLOCK_RENEWED;

	/* Release 1.0 knows only the host's clock. Times before its start are then put at it. */
	if (constants->format == FORMAT_FIRST)
		now = host_now;
	out->shift_ns = now - saved_now;
	constants->clock_lead_ns = now - host_now;
	constants->created_ns = now;
	constants->digest_key[0] = state->table[TABLE_DIGEST_KEY];
	constants->digest_key[1] = state->table[TABLE_DIGEST_KEY + 1];
	plan_seal(constants);
}

/* ---- The numbers of the item at hand, counted from the first after its key's ---- */

static int64_t number(const struct restorer *restorer, size_t which, int64_t most)
{
	uint64_t given = item_number(&restorer->item, KEY_NUMBERS + which);

	return given < (uint64_t)most ? (int64_t)given : most;
}

static int64_t shifted(const struct restorer *restorer, uint64_t saved_time, int64_t latest)
{
	return earlier(later((int64_t)(saved_time & BITS(TIME_BITS)) + restorer->shift_ns, 1),
	               latest);
}

static int64_t deadline(const struct restorer *restorer, size_t which)
{
	return shifted(restorer, item_number(&restorer->item, KEY_NUMBERS + which),
	               restorer->now + PAUSE_MAX + DAY);
}

static int64_t past_time(const struct restorer *restorer, size_t which)
{
	return earlier(deadline(restorer, which), restorer->now);
}

/* ---- Items about a key ---- */

static bool is_extended(const struct restorer *restorer)
{
	return table_is_extended(&restorer->limiter.table);
}

static int get_key(struct restorer *restorer, struct entry_ref *out)
{
	return entry_get(&restorer->limiter, &restorer->name, NULL, out);
}

static int put_word(struct restorer *restorer, enum entry_word which, uint64_t value)
{
	struct entry_ref ref;
	int error = get_key(restorer, &ref);

	if (!error)
		shm_put(&ref.entry->words[which], value);
	return error;
}

static int put_in_annex(struct restorer *restorer, enum entry_hint hint, enum annex_word which,
                        uint64_t value)
{
	struct entry_ref ref;
	shm_word *annex;
	int error;

	if ((error = get_key(restorer, &ref)) ||
	    (error = entry_add_annex(&restorer->limiter, &ref, NULL, &annex)))
		return error;
	entry_add_hint(&ref, hint);
	shm_put(&annex[which], value);
	return 0;
}

/* Also all that format 1 can keep of a lesson, so it never shortens a pause. */
static int pause_until(struct restorer *restorer, int64_t until)
{
	struct entry_ref ref;

	if (until <= restorer->now)
		return 0;

	int error = get_key(restorer, &ref);

	if (!error && until > word_time(atomic_load(&ref.entry->words[WORD_PAUSED])))
		shm_put(&ref.entry->words[WORD_PAUSED], word_of_time(until, DOMLOCK_RELEASED));
	return error;
}

static int restore_pause(struct restorer *restorer)
{
	return pause_until(restorer, deadline(restorer, 0));
}

static int restore_delay(struct restorer *restorer)
{
	if (shape_kind(restorer->name.shape) == KIND_HOST)
		shm_put(&restorer->limiter.table.header->has_had_host_delays, true);
	return put_word(restorer, WORD_DELAY,
	                word_of_delay(number(restorer, 1, DELAY_MAX), deadline(restorer, 0)));
}

static int restore_host_delays(struct restorer *restorer)
{
	return put_in_annex(restorer, HINT_HAS_HOSTS, ANNEX_HOSTS_UNTIL,
	                    word_of_time(deadline(restorer, 0), DOMLOCK_RELEASED));
}

static int restore_pace(struct restorer *restorer)
{
	const struct pace pace = {
		.resumed_at = deadline(restorer, 0),
		.level = level_at_least(number(restorer, 1, DAY)),
		.refusals = (uint32_t)number(restorer, 2, PACE_REFUSALS_MOST),
		.successes = (uint32_t)number(restorer, 3, PACE_SUCCESSES_MOST),
	};

	if (!is_extended(restorer))
		return pause_until(restorer, pace.resumed_at);
	return put_in_annex(restorer, HINT_HAS_LESSONS, ANNEX_PACE, word_of_pace(pace));
}

static int restore_outage(struct restorer *restorer)
{
	const struct outage outage = {deadline(restorer, 0),
	                              (uint32_t)number(restorer, 1, OUTAGE_FAILURES_MOST)};

	if (!is_extended(restorer))
		return pause_until(restorer, outage_paused_until(outage));
	return put_in_annex(restorer, HINT_HAS_LESSONS, ANNEX_OUTAGE, word_of_outage(outage));
}

static int restore_allowance(struct restorer *restorer)
{
	const struct allowance allowance = {
		.until = deadline(restorer, 0),
		.left = (uint32_t)number(restorer, 1, ALLOWANCE_MOST),
		.has_probe = number(restorer, 2, true),
		.doubted = (uint32_t)number(restorer, 3, ALLOWANCE_DOUBTED_MOST),
	};

	if (!is_extended(restorer))
		return pause_until(restorer, allowance_paused_until(allowance));
	return put_in_annex(restorer, HINT_HAS_LESSONS, ANNEX_ALLOWANCE,
	                    word_of_allowance(allowance));
}

static int restore_incident(struct restorer *restorer)
{
	const struct incident incident = {past_time(restorer, 0),
	                                  (unsigned)number(restorer, 1, INCIDENT_STATUS_MOST)};

	return put_in_annex(restorer, HINT_HAS_LESSONS, ANNEX_INCIDENT, word_of_incident(incident));
}

static int restore_grant(struct restorer *restorer)
{
	return put_word(restorer, WORD_GRANTED,
	                word_of_time(past_time(restorer, 0), DOMLOCK_RELEASED));
}

/* How many pairs of numbers the item has, from that one on. */
static size_t pairs_from(const struct restorer *restorer, size_t first, size_t most)
{
	int64_t count = (int64_t)restorer->item.count - (int64_t)(KEY_NUMBERS + first);

	return (size_t)earlier(later(count, 0) / 2, (int64_t)most);
}

/* A permit that had not come back is like a dead holder's: its gap starts when that is noticed. */
static uint64_t word_of_rest(const struct restorer *restorer, size_t which)
{
	int64_t time = number(restorer, which, true) ? past_time(restorer, which) : restorer->now;
	int64_t held_ns = number(restorer, which + 1, DAY);

	return held_ns && is_extended(restorer) ? word_of_hold(time, held_ns)
	                                        : word_of_time(time, DOMLOCK_RELEASED);
}

static int restore_rests(struct restorer *restorer)
{
	size_t count = pairs_from(restorer, 0, PERMIT_WORDS_MAX);
	struct entry_ref ref;
	int result = get_key(restorer, &ref);

	while (result >= 0 && WORD_LINE + array_blocks(&ref, ARRAY_PERMITS) * ENTRY_WORDS < count) {
		result = entry_grow(&restorer->limiter, &ref, ARRAY_PERMITS,
		                    &(struct spared){{ref.entry}, 1});
		ref = entry_read(ref.entry);
	}
	if (result < 0)
		return result;

	struct array_iter iter = array_begin(&restorer->limiter.table, &ref, ARRAY_PERMITS);
	shm_word *word;

	for (size_t i = 0; i < count && (word = array_next(&iter)); i++)
		shm_put(word, word_of_rest(restorer, 2 * i));
	return iter.result;
}

static int restore_window(struct restorer *restorer)
{
	const struct table *table = &restorer->limiter.table;
	const struct rate rate = {.spans_ns = {number(restorer, 0, RATE_SPAN_MOST)}};
	struct window_mark marks[WINDOW_MARKS];
	struct entry_ref ref;
	int count = 0, result;

	if (!rate.spans_ns[0])
		return item_refuse(&restorer->reader, "a quota");
	for (size_t i = 0; i < pairs_from(restorer, 1, WINDOW_MARKS); i++) {
		marks[count] =
			(struct window_mark){past_time(restorer, 1 + 2 * i),
		                             (uint64_t)number(restorer, 2 + 2 * i, INT64_MAX)};
		count += window_mark_expiry(rate.spans_ns[0], &marks[count]) > restorer->now;
	}
	if (!count)
		return 0;
	if ((result = table_require_extended(table, "the quotas that are in use")) ||
	    (result = get_key(restorer, &ref)) ||
	    (result = entry_add_quota(&restorer->limiter, &ref, &rate, NULL)) < 0)
		return result;
	return window_import(table, &ref, rate.spans_ns[0], marks, count);
}

static const struct {
	int (*restore)(struct restorer *restorer);
	bool ends;        /* its first number is a time after which it means nothing */
	bool is_optional; /* a table of format 1 does without it */
} key_items[ITEM_TYPES] = {
	[ITEM_PAUSE] = {.restore = restore_pause},
	[ITEM_DELAY] = {.restore = restore_delay, .ends = true},
	[ITEM_HOST_DELAYS] = {.restore = restore_host_delays, .ends = true, .is_optional = true},
	[ITEM_PACE] = {.restore = restore_pace},
	[ITEM_OUTAGE] = {.restore = restore_outage},
	[ITEM_ALLOWANCE] = {.restore = restore_allowance},
	[ITEM_INCIDENT] = {.restore = restore_incident, .is_optional = true},
	[ITEM_GRANT] = {.restore = restore_grant},
	[ITEM_RESTS] = {.restore = restore_rests},
	[ITEM_WINDOW] = {.restore = restore_window},
};

static bool read_name(struct restorer *restorer)
{
	const struct item *item = &restorer->item;
	uint64_t kind = item_number(item, KEY_KIND), length = item_number(item, KEY_LENGTH);
	struct name *name = &restorer->name;

	if (kind > DOMLOCK_TOTAL || kind == DOMLOCK_PREPARED || !length || length > DOMLOCK_RAW_MAX)
		return false;
	*name = (struct name){.shape = kind_as_stored(kind) << IDENTITY_KIND_SHIFT | length};
	if (item->length != name_known_length(name))
		return false;
	memcpy(name->words, item->bytes, item->length);
	for (int i = 0; !name_is_whole(name) && i < NAME_DIGEST_WORDS; i++)
		name->words[NAME_DIGEST_WORD + i] = item_number(item, KEY_DIGEST + (size_t)i);
	name_rehash(&restorer->limiter.table, name);
	return true;
}

static int restore_key_item(struct restorer *restorer)
{
	enum item_type type = restorer->item.type;

	if (!read_name(restorer))
		return item_refuse(&restorer->reader, "a key");
	if (key_items[type].ends && deadline(restorer, 0) <= restorer->now)
		return 0;
	if (!is_extended(restorer) && kind_is_scope(shape_key_kind(restorer->name.shape)))
		return type == ITEM_PAUSE ? format_refuse("the pause of a scope") : 0;
	if (!is_extended(restorer) && key_items[type].is_optional)
		return 0;

	int error = key_items[type].restore(restorer);

	return error == -ENOSPC ? -EXFULL : error;
}

/* ---- The rest ---- */

static int restore_sites_pause(struct restorer *restorer)
{
	const struct table *table = &restorer->limiter.table;
	int64_t until =
		shifted(restorer, item_number(&restorer->item, 0), restorer->now + PAUSE_MAX);

	if (until <= restorer->now)
		return 0;
	if (!is_extended(restorer))
		return format_refuse("a pause of every site");
	shm_put(&table->header->sites_paused_until, (uint64_t)until);
	return 0;
}

static int restore_value(struct restorer *restorer)
{
	struct table *table = &restorer->limiter.table;
	const struct item *item = &restorer->item;
	const char *name = item->bytes;
	size_t name_size = strnlen(name, item->length) + 1;
	uint64_t version = item_number(item, VALUE_VERSION);

	if (!version || name_size > item->length || name_size > DOMLOCK_NAME_MAX + 1 ||
	    item->length - name_size > DOMLOCK_VALUE_MAX)
		return item_refuse(&restorer->reader, "a value");
	/* A write takes the next version, and this one must keep its own. */
	shm_put(&table->header->last_version, version - 1);
	return value_set(table, name, name + name_size, item->length - name_size,
	                 &(struct domlock_write){0}, NULL);
}

static int restore_items(struct restorer *restorer, uint64_t room[static ITEM_NUMBERS_MAX])
{
	int result;

	while ((result = item_read(&restorer->reader, room, &restorer->item)) > 0) {
		enum item_type type = restorer->item.type;

		result = type >= ITEM_FIRST_OF_KEY  ? restore_key_item(restorer)
		         : type == ITEM_VALUE       ? restore_value(restorer)
		         : type == ITEM_SITES_PAUSE ? restore_sites_pause(restorer)
		                                    : 0;
		if (result)
			break;
	}
	return result;
}

/* The time that has gone counts too, since a crash can have one file restored twice. */
static void resume_counter(shm_word *counter, uint64_t saved, int64_t elapsed_ns)
{
	uint64_t least = saved + COUNTER_MARGIN + (uint64_t)(elapsed_ns / MICROSECOND);

	if (atomic_load(counter) < least)
		shm_put(counter, least);
}

int restore_table(struct saved_state *state, const struct resumption *resumption,
                  const struct file *file, int64_t namespace_offset_ns)
{
	struct restorer restorer = {.limiter.table.file = *file,
	                            .limiter.rules_mutex = PTHREAD_MUTEX_INITIALIZER,
	                            .limiter.is_restoring = true,
	                            .reader = state->first_item,
	                            .shift_ns = resumption->shift_ns};
	struct table *table = &restorer.limiter.table;
	int error;

	if ((error = table_attach(table)) || (error = table_set_clock(table, namespace_offset_ns)))
		return error;
	table->me = &restorer.me;
	table->self = 0;
	restorer.now = table_now(table);
	error = restore_items(&restorer, state->numbers);
	rules_forget(&restorer.limiter);
	resume_counter(&table->header->last_token, state->clock[CLOCK_LAST_TOKEN],
	               resumption->elapsed_ns);
	resume_counter(&table->header->last_version, state->clock[CLOCK_LAST_VERSION],
	               resumption->elapsed_ns);
	return error;
}
