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

#include <dlfcn.h>
#include <domlock.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	HUNG_SECONDS = 120,
	FIGURES_MAX = 8,
	BATCH_NS = 100 * MICROSECOND, /* long enough to hide the reading of the clock */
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

/* The loader passes over a bad $LD_PRELOAD, and today's library would then be its own peer. */
static void require_library(const char *path)
{
	Dl_info found;

	if (!dladdr(domlock_version(), &found) || strcmp(found.dli_fname, path) != 0)
		errx(EXIT_FAILURE, "%s is not the library in use; it must be in $LD_PRELOAD", path);
	unsetenv("LD_PRELOAD"); /* or each command that is timed would load it too */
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
	const struct scenario *scenario = settings_read(argc, argv);

	if (settings.library)
		require_library(settings.library);
	if (settings.pinned)
		pin_to_cpu(0);
	figures = shared_memory(FIGURES_MAX * sizeof(*figures));
	answer(scenario->set_up, false);
	for (int byte; (byte = getchar()) != EOF;)
		if (byte == '\n')
			answer(scenario->round, scenario->isolated);
	return 0;
}
