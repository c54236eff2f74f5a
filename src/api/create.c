/* SPDX-License-Identifier: MIT */
#include "api/create.h"

#include "keys/suffix_source.h"
#include "permit/rules.h"
#include "saved/restore.h"
#include "table/plan.h"

#include <stdlib.h>
#include <string.h>

enum { USUAL_MODE = 0600, RULES_CACHE_KEYS = 1024 };

struct contents {
	struct domlock_options options; /* the caller's, and then the saved table's */
	const struct file *file;
	int64_t namespace_offset_ns;
	void *suffixes;
	size_t suffixes_size;
	struct ruleset *rules;
	struct saved_state *saved; /* or NULL */

	struct shm_constants constants;
	struct resumption resumption;
};

static int fill(void *base, const void *context)
{
	const struct contents *contents = context;
	const struct shm_constants *constants = &contents->constants;
	const struct shm_extent *suffixes = &constants->sections[SECTION_SUFFIXES];
	struct shm_header *header = base;
	struct file mapped = *contents->file;

	header->constants = *constants;
	memcpy((char *)base + suffixes->offset, contents->suffixes, suffixes->count);
	rules_publish(header, constants, contents->rules);
	/* Tokens then rise from one table to its replacement too, unless the clock is set back. */
	shm_put(&header->last_token, (uint64_t)(constants->created_unix_ns / MICROSECOND));

	mapped.base = base;
	mapped.size = (size_t)constants->size;
	if (!contents->saved)
		return 0;
	return restore_table(contents->saved, &contents->resumption, &mapped,
	                     contents->namespace_offset_ns);
}

static int parse_rules(struct contents *contents, const char *text, size_t length,
                       const char *origin)
{
	struct sites *sites = NULL;
	int error =
		sites_new(contents->suffixes, contents->suffixes_size,
	                  contents->options.flags & DOMLOCK_EXACT_HOST, RULES_CACHE_KEYS, &sites);

	if (!error)
		error = ruleset_parse(sites, text, length, origin, &contents->rules);
	sites_free(sites);
	return error;
}

/* Never -ENOENT or -EACCES, which a caller would take to be about the table. */
static int read_rule_file(struct contents *contents, const char *path)
{
	struct whole_file file;
	int error = whole_file_read("the rule file", path, DOMLOCK_RULES_MAX, &file);

	if (error)
		return error_set(-EINVAL, "%s; $DOMLOCK_RULES names it, so no table was made",
		                 domlock_explain(error));
	error = parse_rules(contents, file.bytes, file.size, path);
	free(file.bytes);
	return error;
}

static int gather_rules(struct contents *contents)
{
	struct domlock_options *options = &contents->options;
	const char *path = secure_getenv("DOMLOCK_RULES");
	bool has_file = !options->rules && path && *path;

	if (contents->saved && !options->rules)
		return saved_state_rules(contents->saved, &contents->rules);
	/* Untouched room costs nothing in a private table. */
	if (options->flags & DOMLOCK_NO_TABLE && (options->rules || has_file) &&
	    !options->max_rules)
		options->max_rules = RULES_MAX;
	return has_file ? read_rule_file(contents, path)
	                : parse_rules(contents, options->rules, options->rules_length,
	                              options->rules_origin);
}

static int gather(struct contents *contents)
{
	struct domlock_options *options = &contents->options;
	int error;

	if (options->saved_state &&
	    ((error = saved_state_read(options->saved_state, &contents->saved)) ||
	     (error = saved_state_complete(contents->saved, options))))
		return error;
	if (contents->saved && !options->suffix_list)
		error = saved_state_suffixes(contents->saved, &contents->suffixes,
		                             &contents->suffixes_size);
	else
		error = suffix_source_read(options->suffix_list, &contents->suffixes,
		                           &contents->suffixes_size);
	return error ? error : gather_rules(contents);
}

/* -EXFULL: the saved keys do not fit. */
static int build(struct file *file, struct contents *contents)
{
	const struct domlock_options *options = &contents->options;
	int error;

	if ((error = plan_make(options, contents->suffixes, contents->suffixes_size,
	                       contents->namespace_offset_ns, &contents->constants)) ||
	    (error = rules_check_room(&contents->constants, contents->rules)))
		return error;
	if (contents->saved)
		restore_plan(contents->saved, &contents->constants, &contents->resumption);

	const struct blueprint blueprint = {
		.size = (size_t)contents->constants.size,
		.mode = options->mode ? options->mode : USUAL_MODE,
		.group = options->flags & DOMLOCK_SET_GROUP ? options->group : (gid_t)-1,
		.fill = fill,
		.context = contents,
	};

	return options->flags & DOMLOCK_NO_TABLE ? file_map_private(file, &blueprint)
	                                         : file_create(file, &blueprint);
}

/*
 * A table takes keys until it is nearly twice as full as it was made for, and then they may not
 * all find room in a new one of its size. A boot must not fail for that.
 */
static int build_to_fit(struct file *file, struct contents *contents, bool may_grow)
{
	int error;

	while ((error = build(file, contents)) == -EXFULL) {
		uint32_t keys = contents->constants.max_keys;

		if (!may_grow || keys == KEYS_MAX)
			return error_set(-ENOSPC,
			                 "the keys in %.300s do not fit in room for %u; %s",
			                 contents->options.saved_state, keys, room_cure(ROOM_KEYS));
		contents->options.max_keys = (uint32_t)earlier(keys + keys / 2 + 1, KEYS_MAX);
	}
	return error;
}

int create_table(struct file *file, const struct domlock_options *options,
                 int64_t namespace_offset_ns)
{
	struct contents contents = {
		.options = *options, .file = file, .namespace_offset_ns = namespace_offset_ns};

	if (options->mode & ~(uint32_t)MODE_BITS)
		return error_set(-EINVAL, "a table's mode is at most 0777, not %#o", options->mode);

	int error = gather(&contents);

	if (!error)
		error = build_to_fit(file, &contents, !options->max_keys);
	saved_state_free(contents.saved);
	free(contents.suffixes);
	free(contents.rules);
	return error;
}
