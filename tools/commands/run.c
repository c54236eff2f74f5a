/* SPDX-License-Identifier: MIT */
#include "commands/commands.h"

#include "common/demand.h"
#include "common/flags.h"
#include "common/text.h"
#include "run/run.h"
#include "zookeeper/source.h"

#include <string.h>

static bool wants_try;
static struct demand demand;
static struct zookeeper_settings zookeeper;
static struct run_settings settings = {
	.demand = &demand,
	.timeout_ns = DOMLOCK_FOREVER,
	.grace_ns = 5 * NS_PER_SECOND,
	.refused_status = EXIT_TRY_AGAIN,
};

static void read_status(const char *text, void *out)
{
	*(int *)out = (int)number_from(text, 0, UINT8_MAX);
}

static void read_priority(const char *text, void *out)
{
	static const char *const names[] = {
		[DOMLOCK_PRIORITY_LOW] = "low",
		[DOMLOCK_PRIORITY_NORMAL] = "normal",
		[DOMLOCK_PRIORITY_HIGH] = "high",
	};

	for (size_t priority = DOMLOCK_PRIORITY_LOW; priority < COUNT_OF(names); priority++) {
		if (strcmp(text, names[priority]) == 0) {
			*(enum domlock_priority *)out = (enum domlock_priority)priority;
			return;
		}
	}
	fail_usage("'%.100s' is not a priority: low, normal or high", text);
}

/* To the library, 0 would mean for ever. */
static void read_ttl(const char *text, void *out)
{
	read_duration(text, out);
	if (*(int64_t *)out == 0)
		fail_usage("--ttl must be more than 0");
}

static void read_cost(const char *text, void *out)
{
	*(uint64_t *)out = number_from(text, 1, DOMLOCK_COST_MAX);
}

/* To the library, 0 would mean the default. */
static void read_session_timeout(const char *text, void *out)
{
	read_duration(text, out);
	if (*(int64_t *)out == 0)
		fail_usage("--zookeeper-session-timeout must be more than 0");
}

static void exclude_zookeeper(bool is_given, const char *option)
{
	if (is_given && zookeeper.hosts)
		fail_usage("%s and --zookeeper exclude each other, as ZooKeeper shares only the "
		           "limit of one key; leave one out",
		           option);
}

static const struct permit_source *chosen_source(void)
{
	exclude_zookeeper(settings.ttl_ns, "--ttl");
	exclude_zookeeper(settings.waits_for_room, "--wait-for-room");
	exclude_zookeeper(settings.cost, "--cost");
	exclude_zookeeper(demand.further_count, "--and");
	exclude_zookeeper(demand.addresses[0], "--address");
	if (zookeeper.hosts)
		return zookeeper_permits(&zookeeper);
	if (zookeeper.root || zookeeper.scope || zookeeper.session_timeout_ns)
		fail_usage("the other --zookeeper options need --zookeeper HOSTS");
	return &table_permits;
}

static int run(char **operands)
{
	if (wants_try && settings.timeout_ns != DOMLOCK_FOREVER)
		fail_usage("-n and -w exclude each other");
	if (wants_try && settings.waits_for_room)
		fail_usage("-n and --wait-for-room exclude each other");
	if (wants_try)
		settings.timeout_ns = 0;
	if (settings.label && strlen(settings.label) > DOMLOCK_LABEL_MAX)
		fail_usage("a label has at most %d bytes", DOMLOCK_LABEL_MAX);
	return run_with_permit(chosen_source(), &settings, operands[0], operands + 1);
}

static const struct flag flags[] = {
	{"nonblock", 'n', NULL, read_switch, &wants_try, "give up unless a permit is free now"},
	{"wait", 'w', "DURATION", read_duration, &settings.timeout_ns, "give up after this long"},
	{"wait-for-room", 0, NULL, read_switch, &settings.waits_for_room,
         "wait if the table has no room for a key or lease"},
	{"priority", 0, "PRIORITY", read_priority, &settings.priority,
         "low, normal (default) or high"},
	{"refused-status", 'E', "CODE", read_status, &settings.refused_status,
         "exit with CODE on giving up (default: 75)"},
	{"quiet", 'q', NULL, read_switch, &settings.is_quiet, "do not say why it gave up"},
	DEMAND_FLAGS(demand),
	{"cost", 0, "N", read_cost, &settings.cost, "count N against each quota (default: 1)"},
	RAW_FLAG,
	{"ttl", 0, "DURATION", read_ttl, &settings.ttl_ns,
         "lose the permit, and end COMMAND, after this long"},
	{"kill-after", 'k', "DURATION", read_duration, &settings.grace_ns,
         "time from SIGTERM to SIGKILL (default: 5s)"},
	{"label", 'l', "LABEL", read_text, &settings.label,
         "the name that status shows (default: COMMAND's)"},
	{"zookeeper", 0, "HOSTS", read_text, &zookeeper.hosts,
         "share the limit through HOST:PORT,HOST:PORT..."},
	{"zookeeper-root", 0, "PATH", read_text, &zookeeper.root,
         "where the semaphores are (default: /semaphores)"},
	{"zookeeper-scope", 0, "SCOPE", read_text, &zookeeper.scope,
         "use ROOT/KEY:SCOPE instead of ROOT/KEY"},
	{"zookeeper-session-timeout", 0, "DURATION", read_session_timeout,
         &zookeeper.session_timeout_ns, "a lost host's lease lasts this long (default: 15s)"},
	{0},
};

const struct command run_command = {
	.name = "run",
	.operands = "TARGET -- COMMAND...",
	.summary = "Run a command while holding a permit",
	.details =
		"Creates the table if it is missing. COMMAND gets DOMLOCK_KEY, DOMLOCK_TOKEN and\n"
		"DOMLOCK_RUN, and is ended if the permit is lost. The exit status is COMMAND's.",
	.flags = flags,
	.least = 1,
	.most = 1,
	.takes_program = true,
	.run = run,
};
