/* SPDX-License-Identifier: MIT */
/*
 * The demand: what a scenario's requests ask for. It is KEY and any further keys, so
 * each permit that a party counts is for all of them.
 */
#ifndef STEP_DEMAND_H
#define STEP_DEMAND_H

#include <domlock.h>
#include <stdbool.h>

#define KEY "example.org"
#define SECOND_KEY "second" /* raw, and so broader than KEY: its lease is the lead */
#define ADDRESS "192.0.2.1"

extern const struct domlock_target key, second_key, address_key, total_key;
extern const struct domlock_target another_key, every_site; /* never in a demand */

enum { DEMAND_KEYS_MAX = 3 };

struct demand {
	/* KEY, others that a request names, and the scopes that the rules add. Default: KEY. */
	const struct domlock_target *keys[DEMAND_KEYS_MAX];
	uint64_t cost; /* default 1 */
};

/* The one in force, with its defaults filled in. */
extern struct demand demand;
extern size_t demand_count;

void demand_set(const struct demand *wanted);

struct request_room {
	struct domlock_target targets[DEMAND_KEYS_MAX];
	const char *addresses[DEMAND_KEYS_MAX];
};

/* A request for it, which points into *room. */
struct domlock_request demand_request(bool is_reversed, struct request_room *room);

#endif
