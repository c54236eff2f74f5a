/* SPDX-License-Identifier: MIT */
/* The command line: a scenario, a peer and their settings. */
#include "probe.h"
#include "process.h"
#include "table.h"

#include <domlock.h>
#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <stdnoreturn.h>
#include <string.h>
#include <sysexits.h>

enum { COUNT_MAX = 100000000 };

struct settings settings = {
	.round_ns = SECOND / 2,
	.patience_ns = 10 * SECOND,
	.processes = 1,
	.requests = 1,
	.limit = 1,
	.leases = DEFAULT_LEASES,
};

static const struct scenario *const scenarios[] = {
	&scenario_pairs,
	&scenario_crowd,
	&scenario_kill,
	&scenario_hog,
	&scenario_open,
	&scenario_churn,
	&scenario_shard,
	&scenario_command,
	&scenario_status,
	&scenario_waiters,
	&scenario_idle,
	&scenario_crawl,
	&scenario_timers,
	&scenario_releases,
	&scenario_submit,
	&scenario_backlog,
	&scenario_line,
	&scenario_baton,
	&scenario_full,
	&scenario_stall,
	&scenario_stall_rules,
	&scenario_paced,
	&scenario_behind,
	&scenario_shares,
	&scenario_bundle,
	&scenario_quota,
	&scenario_total,
	&scenario_report,
	&scenario_learn,
	&scenario_fetch,
	NULL,
};

static const struct peer *const peers[] = {
	&peer_domlock, &peer_prepared, &peer_floor, &peer_posix, &peer_mutex,
	&peer_sysv,    &peer_flock,    &peer_redis, NULL,
};

static noreturn void usage(void)
{
	fputs("usage: probe SCENARIO PEER --directory PATH [--seconds S] [--keys N | --urls FILE]\n"
	      "             [--room N] [--rules N] [--held] [--processes N] [--ballast MIB]\n"
	      "             [--stragglers N] [--once-held N] [--requests N] [--unequal]\n"
	      "             [--limit N] [--leases N] [--interval S] [--busy] [--patience S]\n"
	      "             [--rule RULE]... [--address IP] [--others N] [--quota N --window S]\n"
	      "             [--lesson interval|quota|delay] [--port N] [--apart]\n"
	      "             [--library FILE] [--pinned] [--redis SOCKET] [-- COMMAND...]\n"
	      "scenarios:",
	      stderr);
	for (size_t i = 0; scenarios[i]; i++)
		fprintf(stderr, " %s", scenarios[i]->name);
	fputs("\npeers:", stderr);
	for (size_t i = 0; peers[i]; i++)
		fprintf(stderr, " %s", peers[i]->name);
	fputs("\n", stderr);
	exit(EX_USAGE);
}

static size_t count_from(const char *text)
{
	char *rest;
	long count = strtol(text, &rest, 10);

	if (*rest || count < 1 || count > COUNT_MAX)
		usage();
	return (size_t)count;
}

static int64_t duration_from(const char *text)
{
	int64_t span_ns;

	if (domlock_parse_duration(text, &span_ns) < 0 || span_ns < 1)
		usage();
	return span_ns;
}

static enum lesson lesson_from(const char *text)
{
	for (enum lesson lesson = 0; lesson < LESSON_COUNT; lesson++)
		if (strcmp(lesson_names[lesson], text) == 0)
			return lesson;
	usage();
}

void settings_add_rule(const char *rule)
{
	if (settings.added_rule_count == ADDED_RULES_MAX)
		errx(EX_USAGE, "at most %d rules can be added", ADDED_RULES_MAX);
	settings.added_rules[settings.added_rule_count++] = rule;
}

