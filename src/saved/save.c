/* SPDX-License-Identifier: MIT */
/*
 * Saving takes no lock and waits for nobody, so the file is not of one moment. It need not be:
 * what still matters stays in its entry, where the scan finds it, so the file has all that was
 * there throughout the scan. An entry that is recycled while it is read had nothing to keep.
 */
#include "saved/save.h"

#include "permit/incident.h"
#include "permit/key_state.h"
#include "permit/pacing.h"
#include "permit/policy.h"
#include "permit/quota.h"
#include "saved/item.h"
#include "sys/digest.h"
#include "value/value.h"

#include <stdlib.h>

static_assert(KEY_NUMBERS + 2 * PERMIT_WORDS_MAX <= ITEM_NUMBERS_MAX, "an item holds any rests");

struct saver {
	struct limiter *limiter;
	struct table *table;
	struct item_writer writer;
	int64_t now; /* when the scan began */

	/* The key at hand, and the numbers of its next item. */
	struct entry_ref key;
	struct name name;
	uint64_t numbers[ITEM_NUMBERS_MAX];
	size_t count;
};

static void add(struct saver *saver, int64_t number)
{
	saver->numbers[saver->count++] = (uint64_t)number;
}

/* Writes what was added, if it was all read from the key at hand. */
static void put(struct saver *saver, enum item_type type)
{
	if (entry_has_same_name(&saver->key))
		item_write(&saver->writer,
		           &(struct item){type, saver->numbers, saver->count, saver->name.words,
		                          name_known_length(&saver->name)});
	saver->count = KEY_NUMBERS;
}

/* 0, RETRY if it has been recycled, or -EUCLEAN. */
static int take_up(struct saver *saver, const struct entry_ref *key)
{
	struct name *name = &saver->name;

	saver->key = *key;
	name_read(saver->table, key->entry, name);
	if (!entry_has_same_name(key))
		return RETRY;
	if (!shape_is_key(name->shape) || !name_length(name) || name_length(name) > DOMLOCK_RAW_MAX)
		return table_damaged(saver->table, "a key's name");
	saver->numbers[KEY_KIND] = shape_key_kind(name->shape);
	saver->numbers[KEY_LENGTH] = name_length(name);
	for (int i = 0; i < NAME_DIGEST_WORDS; i++)
		saver->numbers[KEY_DIGEST + i] =
			name_is_whole(name) ? 0 : name->words[NAME_DIGEST_WORD + i];
	saver->count = KEY_NUMBERS;
	return 0;
}

static void save_deadline(struct saver *saver, enum item_type type, int64_t until)
{
	if (until > saver->now) {
		add(saver, until);
		put(saver, type);
	}
}

static bool save_delay(struct saver *saver)
{
	uint64_t delay = atomic_load(&saver->key.entry->words[WORD_DELAY]);

	if (!word_delay_ns(delay) || word_delay_until(delay) <= saver->now)
		return false;
	add(saver, word_delay_until(delay));
	add(saver, word_delay_ns(delay));
	put(saver, ITEM_DELAY);
	return true;
}

static bool save_lessons(struct saver *saver)
{
	const shm_word *annex = entry_has_hint(&saver->key, HINT_HAS_LESSONS)
	                                ? annex_find(saver->table, &saver->key)
	                                : NULL;
	int64_t now = saver->now;

	if (!annex)
		return false;

	struct pace pace = pace_of_word(atomic_load(&annex[ANNEX_PACE]));
	struct outage outage = outage_of_word(atomic_load(&annex[ANNEX_OUTAGE]), now);
	struct allowance allowance = allowance_of_word(atomic_load(&annex[ANNEX_ALLOWANCE]), now);
	struct incident incident = incident_of_word(atomic_load(&annex[ANNEX_INCIDENT]));

	if (pace_level(pace, now) || pace.resumed_at > now) {
		add(saver, pace.resumed_at);
		add(saver, level_ns(pace.level));
		add(saver, pace.refusals);
		add(saver, pace.successes);
		put(saver, ITEM_PACE);
	}
	if (outage.failures) {
		add(saver, outage.until);
		add(saver, outage.failures);
		put(saver, ITEM_OUTAGE);
	}
	if (allowance.until) {
		add(saver, allowance.until);
		add(saver, allowance.left);
		add(saver, allowance.has_probe);
		add(saver, allowance.doubted);
		put(saver, ITEM_ALLOWANCE);
	}
	if (incident.time) {
		add(saver, incident.time);
		add(saver, incident.status);
		put(saver, ITEM_INCIDENT);
	}
	return true;
}

