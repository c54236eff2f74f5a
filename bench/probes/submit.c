/* SPDX-License-Identifier: MIT */
/*
 * What it costs to submit a request that must wait. The requests are spread over the names, which
 * another process holds. A round lasts as long as they take.
 */
#include "probe.h"
#include "process.h"
#include "requests.h"
#include "table.h"

#include <stdlib.h>

#define TIMEOUT_NS (3600 * SECOND)

enum { REPORT_EVERY = 256 };

static void submitter(size_t index)
{
	const double spread_ns = settings.unequal ? TIMEOUT_NS : 0;
	unsigned short seed[3] = {1, 2, 3};

	(void)index;
	table_join();
	int64_t start = now_ns();

	for (size_t done = 1; done <= settings.requests; done++) {
		request_site(done % settings.names.count,
		             TIMEOUT_NS + (int64_t)(erand48(seed) * spread_ns));
		/* Before the last, this is the lower bound that stands if the round is cut. */
		if (done % REPORT_EVERY == 0 || done == settings.requests)
			report("ns", (double)(now_ns() - start) / (double)settings.requests);
	}
	child_tell(0);
}

static void submit_round(void)
{
	table_create_roomy();
	table_join();
	table_hold_names(settings.limit);
	child_hear(child_start(submitter, 0));
}

const struct scenario scenario_submit = {.name = "submit", .isolated = true, .round = submit_round};
