/* SPDX-License-Identifier: MIT */
#include "api/create.h"

#include "keys/suffix_source.h"
#include "permit/rules.h"
#include "table/plan.h"

#include <stdlib.h>
#include <string.h>

enum { USUAL_MODE = 0600, MODE_BITS = 0777, RULES_CACHE_KEYS = 1024 };

struct contents {
	struct shm_constants constants;
	void *suffixes;
	struct ruleset *rules;
};

static void fill(void *base, const void *context)
{
	const struct contents *contents = context;
	const struct shm_constants *constants = &contents->constants;
	const struct shm_extent *suffixes = &constants->sections[SECTION_SUFFIXES];
	struct shm_header *header = base;

	header->constants = *constants;
	memcpy((char *)base + suffixes->offset, contents->suffixes, suffixes->count);
	rules_publish(header, constants, contents->rules);
	/* Tokens then rise from one table to its replacement too, unless the clock is set back. */
	shm_put(&header->last_token, (uint64_t)(constants->created_unix_ns / MICROSECOND));
}

static int gather(const struct domlock_options *options, struct contents *out)
{
	struct domlock_options room = *options;
	struct sites *sites = NULL;
	size_t size;
	int error;

	if (!(error = suffix_source_read(options->suffix_list, &out->suffixes, &size)) &&
	    !(error = sites_new(out->suffixes, size, options->flags & DOMLOCK_EXACT_HOST,
	                        RULES_CACHE_KEYS, &sites)))
		error = ruleset_parse(sites, options->rules, options->rules_length,
		                      options->rules_origin, &out->rules);
	sites_free(sites);
	if (error)
		return error;

	/* Untouched room costs nothing in a private table. */
	if (options->flags & DOMLOCK_NO_TABLE && options->rules && !room.max_rules)
		room.max_rules = RULES_MAX;
	error = plan_make(&room, out->suffixes, size, &out->constants);
	return error ? error : rules_check_room(&out->constants, out->rules);
}

int create_table(struct file *file, const struct domlock_options *options)
{
	struct contents contents = {0};

	if (options->mode & ~(uint32_t)MODE_BITS)
		return error_set(-EINVAL, "a table's mode is at most 0777, not %#o", options->mode);

	int error = gather(options, &contents);
	const struct blueprint blueprint = {
		.size = (size_t)contents.constants.size,
		.mode = options->mode ? options->mode : USUAL_MODE,
		.group = options->flags & DOMLOCK_SET_GROUP ? options->group : (gid_t)-1,
		.fill = fill,
		.context = &contents,
	};

	if (!error)
		error = options->flags & DOMLOCK_NO_TABLE ? file_map_private(file, &blueprint)
		                                          : file_create(file, &blueprint);
	free(contents.suffixes);
	free(contents.rules);
	return error;
}
