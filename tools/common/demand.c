/* SPDX-License-Identifier: MIT */
#include "common/demand.h"

#include <errno.h>

void read_further_target(const char *text, void *out)
{
	struct demand *demand = out;

	if (demand->further_count == COUNT_OF(demand->further))
		fail_usage("one permit is for at most %d targets; put some of them in a group, or "
		           "leave hosts, addresses and the total to the rules",
		           DOMLOCK_ALL_MAX);
	demand->further[demand->further_count++] = text;
}

static int add_target(struct demand *demand, domlock *dl, const char *word)
{
	size_t at = demand->count++;

	demand->targets[at] = *target_from(dl, word, &demand->words[at]);
	return target_needs(dl, &demand->targets[at], NULL, &demand->needs[at]);
}

static void must_suit(const char *option, int code)
{
	if (code == -EINVAL)
		fail_usage("%s: %s", option, domlock_explain(code));
	must(code);
}

void demand_resolve(struct demand *demand, domlock *dl, const char *operand)
{
	must(add_target(demand, dl, operand));
	if (demand->addresses[0])
		must_suit("--address",
		          target_needs(dl, demand->targets, demand->addresses[0], demand->needs));
	for (size_t i = 0; i < demand->further_count; i++)
		must_suit("--and", add_target(demand, dl, demand->further[i]));
}

struct domlock_request demand_request(const struct demand *demand)
{
	return (struct domlock_request){
		.size = sizeof(struct domlock_request),
		.targets = demand->targets,
		.count = demand->count,
		.addresses = demand->addresses,
		.flags = DOMLOCK_ALL,
	};
}
