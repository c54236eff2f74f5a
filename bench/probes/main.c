/* SPDX-License-Identifier: MIT */
/*
 * One contestant in one scenario. It sets up and prints "{}". Then, for each line on standard
 * input, it measures one round and prints the figures as a JSON object. So the driver can keep
 * several ready and give them turns. By hand, under a profiler:
 *
 *	seq 5 | perf record bench/probe pairs domlock --directory /dev/shm/x --keys 100000
 *
 * Exits with 69 if this machine cannot run the scenario, and 1 if any call fails.
 */
#include "probe.h"
#include "process.h"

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
	BATCH_NS = 100 * MICROSECOND, /* long enough to hide the reading of the clock */
};

struct settings settings = {.round_ns = SECOND / 2, .processes = 1};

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
	NULL,
};

static const struct peer *const peers[] = {
	&peer_domlock, &peer_prepared, &peer_floor, &peer_posix, &peer_mutex,
	&peer_sysv,    &peer_flock,    &peer_redis, NULL,
};

static const char *separator;

void report(const char *name, double value)
{
	printf("%s\"%s\": %.9g", separator, name, value);
	separator = ", ";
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
	      "             [--stragglers N] [--redis SOCKET] [-- COMMAND...]\nscenarios:",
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
		if (domlock_parse_duration(optarg, &settings.round_ns) < 0)
			usage();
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
		{0},
	};
	const struct scenario *scenario = NULL;

	for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;)
		read_option(option);
	if (argc - optind < 2 || !settings.directory || settings.round_ns < 1 ||
	    settings.processes > CHILDREN_MAX)
		usage();
	for (size_t i = 0; scenarios[i]; i++)
		if (strcmp(scenarios[i]->name, argv[optind]) == 0)
			scenario = scenarios[i];
	for (size_t i = 0; peers[i]; i++)
		if (strcmp(peers[i]->name, argv[optind + 1]) == 0)
			settings.peer = peers[i];
	if (!scenario || !settings.peer || (!scenario->any_peer && settings.peer != &peer_domlock))
		usage();
	if (!settings.names.count)
		settings.names = names_of_sites(0, 1);
	settings.command = argv + optind + 2;
	settings.exclusive = scenario->exclusive;
	return scenario;
}

/* The alarm ends a step that hangs, and with it every child. */
static void answer(void (*step)(void))
{
	alarm(HUNG_SECONDS + (unsigned)(settings.round_ns / SECOND));
	separator = "";
	fputs("{", stdout);
	if (step)
		step();
	puts("}");
	require(fflush(stdout) == 0, "write");
	alarm(0);
}

int main(int argc, char **argv)
{
	const struct scenario *scenario = read_command_line(argc, argv);

	answer(scenario->set_up);
	for (int byte; (byte = getchar()) != EOF;)
		if (byte == '\n')
			answer(scenario->round);
	return 0;
}
