/* SPDX-License-Identifier: MIT */
/*
 * What a pair costs when one permit is for several keys: all of the names, and whatever scopes
 * the rules add to them. With one name and no such rule, it is the plain pair by the same call.
 */
#include "probe.h"
#include "process.h"
#include "table.h"

#include <err.h>
#include <sysexits.h>
#include <unistd.h>

static struct domlock_target targets[DOMLOCK_ALL_MAX];
static const char *addresses[DOMLOCK_ALL_MAX];
static struct domlock_request request = {.size = sizeof(request), .targets = targets};

/* A try, so that a refusal fails the probe instead of being timed. */
static inline domlock_permit acquire(void)
{
	struct domlock_result result = {.size = sizeof(result)};

	must(domlock_acquire_any(member, &request, &result));
	return result.permit;
}

static void bundle_batch(size_t count)
{
	while (count--)
		must(domlock_release(member, acquire()));
}

/* Holds sites that the request does not name, so it shares only the total with them. */
static void other_holder(size_t first_site)
{
	settings.names = names_of_sites(first_site, settings.others);
	table_join();
	table_hold_names(1);
	child_tell(0);
	pause();
}

static void bundle_set_up(void)
{
	if (settings.names.count > DOMLOCK_ALL_MAX)
		errx(EX_USAGE, "a request has at most %d keys", DOMLOCK_ALL_MAX);
	request.count = settings.names.count;
	request.flags = request.count > 1 ? DOMLOCK_ALL : 0;
	request.addresses = settings.address ? addresses : NULL;
	for (size_t i = 0; i < request.count; i++) {
		targets[i] = site_target(settings.names.list[i]);
		addresses[i] = settings.address;
	}
	table_create();
	if (settings.others)
		child_hear(child_start(other_holder, request.count));
	table_join();
	bundle_batch(1);
}

struct holdings {
	size_t keys;   /* that this member holds */
	size_t others; /* permits of those keys that it does not */
};

static int count_holders(const struct domlock_key_info *key, void *context)
{
	struct holdings *holdings = context;

	for (size_t i = 0; i < key->holder_count; i++)
		if (key->holders[i]->member->is_self) {
			holdings->keys++;
			holdings->others += key->holder_count - 1;
		}
	return 0;
}

/* Also tells what a permit is for, since a rule that matched nothing would look cheap. */
static void bundle_round(void)
{
	struct holdings holdings = {0};

	report("ns", time_batches(bundle_batch));
	domlock_permit permit = acquire();

	must(domlock_list_keys(member, NULL, DOMLOCK_SCOPES_TOO, count_holders, &holdings));
	must(domlock_release(member, permit));
	report("keys", (double)holdings.keys);
	report("others", (double)holdings.others);
}

const struct scenario scenario_bundle = {
	.name = "bundle", .set_up = bundle_set_up, .round = bundle_round};
