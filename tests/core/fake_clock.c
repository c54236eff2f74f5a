/* SPDX-License-Identifier: MIT */
/*
 * Linked in place of src/sys/clock.c. While this clock stands still no timer in
 * the library comes due, so a waiter that gets its permit was really woken.
 */
#include "core/fixture.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <time.h>

static _Atomic int64_t *now;
static _Thread_local void (*on_read)(void *context);
static _Thread_local void *on_read_context;

__attribute__((constructor)) static void start_clock(void)
{
	now = mmap(NULL, sizeof(*now), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	*now = INT64_C(1) << 40;
}

int64_t clock_read(clockid_t clock)
{
	(void)clock;
	if (on_read)
		on_read(on_read_context);
	return *now;
}

void clock_advance(int64_t ns)
{
	*now += ns;
}

void clock_on_read(void (*call)(void *context), void *context)
{
	on_read = call;
	on_read_context = context;
}
