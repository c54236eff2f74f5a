/* SPDX-License-Identifier: MIT */
#include "saved/state.h"

#include "keys/suffixes.h"
#include "table/table.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void copy_numbers(uint64_t *to, size_t count, const struct item *item)
{
	for (size_t i = 0; i < count; i++)
		to[i] = item_number(item, i);
}

static void note_item(struct saved_state *state, const struct item *item)
{
	switch (item->type) {
	case ITEM_TABLE:
		copy_numbers(state->table, TABLE_NUMBERS, item);
		break;
	case ITEM_CLOCK:
		copy_numbers(state->clock, CLOCK_NUMBERS, item);
		break;
	case ITEM_SUFFIXES:
		state->suffixes = *item;
		break;
	case ITEM_RULES:
		state->rules = *item;
		break;
	case ITEM_VALUE:
		state->values++;
		break;
	default:
		break;
	}
}

static bool has_sound_numbers(const struct saved_state *state)
{
	for (int i = TABLE_GROUP; i <= TABLE_VALUES; i++)
		if (state->table[i] > UINT32_MAX)
			return false;
	return state->table[TABLE_MODE] <= MODE_BITS && state->clock[CLOCK_NOW] &&
	       state->clock[CLOCK_NOW] <= BITS(TIME_BITS) &&
	       state->clock[CLOCK_UNIX_NS] <= INT64_MAX;
}

static int survey(struct saved_state *state)
{
	struct item_reader reader = state->first_item;
	struct item item;
	unsigned seen = 0;
	int result;

	while ((result = item_read(&reader, state->numbers, &item)) > 0) {
		note_item(state, &item);
		seen |= 1U << item.type;
	}
	if (result)
		return result;
	if (state->table[TABLE_FEATURES] & ~(uint64_t)FEATURES_KNOWN)
		return error_set(-EBADMSG,
		                 "%.300s is of a table with features that this library lacks; "
		                 "upgrade domlock",
		                 reader.path);
	return ~seen & BITS(ITEM_FIRST_REPEATED) || !has_sound_numbers(state)
	               ? item_refuse(&reader, "its header")
	               : 0;
}

static int read_file(const char *path, struct whole_file *out)
{
	const size_t length = strlen(SAVED_MAGIC);
	int error = whole_file_read_start("the saved state", path, length, out);

	/* A file that was named by mistake may be huge, and its start is enough to refuse it. */
	if (!error && out->size == length && memcmp(out->bytes, SAVED_MAGIC, length) == 0) {
		free(out->bytes);
		error = whole_file_read("the saved state", path, PTRDIFF_MAX, out);
	}
	/* With a cure of its own, since the same codes can be about the table. */
	if (error == -ENOENT || error == -ENOTDIR || error == -ELOOP || error == -ENAMETOOLONG)
		return error_set(error, "%s; check its path", domlock_explain(error));
	return error;
}

int saved_state_read(const char *path, struct saved_state **out)
{
	struct saved_state *state = calloc(1, sizeof(*state));
	int error;

	*out = NULL;
	if (!state)
		return error_plain(-ENOMEM);
	if ((error = read_file(path, &state->file)) ||
	    (error = item_reader_open(&state->first_item, path, state->file.bytes,
	                              state->file.size)) ||
	    (error = survey(state)))
		saved_state_free(state);
	else
		*out = state;
	return error;
}

void saved_state_free(struct saved_state *state)
{
	if (state)
		free(state->file.bytes);
	free(state);
}

static void unless_set(uint32_t *option, uint64_t saved)
{
	if (!*option)
		*option = (uint32_t)saved;
}

int saved_state_complete(const struct saved_state *state, struct domlock_options *options)
{
	const uint64_t *table = state->table;
	const char *path = state->first_item.path;

	if (table[TABLE_FEATURES] & FEATURE_EXACT_HOST)
		options->flags |= DOMLOCK_EXACT_HOST;
	else if (options->flags & DOMLOCK_EXACT_HOST)
		return error_set(
			-EINVAL,
			"the keys in %.300s are registrable domains, which a table of exact "
			"hosts would not obey; restore it without that option",
			path);
	if (options->max_values && options->max_values < state->values)
		return error_set(-ENOSPC, "the %u values in %.300s do not fit in room for %u; %s",
		                 state->values, path, options->max_values, room_cure(ROOM_VALUES));

	unless_set(&options->max_keys, table[TABLE_KEYS]);
	unless_set(&options->max_members, table[TABLE_MEMBERS]);
	unless_set(&options->max_leases, table[TABLE_LEASES]);
	unless_set(&options->max_places, table[TABLE_PLACES]);
	unless_set(&options->max_rules, table[TABLE_RULES]);
	/* Racing writers can take a table a little over. */
	unless_set(&options->max_values, (uint64_t)later((int64_t)table[TABLE_VALUES],
	                                                 earlier(state->values, VALUES_MAX)));
	unless_set(&options->mode, table[TABLE_MODE]);
	/* A group that the mode does not single out may not be one of ours, and does not matter. */
	if (!(options->flags & DOMLOCK_SET_GROUP) &&
	    (options->mode & S_IRWXG) >> 3 != (options->mode & S_IRWXO)) {
		options->flags |= DOMLOCK_SET_GROUP;
		options->group = (uint32_t)table[TABLE_GROUP];
	}
	return 0;
}

static void *copy_of(const struct item *item)
{
	void *copy = malloc(item->length + 1);

	return copy ? memcpy(copy, item->bytes, item->length) : NULL;
}

int saved_state_suffixes(const struct saved_state *state, void **out, size_t *out_size)
{
	psl_ctx_t *suffixes;
	int error = suffixes_load(state->suffixes.bytes, state->suffixes.length, &suffixes);

	if (error)
		return error == -EUCLEAN ? item_refuse(&state->first_item, "its suffix list")
		                         : error;
	psl_free(suffixes);
	*out_size = state->suffixes.length;
	return (*out = copy_of(&state->suffixes)) ? 0 : error_plain(-ENOMEM);
}

int saved_state_rules(const struct saved_state *state, struct ruleset **out)
{
	if (!(*out = copy_of(&state->rules)))
		return error_plain(-ENOMEM);
	return ruleset_is_valid(*out, state->rules.length)
	               ? 0
	               : item_refuse(&state->first_item, "its rules");
}
