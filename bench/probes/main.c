/* SPDX-License-Identifier: MIT */
/*
 * One contestant in one scenario. It sets up and prints "{}". Then, for each line on standard
 * input, it measures one round and prints the figures as a JSON object. So the driver can keep
 * several ready and give them turns. By hand, under a profiler:
 *
 *	seq 5 | perf record bench/probe pairs domlock --directory /dev/shm/x --keys 100000
 *
 * A round whose "cut" is 1 gave up: its figures are only lower bounds, and some may be missing.
 * Exits with 69 if this machine cannot run the scenario, and 1 if any call fails.
 */
#include "isolate.h"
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
#include <unistd.h>

enum {
	HUNG_SECONDS = 120,
	COUNT_MAX = 100000000,
	FIGURES_MAX = 8,
	BATCH_NS = 100 * MICROSECOND, /* long enough to hide the reading of the clock */
};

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
	NULL,
};

static const struct peer *const peers[] = {
	&peer_domlock, &peer_prepared, &peer_floor, &peer_posix, &peer_mutex,
	&peer_sysv,    &peer_flock,    &peer_redis, NULL,
};

struct figure {
	const char *_Atomic name; /* written last, since the writer may be killed */
	_Atomic double value;
};

static struct figure *figures; /* FIGURES_MAX of them, shared with every child */

void report(const char *name, double value)
{
	for (size_t i = 0; i < FIGURES_MAX; i++) {
		if (!figures[i].name || strcmp(figures[i].name, name) == 0) {
			figures[i].value = value;
			figures[i].name = name;
			return;
		}
	}
	errx(EXIT_FAILURE, "a round has too many figures");
}

static void flush_figures(void)
{
	fputs("{", stdout);
	for (size_t i = 0; i < FIGURES_MAX && figures[i].name; i++) {
		printf("%s\"%s\": %.9g", i ? ", " : "", figures[i].name, figures[i].value);
		figures[i].name = NULL;
	}
	puts("}");
	require(fflush(stdout) == 0, "write");
}

double time_batches(void (*batch)(size_t count))
{
	int64_t start = now_ns(), last = start;
	size_t count = 1, done = 0;

	while (last - start < settings.round_ns) {
		int64_t before = last;

		batch(count);
		done += count;
		last = now_ns();
		if (last - before < BATCH_NS)
			count *= 2;
	}
	return (double)(last - start) / (double)done;
}

static int compare(const void *left, const void *right)
{
	int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;

	return (a > b) - (a < b);
}

int64_t quantile(int64_t *values, size_t count, double share)
{
	size_t rank = (size_t)(share * (double)count);

	if (count == 0)
		errx(EXIT_FAILURE, "the round was too short to measure anything");
	qsort(values, count, sizeof(*values), compare);
	return values[(double)rank < share * (double)count ? rank : rank - 1];
}

static noreturn void usage(void)
{
	fputs("usage: probe SCENARIO PEER --directory PATH [--seconds S] [--keys N | --urls FILE]\n"
	      "             [--room N] [--rules N] [--held] [--processes N] [--ballast MIB]\n"
	      "             [--stragglers N] [--once-held N] [--requests N] [--unequal]\n"
	      "             [--limit N] [--leases N] [--interval S] [--busy] [--patience S]\n"
	      "             [--redis SOCKET] [-- COMMAND...]\nscenarios:",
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
	default:
		usage();
	}
}

static const struct scenario *read_command_line(int argc, char **argv)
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

/* The alarm ends a step that hangs, and with it every child. */
static void answer(void (*step)(void), bool isolated)
{
	alarm(HUNG_SECONDS + (unsigned)((settings.round_ns + settings.patience_ns) / SECOND));
	if (isolated)
		isolate(step);
	else if (step)
		step();
	flush_figures();
	alarm(0);
}

int main(int argc, char **argv)
{
	const struct scenario *scenario = read_command_line(argc, argv);

	figures = shared_memory(FIGURES_MAX * sizeof(*figures));
	answer(scenario->set_up, false);
	for (int byte; (byte = getchar()) != EOF;)
		if (byte == '\n')
			answer(scenario->round, scenario->isolated);
	return 0;
}
