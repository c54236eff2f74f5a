/* SPDX-License-Identifier: MIT */
/* The places in an operation where a trial stops the victim. */
#ifndef STEP_POINTS_H
#define STEP_POINTS_H

#include "proof/step/tracee.h"

struct point {
	size_t step; /* in the recorded run */
	uintptr_t address;
	unsigned visit; /* to that address, from 1 */
	unsigned round; /* a string instruction takes a step for each item, but breaks only once */
	bool is_after;
	bool has_written; /* it is just after a change to the table */
};

struct points {
	struct point *list;
	size_t count;
	size_t steps, writes;
};

enum stride {
	BY_SYSCALL,
	BY_WRITE,
	BY_ACCESS, /* also before each read of the table or the clock */
};

/* Steps through the operation that the tracee has begun. free() the list. */
struct points points_record(struct tracee *tracee, enum stride stride);

/* Steps it only until a write makes the condition true, and returns the point after that. */
struct point point_find(struct tracee *tracee, bool (*condition)(void));

/* Takes another run of that operation to the point. */
void point_reach(struct tracee *tracee, const struct point *point);

/* Appends the address in the library of each instruction that wrote, a line each. */
void points_list_writes(const struct points *points, const char *path);

/* For people, and for addr2line. */
void point_describe(const struct point *point, char *out, size_t size);

#endif
