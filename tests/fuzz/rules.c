/* SPDX-License-Identifier: MIT */
/* Any bytes as a rule file, as a change to a set, and as damage to a compiled one. */
#include "fuzz/fuzz.h"
#include "rules/lookup.h"
#include "rules/ruleset.h"
#include "text/system_sites.h"

#include <errno.h>
#include <string.h>

static const char sample[] = "* gap=1s\n"
			     "*.edu group=schools\n"
			     "mit.edu limit=0\n"
			     "example.com limit=3 group=schools\n"
			     "raw:job-* interval=5ms\n"
			     "raw:job-1 limit=2\n";

static void check_key(const struct ruleset *set, enum domlock_kind kind, struct span key)
{
	struct domlock_description description;
	struct settings settings;

	ruleset_match(set, kind, key.at, span_length(key), &settings);
	ruleset_describe(set, kind, key.at, span_length(key), &description);
	HOLDS(settings.limit <= DOMLOCK_LIMIT_MAX && settings.limit == description.limit);
	HOLDS(settings.gap_ns >= 0 && settings.gap_ns == description.gap_ns);
	HOLDS(settings.interval_ns >= 0 && settings.interval_ns == description.interval_ns);
	HOLDS(strcmp(settings.group ? settings.group : "", description.group) == 0);
}

static void check_reading(const struct ruleset *set)
{
	for (enum domlock_kind kind = DOMLOCK_SITE; kind <= DOMLOCK_GROUP; kind++) {
		check_key(set, kind, span_of("job-7.edu", 9));
		for (uint32_t i = 0; i < set->compiled_count; i++)
			check_key(set, kind, compiled_pattern(set, &set->rules[i]).name);
	}
}

/* Takes the result of a call that makes a set, and frees the set. */
static void check_result(struct sites *sites, int error, struct ruleset *set)
{
	struct ruleset *again;
	char *dump;

	if (error) {
		HOLDS(error == -EINVAL || error == -ENOENT);
		HOLDS(strcmp(domlock_explain(error), domlock_strerror(error)) != 0);
		return;
	}
	HOLDS(ruleset_is_valid(set, ruleset_size(set)));
	check_reading(set);

	HOLDS(ruleset_dump(set, &dump) == 0);
	HOLDS(ruleset_parse(sites, dump, strlen(dump), "dump", &again) == 0);
	HOLDS(ruleset_size(again) == ruleset_size(set));
	HOLDS(memcmp(again, set, ruleset_size(set)) == 0);
	free(again);
	free(dump);
	free(set);
}

static void try_as_change(struct sites *sites, const struct ruleset *set, struct span input)
{
	char *line = strndup(input.at, span_length(input));
	struct ruleset *changed = NULL;
	int error;

	HOLDS(line);
	error = ruleset_with(set, sites, line, &changed);
	check_result(sites, error, changed);
	error = ruleset_without(set, sites, line, &changed);
	check_result(sites, error, changed);
	free(line);
}

/* Every three bytes of input change one of the set. The checksum is then made to fit. */
static void try_as_damage(struct sites *sites, struct ruleset *set, const uint8_t *data,
                          size_t size)
{
	size_t set_size = ruleset_size(set);
	struct ruleset *changed;
	char *dump;

	for (size_t i = 0; i + 3 <= size; i += 3)
		((uint8_t *)set)[(data[i] << 8 | data[i + 1]) % set_size] = data[i + 2];
	if (set->size == set_size)
		set->checksum = ruleset_checksum(set);
	if (!ruleset_is_valid(set, set_size))
		return;

	check_reading(set);
	HOLDS(ruleset_dump(set, &dump) == 0);
	free(dump);
	if (ruleset_with(set, sites, "a.edu limit=1 group=none", &changed) == 0) {
		HOLDS(ruleset_is_valid(changed, ruleset_size(changed)));
		free(changed);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct sites *sites = system_sites(size % 2);
	struct span input = span_of((const char *)data, size);
	struct ruleset *set = NULL;
	int error = ruleset_parse(sites, input.at, size, "input", &set);

	HOLDS(!error || strncmp(domlock_explain(error), "input:", 6) == 0);
	check_result(sites, error, set);

	HOLDS(ruleset_parse(sites, sample, strlen(sample), "sample", &set) == 0);
	try_as_change(sites, set, input);
	try_as_damage(sites, set, data, size);
	free(set);
	return 0;
}
