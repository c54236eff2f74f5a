/* SPDX-License-Identifier: MIT */
/* What `run` and `charge` are for: TARGET, its --address, and the target of each --and. */
#ifndef TOOLS_DEMAND_H
#define TOOLS_DEMAND_H

#include "common/flags.h"
#include "common/target.h"

/* The options fill in the first three, and demand_resolve() the rest. It must not be moved. */
struct demand {
	const char *further[DOMLOCK_ALL_MAX - 1];
	size_t further_count;
	const char *addresses[DOMLOCK_ALL_MAX]; /* only TARGET can have one */

	size_t count;
	struct target words[DOMLOCK_ALL_MAX];
	struct domlock_target targets[DOMLOCK_ALL_MAX];
	struct needs needs[DOMLOCK_ALL_MAX];
};

void read_further_target(const char *text, void *out); /* struct demand */

/* clang-format off */
#define DEMAND_FLAGS(demand) \
	{"and", 0, "TARGET", read_further_target, &(demand), "and for this target too; may be repeated"}, \
	ADDRESS_FLAG((demand).addresses[0])
/* clang-format on */

/* Fails if the table cannot take one of the words; for an option's, as bad usage. */
void demand_resolve(struct demand *demand, domlock *dl, const char *operand);

/* A request for all of its targets, with every other term at its default. */
struct domlock_request demand_request(const struct demand *demand);

#endif
