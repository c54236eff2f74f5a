/* SPDX-License-Identifier: MIT */
/* What an acquire and a release cost: in one process, and in several at once. */
#include "probe.h"
#include "process.h"

#include <err.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sysexits.h>

enum { CROWD_BATCH = 16 };

void peer_enter(size_t index)
{
	if (settings.peer->join)
		settings.peer->join();
	settings.peer->choose(settings.names.list[index % settings.names.count]);
}

/* ---- pairs: one process, on one key or by name over many ---- */

static void pairs_set_up(void)
{
	settings.peer->create();
	peer_enter(0);
	/* Redis keeps nothing for an idle name, so a pass would warm nothing. */
	if (settings.peer != &peer_redis)
		settings.peer->pairs_by_name(settings.names.count);
}

static void pairs_round(void)
{
	const struct peer *peer = settings.peer;

	report("ns", time_batches(settings.names.count > 1 ? peer->pairs_by_name : peer->pairs));
}

const struct scenario scenario_pairs = {
	.name = "pairs", .any_peer = true, .set_up = pairs_set_up, .round = pairs_round};

/* ---- crowd: the processes share out the names, and each name has one permit ---- */

enum phase { WAITING, RUNNING, OVER };

static _Atomic enum phase *phase;

static void move_apart(size_t index)
{
	char *directory;

	require(asprintf(&directory, "%s/%zu", settings.directory, index) > 0, "asprintf");
	require(mkdir(directory, 0700) == 0 || errno == EEXIST, directory);
	settings.directory = directory;
	settings.peer->create();
}

static void crowd_member(size_t index)
{
	int64_t pairs = 0;

	if (settings.apart)
		move_apart(index);
	if (settings.processes <= cpu_count())
		pin_to_cpu(index);
	peer_enter(index);
	settings.peer->pairs(1);
	child_tell(0);
	while (*phase == WAITING)
		sleep_ns((int64_t)MICROSECOND * 100);
	for (; *phase == RUNNING; pairs += CROWD_BATCH)
		settings.peer->pairs(CROWD_BATCH);
	child_tell(now_ns());
	child_tell(pairs);
}

static void crowd_set_up(void)
{
	if (settings.names.count > cpu_count())
		errx(EX_UNAVAILABLE, "needs %zu CPUs", settings.names.count);
	phase = shared_memory(sizeof(*phase));
	settings.peer->create();
}

static void crowd_round(void)
{
	const size_t count = settings.processes;
	struct child children[CHILDREN_MAX];
	int64_t total = 0, least = INT64_MAX, end = 0;

	*phase = WAITING;
	for (size_t i = 0; i < count; i++) {
		children[i] = child_start(crowd_member, i);
		child_hear(children[i]);
	}
	int64_t start = now_ns();

	*phase = RUNNING;
	sleep_ns(settings.round_ns);
	*phase = OVER;
	for (size_t i = 0; i < count; i++) {
		int64_t ended = child_hear(children[i]);
		int64_t pairs = child_hear(children[i]);

		child_finish(children[i]);
		end = ended > end ? ended : end;
		least = pairs < least ? pairs : least;
		total += pairs;
	}
	if (total == 0)
		errx(EXIT_FAILURE, "the round was too short to measure anything");
	report("per_second", (double)total * SECOND / (double)(end - start));
	report("least_share", (double)least * (double)count / (double)total);
}

const struct scenario scenario_crowd = {.name = "crowd",
                                        .any_peer = true,
                                        .exclusive = true,
                                        .set_up = crowd_set_up,
                                        .round = crowd_round};
