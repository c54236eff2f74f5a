/* SPDX-License-Identifier: MIT */
#include "proof/step/demand.h"

const struct domlock_target key = {KEY, sizeof(KEY) - 1, DOMLOCK_SITE};
const struct domlock_target second_key = {SECOND_KEY, sizeof(SECOND_KEY) - 1, DOMLOCK_RAW};
const struct domlock_target address_key = {ADDRESS, sizeof(ADDRESS) - 1, DOMLOCK_ADDRESS};
const struct domlock_target total_key = {"*", 1, DOMLOCK_TOTAL};
const struct domlock_target another_key = {"x", 1, DOMLOCK_RAW};
const struct domlock_target every_site = {"*", 1, DOMLOCK_SITE};

struct demand demand;
size_t demand_count;

void demand_set(const struct demand *wanted)
{
	demand = *wanted;
	demand.keys[0] = &key;
	demand.cost = wanted->cost ? wanted->cost : 1;
	for (demand_count = 1; demand_count < DEMAND_KEYS_MAX && demand.keys[demand_count];)
		demand_count++;
}

struct domlock_request demand_request(bool is_reversed, struct request_room *room)
{
	struct domlock_request request = {
		.size = sizeof(request), .targets = room->targets, .cost = demand.cost};
	const char *address = NULL;

	for (size_t i = 0; i < demand_count; i++)
		if (demand.keys[i] == &address_key)
			address = ADDRESS;
	for (size_t i = 0; i < demand_count; i++) {
		const struct domlock_target *target =
			demand.keys[is_reversed ? demand_count - 1 - i : i];

		if (target == &address_key || target == &total_key)
			continue;
		room->addresses[request.count] = target == &key ? address : NULL;
		room->targets[request.count++] = *target;
	}
	request.addresses = address ? room->addresses : NULL;
	request.flags = request.count > 1 ? DOMLOCK_ALL : 0;
	return request;
}
