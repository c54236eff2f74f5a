/* SPDX-License-Identifier: MIT */
#include "proof/chaos/room.h"

#include "table/pool.h"

#include "core/fixture.h"

#include <fcntl.h>
#include <unistd.h>

enum { OTHERS_MAX = 64 };

static int join(domlock *dl, int number, void *others)
{
	(void)dl;
	ck_assert_int_lt(number, OTHERS_MAX);
	return domlock_open(NULL, NULL, (domlock **)others + number);
}

static int hold_a_key(domlock *dl, int number, void *permit)
{
	return domlock_acquire_target(dl, RAW(numbered("key/%d", number)), 0, permit);
}

static int hold_a_lease(domlock *dl, int number, void *permit)
{
	(void)number;
	return domlock_acquire_target(dl, RAW("wide"), 0, permit);
}

static int stand_in_line(domlock *dl, int number, void *ticket)
{
	const char *name = numbered("shut/%d", number);
	int error = domlock_submit(dl, REQUEST(RAW(name), .timeout_ns = DOMLOCK_FOREVER), ticket);

	/* With no place left, release 1.0 refuses the request, and later ones wait without one. */
	return error || stats_of(dl).places.used > (uint32_t)number ? error : -ENOSPC;
}

static int keep_a_value(domlock *dl, int number, void *version)
{
	const struct domlock_write how = {.size = sizeof(how), .flags = DOMLOCK_EPHEMERAL};

	return domlock_value_set(dl, numbered("%d", number), "", 0, &how, version);
}

/* Closing gives back all but other members. */
static int fill(int (*take_one)(domlock *, int, void *), void *out)
{
	static const char rules[] = "raw:wide limit=1024\nraw:shut/* limit=0";
	domlock *dl = OPEN();
	int count = 0, error;

	assert_ok(domlock_sweep(dl, NULL));
	assert_ok(domlock_rules_load(dl, rules, strlen(rules), NULL));
	while (!(error = take_one(dl, count, out)))
		count++;
	assert_code(error, -ENOSPC);
	finish(dl);
	return count;
}

struct room room_measure(void)
{
	domlock *others[OTHERS_MAX];
	struct room room;
	uint64_t ignored;

	room.keys = fill(hold_a_key, &ignored);
	room.leases = fill(hold_a_lease, &ignored);
	room.places = fill(stand_in_line, &ignored);
	room.values = fill(keep_a_value, &ignored);
	room.members = 1 + fill(join, others);
	for (int i = 0; i < room.members - 1; i++)
		domlock_close(others[i]);
	return room;
}

int room_records_in_use(void)
{
	static const enum shm_section pools[] = {SECTION_LEASES, SECTION_PLACES, SECTION_CELLS};
	struct shm_constants constants;
	int fd = open(test_table(), O_RDONLY | O_CLOEXEC), used = 0;

	ck_assert_int_eq(pread(fd, &constants, sizeof(constants), 0), sizeof(constants));
	for (size_t i = 0; i < sizeof(pools) / sizeof(*pools); i++) {
		const struct shm_extent *pool = &constants.sections[pools[i]];

		for (uint64_t index = 0, state; index < pool->count; index++) {
			off_t offset = (off_t)(pool->offset + index * pool->stride);

			ck_assert_int_eq(pread(fd, &state, sizeof(state), offset), sizeof(state));
			used += record_phase(state) != RECORD_FREE;
		}
	}
	close(fd);
	return used;
}
