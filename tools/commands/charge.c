/* SPDX-License-Identifier: MIT */
#include "commands/commands.h"

#include "common/demand.h"
#include "common/table.h"
#include "view/quota.h"

#include <stdlib.h>

static struct demand demand;

static bool meets_quota(void)
{
	for (size_t i = 0; i < demand.count; i++)
		for (size_t j = 0; j < demand.needs[i].count; j++)
			if (quota_windows(demand.needs[i].keys[j].rate))
				return true;
	return false;
}

static int charge(char **operands)
{
	uint64_t cost = number_from(operands[1], 0, DOMLOCK_COST_MAX);
	/* As an operator, since the jobs that wait for the caller may have every other slot. */
	domlock *dl = table_join();

	demand_resolve(&demand, dl, operands[0]);

	struct domlock_request request = demand_request(&demand);

	must_accept(domlock_charge(dl, &request, cost));
	if (!meets_quota())
		fail(EXIT_FAILURE,
		     "no quota applies, so nothing was charged; give the targets and --address "
		     "that 'run' had, or add a rule with rate=");
	return EXIT_SUCCESS;
}

static const struct flag flags[] = {DEMAND_FLAGS(demand), RAW_FLAG, {0}};

const struct command charge_command = {
	.name = "charge",
	.operands = "TARGET COST",
	.summary = "Add to a target's quotas, once the real cost is known",
	.details = "COST is added to what 'run' was charged. It may overdraw a quota.\n"
		   "Fails if no quota applies.",
	.flags = flags,
	.least = 2,
	.most = 2,
	.run = charge,
};