/* The permits that are resting, and those that will rest once they are back. */
static int save_rests(struct saver *saver, const struct settings *settings)
{
	struct array_iter iter = array_begin(saver->table, &saver->key, ARRAY_PERMITS);

	for (const shm_word *word; (word = array_next(&iter));) {
		uint64_t value = atomic_load(word);

		if (word_tag(value) == TAG_LEASE) {
			add(saver, 0);
			add(saver, 0);
		} else if (word_return_time(value) &&
		           word_return_time(value) + permit_rest_ns(value, settings) > saver->now) {
			add(saver, word_return_time(value));
			add(saver, word_tag(value) == TAG_HOLD ? word_hold_ns(value) : 0);
		}
	}
	if (saver->count > KEY_NUMBERS)
		put(saver, ITEM_RESTS);
	return iter.result;
}

static int save_key(struct saver *saver, const struct entry_ref *key)
{
	const shm_word *words = key->entry->words;
	struct settings settings;
	int result;

	if ((result = take_up(saver, key)) ||
	    (result = policy_settings(saver->limiter, &saver->name, &settings)))
		return result;
	save_deadline(saver, ITEM_PAUSE, word_time(atomic_load(&words[WORD_PAUSED])));
	save_deadline(saver, ITEM_HOST_DELAYS, annex_time(saver->table, key, ANNEX_HOSTS_UNTIL));

	bool has_delay = save_delay(saver), has_lessons = save_lessons(saver);
	int64_t granted = word_time(atomic_load(&words[WORD_GRANTED]));

	if (granted && (has_delay || has_lessons ||
	                granted + settings_lookback(&settings, SINCE_GRANT) > saver->now)) {
		add(saver, granted);
		put(saver, ITEM_GRANT);
	}
	return settings_lookback(&settings, SINCE_RETURN) ||
	                       settings_lookback(&settings, SINCE_HOLD)
	               ? save_rests(saver, &settings)
	               : 0;
}

/*
 * Windows are found by their blocks and not by the rules, which cannot be matched against
 * a long key, and may have dropped a window that they will have again.
 */
static int save_block(struct saver *saver, const struct entry_ref *block)
{
	struct window_mark marks[WINDOW_MARKS];
	struct entry_ref key;
	int64_t span_ns = window_block_span(block);

	if (!span_ns || !block_owner(saver->table, block, &key))
		return 0;

	int count = window_export(saver->table, &key, span_ns, marks);
	int result = count ? take_up(saver, &key) : RETRY;

	if (result)
		return result;
	add(saver, span_ns);
	for (int i = 0; i < count; i++) {
		add(saver, marks[i].time);
		add(saver, (int64_t)marks[i].charged_since);
	}
	put(saver, ITEM_WINDOW);
	return 0;
}

static int save_keys(struct saver *saver)
{
	const struct index *keys = &saver->table->keys;
	int result = 0;

	for (uint32_t index = 0; index < keys->count && result >= 0; index++) {
		struct entry_ref ref = entry_read(&keys->entries[index]);

		if (control_state(ref.control) != ENTRY_LIVE)
			continue;
		if (shape_kind(ref.identity) == KIND_BLOCK)
			result = save_block(saver, &ref);
		else if (!entry_is_blank(&ref))
			result = save_key(saver, &ref);
	}
	return result < 0 ? result : 0;
}

static int save_values(struct saver *saver)
{
	char data[DOMLOCK_VALUE_MAX], bytes[DOMLOCK_NAME_MAX + 1 + DOMLOCK_VALUE_MAX];
	struct table *table = saver->table;
	struct value value;

	for (uint32_t index = 0; index < table->names.count; index++) {
		int error = value_get_at(table, &table->names.entries[index], &value, data);

		if (error)
			return error;
		if (!value.version || value.owner)
			continue;

		size_t name_size = strlen(value.name) + 1;

		memcpy(bytes, value.name, name_size);
		memcpy(bytes + name_size, data, value.length);
		item_write(&saver->writer, &(struct item){ITEM_VALUE, &value.version, 1, bytes,
		                                          name_size + value.length});
	}
	return 0;
}