static void read_option(int option)
{
	switch (option) {
	case 'd':
		settings.directory = optarg;
		break;
	case 'k':
		settings.names = names_of_sites(0, count_from(optarg));
		break;
	case 'u':
		settings.names = names_from_file(optarg);
		break;
	case 'm':
		settings.room = count_from(optarg);
		break;
	case 'r':
		settings.rules = count_from(optarg);
		break;
	case 'g':
		settings.stragglers = count_from(optarg);
		break;
	case 'h':
		settings.held = true;
		break;
	case 'p':
		settings.processes = count_from(optarg);
		break;
	case 'b':
		settings.ballast_mib = count_from(optarg);
		break;
	case 'R':
		settings.redis_socket = optarg;
		break;
	case 's':
		settings.round_ns = duration_from(optarg);
		break;
	case 'P':
		settings.patience_ns = duration_from(optarg);
		break;
	case 'i':
		settings.interval_ns = duration_from(optarg);
		break;
	case 'q':
		settings.requests = count_from(optarg);
		break;
	case 'l':
		settings.limit = count_from(optarg);
		break;
	case 'L':
		settings.leases = count_from(optarg);
		break;
	case 'o':
		settings.once_held = count_from(optarg);
		break;
	case 'U':
		settings.unequal = true;
		break;
	case 'B':
		settings.busy = true;
		break;
	case 'T':
		settings.apart = true;
		break;
	case 'c':
		settings.pinned = true;
		break;
	case 'A':
		settings_add_rule(optarg);
		break;
	case 'a':
		settings.address = optarg;
		break;
	case 'O':
		settings.others = count_from(optarg);
		break;
	case 'Q':
		settings.quota = count_from(optarg);
		break;
	case 'w':
		settings.window_ns = duration_from(optarg);
		break;
	case 'e':
		settings.lesson = lesson_from(optarg);
		break;
	case 't':
		settings.port = count_from(optarg);
		break;
	case 'y':
		settings.library = optarg;
		break;
	default:
		usage();
	}
}

const struct scenario *settings_read(int argc, char **argv)
{
	static const struct option options[] = {
		{"directory", required_argument, NULL, 'd'},
		{"seconds", required_argument, NULL, 's'},
		{"keys", required_argument, NULL, 'k'},
		{"urls", required_argument, NULL, 'u'},
		{"room", required_argument, NULL, 'm'},
		{"rules", required_argument, NULL, 'r'},
		{"stragglers", required_argument, NULL, 'g'},
		{"held", no_argument, NULL, 'h'},
		{"processes", required_argument, NULL, 'p'},
		{"ballast", required_argument, NULL, 'b'},
		{"redis", required_argument, NULL, 'R'},
		{"patience", required_argument, NULL, 'P'},
		{"interval", required_argument, NULL, 'i'},
		{"requests", required_argument, NULL, 'q'},
		{"limit", required_argument, NULL, 'l'},
		{"leases", required_argument, NULL, 'L'},
		{"once-held", required_argument, NULL, 'o'},
		{"unequal", no_argument, NULL, 'U'},
		{"busy", no_argument, NULL, 'B'},
		{"apart", no_argument, NULL, 'T'},
		{"pinned", no_argument, NULL, 'c'},
		{"rule", required_argument, NULL, 'A'},
		{"address", required_argument, NULL, 'a'},
		{"others", required_argument, NULL, 'O'},
		{"quota", required_argument, NULL, 'Q'},
		{"window", required_argument, NULL, 'w'},
		{"lesson", required_argument, NULL, 'e'},
		{"port", required_argument, NULL, 't'},
		{"library", required_argument, NULL, 'y'},
		{0},
	};
	const struct scenario *scenario = NULL;

	for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;)
		read_option(option);
	if (argc - optind < 2 || !settings.directory)
		usage();
	for (size_t i = 0; scenarios[i]; i++)
		if (strcmp(scenarios[i]->name, argv[optind]) == 0)
			scenario = scenarios[i];
	for (size_t i = 0; peers[i]; i++)
		if (strcmp(peers[i]->name, argv[optind + 1]) == 0)
			settings.peer = peers[i];
	if (!scenario || !settings.peer || (!scenario->any_peer && settings.peer != &peer_domlock))
		usage();
	if (!scenario->isolated && settings.processes > CHILDREN_MAX)
		usage();
	if (!settings.names.count)
		settings.names = names_of_sites(0, 1);
	settings.command = argv + optind + 2;
	settings.exclusive = scenario->exclusive;
	return scenario;
}
