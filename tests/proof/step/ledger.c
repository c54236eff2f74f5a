/* SPDX-License-Identifier: MIT */
#include "proof/step/ledger.h"

#include "proof/step/world.h"
#include "support/child.h"

enum { CALLS_MAX = 128 };

struct call {
	enum spending how;
	int64_t from, to;
};

/* One party runs at a time, and a victim is stopped only inside the library. */
static struct ledger {
	struct call calls[CALLS_MAX];
	size_t count;
} * ledger;

void ledger_reset(void)
{
	if (!ledger)
		ledger = world_share(sizeof(*ledger));
	ledger->count = 0;
}

void ledger_note(enum spending how, int64_t since)
{
	REQUIRE(ledger->count < CALLS_MAX);
	ledger->calls[ledger->count++] = (struct call){how, since, world_now()};
}

uint64_t ledger_least_in_last(int64_t span_ns)
{
	uint64_t count = 0;

	for (size_t i = 0; i < ledger->count; i++)
		count += ledger->calls[i].from > world_now() - span_ns;
	return count;
}

uint64_t ledger_most_in_last(int64_t span_ns)
{
	uint64_t count = 0;

	for (size_t i = 0; i < ledger->count; i++)
		count += ledger->calls[i].to >= world_now() - span_ns;
	return count;
}

/* A charge is never refused, so it counts only against a grant that began after it. */
static uint64_t count_up_to(const struct call *grant, int64_t span_ns)
{
	uint64_t count = 0;

	for (size_t i = 0; i < ledger->count; i++) {
		const struct call *call = &ledger->calls[i];

		count += call->from > grant->to - span_ns &&
		         call->to <= (call->how == BY_GRANT ? grant->to : grant->from);
	}
	return count;
}

uint64_t ledger_busiest(int64_t span_ns)
{
	uint64_t most = 0;

	for (size_t i = 0; i < ledger->count; i++) {
		const struct call *call = &ledger->calls[i];
		uint64_t count = call->how == BY_GRANT ? count_up_to(call, span_ns) : 0;

		most = count > most ? count : most;
	}
	return most;
}
