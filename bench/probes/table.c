/* SPDX-License-Identifier: MIT */
/* domlock as a peer: by name, and with a key prepared once. */
#include "table.h"

#include "probe.h"
#include "process.h"

#include <err.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sysexits.h>

enum {
	GROUP_SIZE = 1000,
	BLOCK_SIZE = 7, /* permits in each further entry of a key */
};

domlock *member;

static const char *chosen;
static struct domlock_target *prepared;
static domlock_permit permit;

noreturn void fail_with_code(int code)
{
	errx(EXIT_FAILURE, "%s", domlock_explain(code));
}

const char *table_path(void)
{
	static char path[PATH_MAX];

	if (snprintf(path, sizeof(path), "%s/table", settings.directory) >= PATH_MAX)
		errx(EXIT_FAILURE, "the directory's name is too long");
	return path;
}

/* A default, and then one rule for each of the first sites. */
static char *write_rules(size_t *length)
{
	int limit = settings.exclusive ? 1 : 2;
	char *text;
	FILE *stream = open_memstream(&text, length);

	require(stream, "open_memstream");
	fprintf(stream, "* limit=%d\n", limit);
	for (size_t i = 1; i < settings.rules; i++)
		fprintf(stream, "site-%zu.com limit=%d\n", i, limit);
	require(fclose(stream) == 0, "write the rules");
	return text;
}

void table_remove(void)
{
	domlock_close(member);
	member = NULL;
	int code = domlock_remove(table_path(), 0);

	must(code == -ENOENT ? 0 : code);
}

static void create(struct domlock_options options)
{
	domlock *creator;

	table_remove();
	options.size = sizeof(options);
	options.flags = DOMLOCK_EXCLUSIVE;
	int code = domlock_open(table_path(), &options, &creator);

	if (code == -ENOSPC)
		errx(EX_UNAVAILABLE, "%s", domlock_explain(code));
	must(code);
	for (size_t i = 0; i < settings.added_rule_count; i++)
		must(domlock_rules_set(creator, settings.added_rules[i]));
	domlock_close(creator);
}

void table_create(void)
{
	struct domlock_options options = {
		.max_keys = (uint32_t)settings.room,
		.max_leases = (uint32_t)(DEFAULT_LEASES + settings.stragglers +
	                                 (settings.held ? settings.names.count : 0)),
	};
	char *rules = NULL;

	if (settings.exclusive || settings.rules)
		options.rules = rules = write_rules(&options.rules_length);
	create(options);
	free(rules);
}

static void create_for_waiting(size_t leases, size_t further_keys)
{
	/* Two members may wait for a name. What its own entry cannot hold takes further ones. */
	size_t places = 2 * settings.names.count;
	size_t entries = settings.names.count * (2 + settings.limit / BLOCK_SIZE);
	char rules[RULE_SIZE];

	snprintf(rules, sizeof(rules), "* limit=%zu interval=%.9fs\n", settings.limit,
	         (double)settings.interval_ns / SECOND);
	create((struct domlock_options){
		.rules = rules,
		.rules_length = strlen(rules),
		.max_keys = (uint32_t)(DEFAULT_KEYS + entries + further_keys),
		.max_members = (uint32_t)(DEFAULT_MEMBERS + settings.processes),
		.max_leases = (uint32_t)leases,
		.max_places = (uint32_t)(DEFAULT_PLACES + places),
	});
}

void table_create_roomy(void)
{
	create_for_waiting(DEFAULT_LEASES + settings.names.count * settings.limit, 0);
}

void table_create_short_of_leases(void)
{
	create_for_waiting(settings.leases, settings.leases);
}

void table_hold_names(size_t permits)
{
	for (size_t i = 0; i < settings.names.count; i++)
		for (size_t j = 0; j < permits; j++)
			must(domlock_acquire(member, settings.names.list[i], 0, &permit));
}

void table_set_limit(size_t limit)
{
	char rule[RULE_SIZE];

	snprintf(rule, sizeof(rule), "* limit=%zu", limit);
	must(domlock_rules_set(member, rule));
}

/* Leaves the first name idle at a limit of 2. */
static void hold_once(void)
{
	const char *name = settings.names.list[0];
	domlock_permit permits[DOMLOCK_LIMIT_MAX];
	const size_t count = settings.once_held;

	table_set_limit(count); /* fails if that is more than the array holds */
	for (size_t i = 0; i < count; i++)
		must(domlock_acquire(member, name, 0, &permits[i]));
	for (size_t i = 0; i < count; i++)
		must(domlock_release(member, permits[i]));
	table_set_limit(2);
}

static void hold_stragglers(void)
{
	char text[RULE_SIZE];

	for (size_t i = 0; i < settings.stragglers; i++) {
		size_t group = i / GROUP_SIZE;

		if (i % GROUP_SIZE == 0) {
			snprintf(text, sizeof(text), "*.farm%zu group=%zu limit=%d", group, group,
			         GROUP_SIZE);
			must(domlock_rules_set(member, text));
		}
		snprintf(text, sizeof(text), "site%zu.farm%zu", i, group);
		must(domlock_acquire(member, text, 0, &permit));
	}
	must(domlock_rules_set(member, "raw:unrelated limit=2"));
}

void table_join(void)
{
	struct domlock_options options = {.size = sizeof(options), .flags = DOMLOCK_EXISTING};

	domlock_close(member); /* the parent's */
	must(domlock_open(table_path(), &options, &member));
	if (settings.held)
		table_hold_names(1);
	if (settings.once_held)
		hold_once();
	if (settings.stragglers)
		hold_stragglers();
}

struct domlock_stats table_stats(void)
{
	struct domlock_stats stats = {.size = sizeof(stats)};

	must(domlock_get_stats(member, &stats));
	return stats;
}

struct domlock_target site_target(const char *name)
{
	return (struct domlock_target){name, strlen(name), DOMLOCK_SITE};
}

static inline void choose(const char *name)
{
	chosen = name;
}

static inline void acquire(void)
{
	must(domlock_acquire(member, chosen, DOMLOCK_FOREVER, &permit));
}

static inline void release(void)
{
	must(domlock_release(member, permit));
}

static void prepare(const char *name)
{
	struct domlock_target target = site_target(name);

	domlock_free(prepared);
	must(domlock_prepare(member, &target, &prepared));
}

static inline void acquire_prepared(void)
{
	must(domlock_acquire_target(member, prepared, DOMLOCK_FOREVER, &permit));
}

PEER(domlock, table_create, table_join, choose, acquire, release);
PEER(prepared, table_create, table_join, prepare, acquire_prepared, release);
