/* SPDX-License-Identifier: MIT */
/* Any bytes as a rule file, as a change to a set, and as damage to a compiled one. */
#include "fuzz/fuzz.h"
#include "rules/doubt.h"
#include "rules/lookup.h"
#include "rules/range.h"
#include "rules/ruleset.h"
#include "text/system_sites.h"

#include <errno.h>
#include <string.h>

#define FIRST_SAMPLE \
	"* gap=1s\n" \
	"*.edu group=schools\n" \
	"mit.edu limit=0\n" \
	"example.com limit=3 group=schools\n" \
	"raw:job-* interval=5ms\n" \
	"raw:job-1 limit=2\n"

/* A set of each version. */
static const char *const samples[] = {
	FIRST_SAMPLE,
	FIRST_SAMPLE "raw:llm rate=20/12s,5000/1d\n"
		     "host:*.edu limit=1 rate=10/s\n"
		     "host:job-7.edu rate=none\n"
		     "ip:* interval=1s\n"
		     "ip:192.0.2.0/24 group=schools\n"
		     "ip:2001:db8::1 limit=0\n"
		     "total:* limit=500\n",
};

static void check_rate(const struct rate *rate, const struct domlock_window *described)
{
	HOLDS(rate_is_valid(rate));
	for (int i = 0; i < DOMLOCK_WINDOWS_MAX; i++)
		HOLDS(rate->spans_ns[i] == described[i].span_ns &&
		      rate->counts[i] == described[i].max);
}

/* Returns whether a rule covers it. */
static bool check_key(const struct ruleset *set, enum domlock_kind kind, struct span key)
{
	struct domlock_description description;
	struct settings settings;
	bool is_covered = ruleset_match(set, kind, key.at, span_length(key), &settings);

	ruleset_describe(set, kind, key.at, span_length(key), &description);
	HOLDS(settings.limit <= LIMIT_NONE && limit_as_shown(settings.limit) == description.limit);
	HOLDS(settings.gap_ns >= 0 && settings.gap_ns == description.gap_ns);
	HOLDS(settings.interval_ns >= 0 && settings.interval_ns == description.interval_ns);
	HOLDS(strcmp(settings.group ? settings.group : "", description.group) == 0);
	check_rate(&settings.rate, description.rate);
	HOLDS(is_covered || (kind >= DOMLOCK_HOST && settings.limit == LIMIT_NONE &&
	                     settings_are_plain(&settings)));
	HOLDS(kind != DOMLOCK_HOST ||
	      is_covered == ruleset_covers_host(set, key.at, span_length(key)));
	return is_covered;
}

/* The first address of a range. It points into `storage`. */
static struct span start_of_range(struct span name, char storage[static RANGE_TEXT_SIZE])
{
	if (span_is_empty(name))
		return span_of("::", 2);
	range_format(name, storage);
	return span_of(storage, strcspn(storage, "/"));
}

/* Whether a scope's rule covers a key that its pattern matches. True for any other rule. */
static bool covers_its_own(const struct ruleset *set, struct pattern pattern)
{
	char text[sizeof("a.") + PATTERN_SIZE + RANGE_TEXT_SIZE];

	switch (pattern.kind) {
	case PATTERN_HOST_SUFFIX:
		snprintf(text, sizeof(text), "a.%.*s", (int)span_length(pattern.name),
		         pattern.name.at);
		return check_key(set, DOMLOCK_HOST, span_of(text, strlen(text)));
	case PATTERN_HOST:
		return check_key(set, DOMLOCK_HOST, pattern.name);
	case PATTERN_RANGE:
		return check_key(set, DOMLOCK_ADDRESS, start_of_range(pattern.name, text));
	case PATTERN_TOTAL:
		return check_key(set, DOMLOCK_TOTAL, span_of("*", 1));
	default:
		return true;
	}
}

/* A set that was damaged and still passes for valid may have lost a rule from its buckets. */
static void check_reading(const struct ruleset *set, bool is_damaged)
{
	static const enum domlock_kind kinds[] = {DOMLOCK_SITE, DOMLOCK_RAW,     DOMLOCK_GROUP,
	                                          DOMLOCK_HOST, DOMLOCK_ADDRESS, DOMLOCK_TOTAL};

	for (size_t k = 0; k < sizeof(kinds) / sizeof(*kinds); k++) {
		check_key(set, kinds[k], span_of("job-7.edu", 9));
		check_key(set, kinds[k], span_of("192.0.2.7", 9));
		for (uint32_t i = 0; i < set->compiled_count; i++)
			check_key(set, kinds[k], compiled_pattern(set, &set->rules[i]).name);
	}
	for (uint32_t i = 0; i < set->compiled_count; i++)
		HOLDS(covers_its_own(set, compiled_pattern(set, &set->rules[i])) || is_damaged);
}

/* Takes the result of a call that makes a set, and frees the set. */
static void check_result(struct sites *sites, int error, struct ruleset *set)
{
	struct ruleset *again;
	char *dump, example[RULE_EXAMPLE_SIZE];

	if (error) {
		HOLDS(error == -EINVAL || error == -ENOENT);
		HOLDS(strcmp(domlock_explain(error), domlock_strerror(error)) != 0);
		return;
	}
	HOLDS(ruleset_is_valid(set, ruleset_size(set)));
	HOLDS(ruleset_find_extended(set, example) == (set->version == RULESET_EXTENDED));
	check_reading(set, false);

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

	check_reading(set, true);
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

	char *warnings = NULL;

	HOLDS(doubts_find(sites, input, "input", &warnings) == 0 || error);
	free(warnings);

	for (size_t i = 0; i < sizeof(samples) / sizeof(*samples); i++) {
		HOLDS(ruleset_parse(sites, samples[i], strlen(samples[i]), "sample", &set) == 0);
		try_as_change(sites, set, input);
		try_as_damage(sites, set, data, size);
		free(set);
	}
	return 0;
}