static int save_fixed_parts(struct saver *saver, const struct stat *status)
{
	const struct shm_constants *constants = &saver->table->constants;
	const struct shm_extent *sections = constants->sections;
	const uint64_t numbers[TABLE_NUMBERS] = {
		[TABLE_FEATURES] = constants->features,
		[TABLE_MODE] = status->st_mode & MODE_BITS,
		[TABLE_GROUP] = status->st_gid,
		[TABLE_KEYS] = constants->max_keys,
		[TABLE_MEMBERS] = sections[SECTION_MEMBERS].count - constants->spare_members,
		[TABLE_LEASES] = sections[SECTION_LEASES].count,
		[TABLE_PLACES] = sections[SECTION_PLACES].count - constants->spare_places,
		[TABLE_RULES] = constants->max_rules,
		[TABLE_VALUES] = constants->max_values,
		[TABLE_DIGEST_KEY] = constants->digest_key[0],
		[TABLE_DIGEST_KEY + 1] = constants->digest_key[1],
	};
	const struct item suffixes = {.type = ITEM_SUFFIXES,
	                              .bytes = table_item(saver->table, SECTION_SUFFIXES, 0),
	                              .length = sections[SECTION_SUFFIXES].count};
	struct ruleset *rules;
	uint64_t generation;

	if (checksum_of(suffixes.bytes, suffixes.length) != constants->suffixes_checksum)
		return table_damaged(saver->table, "its suffix list");

	int error = rules_fetch(saver->table, &rules, &generation);

	if (error)
		return error;
	item_write(&saver->writer,
	           &(struct item){.type = ITEM_TABLE, .numbers = numbers, .count = TABLE_NUMBERS});
	item_write(&saver->writer, &suffixes);
	item_write(
		&saver->writer,
		&(struct item){.type = ITEM_RULES, .bytes = rules, .length = ruleset_size(rules)});
	free(rules);
	return 0;
}

/*
 * The wall clock, as it would be if it had never been set back in the table's life. If it is put
 * forward again before the restore, the difference then does not count as time gone.
 */
static int64_t strict_wall_time(const struct shm_constants *constants, int64_t now)
{
	int64_t wall_ns = clock_read(CLOCK_REALTIME), unbroken_ns;

	if (constants->created_ns <= 0 ||
	    __builtin_add_overflow(constants->created_unix_ns, now - constants->created_ns,
	                           &unbroken_ns))
		return wall_ns;
	return later(wall_ns, unbroken_ns);
}

/* Last, so that no time, token or version in the file is later than these. */
static void save_header(struct saver *saver)
{
	const struct table *table = saver->table;
	uint64_t paused_until = (uint64_t)sites_paused_until(table, DOMLOCK_SITE);
	uint64_t clock[CLOCK_NUMBERS];

	if (paused_until > (uint64_t)saver->now)
		item_write(&saver->writer, &(struct item){.type = ITEM_SITES_PAUSE,
		                                          .numbers = &paused_until,
		                                          .count = 1});
	clock[CLOCK_LAST_TOKEN] = atomic_load(&table->header->last_token);
	clock[CLOCK_LAST_VERSION] = atomic_load(&table->header->last_version);
	/* In this order, a stop between the two makes the file seem younger, which is strict. */
	clock[CLOCK_NOW] = (uint64_t)table_now(table);
	clock[CLOCK_UNIX_NS] =
		(uint64_t)strict_wall_time(&table->constants, (int64_t)clock[CLOCK_NOW]);
	item_write(&saver->writer,
	           &(struct item){.type = ITEM_CLOCK, .numbers = clock, .count = CLOCK_NUMBERS});
}

static int save_all(struct saver *saver, const struct stat *status)
{
	int error = item_writer_open(&saver->writer);

	if (error)
		return error;
	if (!(error = save_fixed_parts(saver, status)) && !(error = save_keys(saver)) &&
	    !(error = save_values(saver)))
		save_header(saver);

	int closing_error = item_writer_close(&saver->writer);

	return error ? error : closing_error;
}

int save_table(struct limiter *limiter, const struct stat *status, struct whole_file *out)
{
	struct saver *saver = malloc(sizeof(*saver));

	*out = (struct whole_file){0};
	if (!saver)
		return error_plain(-ENOMEM);
	saver->limiter = limiter;
	saver->table = &limiter->table;
	saver->now = table_now(saver->table);

	int error = save_all(saver, status);

	*out = (struct whole_file){saver->writer.bytes, saver->writer.size};
	free(saver);
	return error;
}
