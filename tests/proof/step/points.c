/* SPDX-License-Identifier: MIT */
#include "proof/step/points.h"

#include "proof/step/expect.h"
#include "proof/step/view.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>

enum { ADDRESSES_MAX = 1 << 16, POINTS_MAX = 1 << 16 };

struct visits {
	uintptr_t address;
	unsigned count;
};

static unsigned count_visit(struct visits *table, uintptr_t address)
{
	size_t at = address % ADDRESSES_MAX;

	for (size_t tried = 0; table[at].count && table[at].address != address; tried++) {
		EXPECT(tried < ADDRESSES_MAX, "the operation has too many instructions");
		at = (at + 1) % ADDRESSES_MAX;
	}
	table[at].address = address;
	return ++table[at].count;
}

static Dl_info locate(uintptr_t address)
{
	Dl_info found = {.dli_fname = ""};

	dladdr((void *)address, &found); /* NOLINT(performance-no-int-to-ptr) */
	return found;
}

/* Only these are sure to come again: the path through malloc() differs from run to run. */
static bool is_in_library(uintptr_t address)
{
	return strstr(locate(address).dli_fname, "/libdomlock.so") != NULL;
}

static bool touches_file(long syscall)
{
	static const long numbers[] = {
		SYS_openat,    SYS_close,  SYS_fcntl,  SYS_flock,
		SYS_fallocate, SYS_fchmod, SYS_linkat, SYS_unlinkat,
#ifdef SYS_unlink
		SYS_unlink,
#endif
	};

	for (size_t i = 0; i < sizeof(numbers) / sizeof(*numbers); i++)
		if (syscall == numbers[i])
			return true;
	return false;
}

static void add(struct points *points, struct point point, bool is_after)
{
	const struct point *last = points->count ? &points->list[points->count - 1] : NULL;

	point.is_after = is_after;
	/* After one instruction is before the next. */
	if (last && last->step + last->is_after == point.step + point.is_after)
		return;
	EXPECT(points->count < POINTS_MAX, "the operation has too many points");
	points->list[points->count++] = point;
}

/*
 * With the table's pages unmapped, an instruction that touches one has a page
 * fault. So do a few others, which only adds points.
 */
static bool has_touched_table(const struct tracee *tracee, uint64_t *faults)
{
	uint64_t before = *faults;

	*faults = tracee_page_faults(tracee);
	if (*faults != before)
		view_unmap_everywhere();
	return *faults != before;
}

struct points points_record(struct tracee *tracee, enum stride stride)
{
	struct points points = {.list = calloc(POINTS_MAX, sizeof(*points.list))};
	struct visits *visits = calloc(ADDRESSES_MAX, sizeof(*visits));
	uint64_t faults = tracee_page_faults(tracee);
	struct point point = {0};
	struct step step;

	EXPECT(points.list && visits, "out of memory");
	view_follow();
	view_has_changed();
	if (stride == BY_ACCESS)
		view_unmap_everywhere();
	while (stride == BY_SYSCALL ? tracee_step_to_syscall(tracee, &step)
	                            : tracee_step(tracee, &step)) {
		if (stride != BY_SYSCALL && step.address == point.address)
			point.round++;
		else
			point = (struct point){.address = step.address,
			                       .visit = count_visit(visits, step.address)};
		point.step = ++points.steps;

		bool is_syscall = step.syscall != NO_SYSCALL;
		bool has_moved = is_syscall && view_follow();
		bool has_written =
			(is_syscall ? view_has_changed() : view_was_written()) || has_moved;

		points.writes += has_written;
		if (touches_file(step.syscall) || (has_written && stride != BY_SYSCALL)) {
			add(&points, point, false);
			add(&points, point, true);
			points.list[points.count - 1].has_written = has_written;
		}
		if (stride != BY_ACCESS)
			continue;
		if (is_syscall) /* other threads may have mapped some pages */
			view_unmap_everywhere();

		bool has_touched = has_touched_table(tracee, &faults);

		EXPECT(has_touched || is_syscall || !has_written, "a write had no page fault");
		if (!has_written && ((has_touched && is_in_library(step.address)) ||
		                     step.address == (uintptr_t)clock_gettime))
			add(&points, point, false);
	}
	if (stride != BY_SYSCALL)
		view_expect_no_change();
	free(visits);
	return points;
}

struct point point_find(struct tracee *tracee, bool (*condition)(void))
{
	struct visits *visits = calloc(ADDRESSES_MAX, sizeof(*visits));
	struct point point = {.is_after = true};
	struct step step;

	EXPECT(visits, "out of memory");
	view_has_changed();
	do {
		EXPECT(tracee_step(tracee, &step),
		       "the operation ended with the condition still false");
		point.address = step.address;
		point.visit = count_visit(visits, step.address);
	} while (!view_was_written() || !condition());
	free(visits);
	return point;
}

void point_reach(struct tracee *tracee, const struct point *point)
{
	struct step step;

	EXPECT(tracee_run_to(tracee, point->address, point->visit),
	       "the operation took another path than when it was recorded");
	for (unsigned i = 0; i < point->round + point->is_after; i++)
		tracee_step(tracee, &step);
}

static size_t offset_in_file(uintptr_t address)
{
	return address - (uintptr_t)locate(address).dli_fbase;
}

void points_list_writes(const struct points *points, const char *path)
{
	FILE *out = fopen(path, "a");

	EXPECT(out, "cannot open %s", path);
	for (const struct point *point = points->list; point < points->list + points->count;
	     point++)
		if (point->has_written && is_in_library(point->address))
			fprintf(out, "%#zx\n", offset_in_file(point->address));
	EXPECT(fclose(out) == 0, "cannot write %s", path);
}

void point_describe(const struct point *point, char *out, size_t size)
{
	snprintf(out, size, "%s step %zu (%s+%#zx, visit %u)", point->is_after ? "after" : "before",
	         point->step, basename(locate(point->address).dli_fname),
	         offset_in_file(point->address), point->visit);
}
