/* SPDX-License-Identifier: MIT */
/*
 * Linked in place of src/sys/clock.c. While this clock stands still no timer in
 * the library comes due, so a waiter that gets its permit was really woken.
 */
#include "core/fixture.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <time.h>

static _Atomic int64_t *now, *wall_lead_ns;
static _Thread_local void (*on_read)(void *context);
static _Thread_local void *on_read_context;

__attribute__((constructor)) static void start_clock(void)
{
	now = mmap(NULL, 2 * sizeof(*now), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
	           0);
	wall_lead_ns = now + 1;
	*now = INT64_C(1) << 40;
}

int64_t clock_read(clockid_t clock)
{
	if (on_read)
		on_read(on_read_context);
	return clock == CLOCK_REALTIME ? *now + *wall_lead_ns : *now;
}

void clock_advance(int64_t ns)
{
	*now += ns;
}

void clock_reboot(int64_t uptime_ns, int64_t wall_ns)
{
	*wall_lead_ns += *now + wall_ns - uptime_ns;
	*now = uptime_ns;
}

void clock_on_read(void (*call)(void *context), void *context)
{
	on_read = call;
	on_read_context = context;
}
