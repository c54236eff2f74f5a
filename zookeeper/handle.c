/* SPDX-License-Identifier: MIT */
/* The public calls: a table's permit and a lease in ZooKeeper, held as one. */
#include "cause.h"
#include "deadline.h"
#include "names.h"
#include "recipe.h"
#include "sized.h"

#include <domlock-zk.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_SESSION_TIMEOUT (15 * SECOND)
#define LEAST_SESSION_TIMEOUT (100 * MILLISECOND)
#define MOST_SESSION_TIMEOUT (3600 * SECOND)

struct holding {
	LIST_ENTRY(holding) link;
	domlock_permit permit;
	struct claim *claim;
};

struct domlock_zk {
	domlock *dl;
	pid_t pid;
	struct names names;
	struct recipe recipe;
	pthread_mutex_t lock; /* guards the holdings; taken before the session's */
	LIST_HEAD(, holding) holdings;
};

static int check_handle(const domlock_zk *zk)
{
	if (!zk)
		return cause_set(-EINVAL, "the handle is NULL");
	if (zk->pid != getpid())
		return cause_set(-ECHILD, "%s", domlock_strerror(-ECHILD));
	return 0;
}

static int read_options(const struct domlock_zk_options *given, struct domlock_zk_options *out)
{
	int result = sized_import(out, sizeof(*out), given);

	if (result < 0)
		return result;
	if (out->flags & ~(uint64_t)DOMLOCK_ZK_ON_DEMAND)
		return cause_set(-EINVAL, "a flag is newer than this library");
	if (out->session_timeout_ns == 0)
		out->session_timeout_ns = DEFAULT_SESSION_TIMEOUT;
	if (out->session_timeout_ns < LEAST_SESSION_TIMEOUT ||
	    out->session_timeout_ns > MOST_SESSION_TIMEOUT)
		return cause_set(-EINVAL, "the session timeout must be from 100ms to 1h");
	return 0;
}

int domlock_zk_open(domlock *dl, const char *hosts, const struct domlock_zk_options *options,
                    domlock_zk **out)
{
	struct domlock_zk_options chosen;
	int cancel_state;

	if (out)
		*out = NULL;
	if (!dl || !hosts || !out)
		return cause_set(-EINVAL, "the member, the hosts or the result's address is NULL");

	int result = read_options(options, &chosen);

	if (result < 0)
		return result;

	domlock_zk *zk = calloc(1, sizeof(*zk));

	if (!zk)
		return cause_no_memory();
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	result = names_init(&zk->names, chosen.root, chosen.scope);
	if (result == 0)
		result = claims_start(&zk->recipe.claims, hosts, &chosen);
	pthread_setcancelstate(cancel_state, NULL);
	if (result < 0) {
		free(zk);
		return result;
	}
	zk->dl = dl;
	zk->pid = getpid();
	pthread_mutex_init(&zk->lock, NULL);
	LIST_INIT(&zk->holdings);
	*out = zk;
	return 0;
}

void domlock_zk_close(domlock_zk *zk)
{
	struct holding *holding, *next;
	int cancel_state;

	/* After a fork the session is the parent's, and the copy's locks may be held for ever. */
	if (!zk || zk->pid != getpid())
		return;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	for (holding = LIST_FIRST(&zk->holdings); holding; holding = LIST_NEXT(holding, link))
		recipe_abandon(holding->claim);
	claims_stop(&zk->recipe.claims);
	for (holding = LIST_FIRST(&zk->holdings); holding; holding = next) {
		next = LIST_NEXT(holding, link);
		domlock_release(zk->dl, holding->permit);
		free(holding);
	}
	pthread_mutex_destroy(&zk->lock);
	free(zk);
	pthread_setcancelstate(cancel_state, NULL);
}

struct path_search {
	const struct names *names;
	char **path;
	int result;
};

static int take_path(const struct domlock_key_info *key, void *context)
{
	struct path_search *search = context;
	struct domlock_target name = {key->name, key->name_length, key->kind};

	search->result = names_path(search->names, &name, search->path);
	return 0;
}

/* A description leaves a raw key out, and a prepared target hides it. A listing has it. */
static int raw_path(domlock_zk *zk, const struct domlock_target *target, char **path)
{
	struct path_search search = {&zk->names, path, 0};
	int result = cause_from_table(domlock_list_keys(zk->dl, target, 0, take_path, &search));

	return result < 0 ? result : search.result;
}

/*
 * A lease counts the holders of one key against one limit. A scope's holders are the sites'
 * holders, whose leases are elsewhere, so its semaphore would limit nothing.
 */
static int read_rules(domlock_zk *zk, const struct domlock_target *target,
                      struct domlock_description *out)
{
	*out = (struct domlock_description){.size = sizeof(*out)};

	int result = cause_from_table(domlock_describe(zk->dl, target, out));

	if (result < 0)
		return result;
	if (out->kind > DOMLOCK_GROUP)
		return cause_set(-EINVAL,
		                 "ZooKeeper does not share the key of a host, an address or "
		                 "the total, since each machine counts its own; give the site");
	if (out->limit == DOMLOCK_NO_LIMIT)
		return cause_set(-EINVAL,
		                 "the group %s has no limit for ZooKeeper to share; give one of "
		                 "its rules a limit",
		                 out->key);
	return 0;
}

/* What the rules say of a target now: its semaphore's path, to be freed, and its limit. */
static int describe(domlock_zk *zk, const struct domlock_target *target, char **path, size_t *limit)
{
	struct domlock_description rules;
	int result = read_rules(zk, target, &rules);

	if (result < 0)
		return result;
	*limit = rules.limit;
	if (!rules.group[0] && !rules.key[0])
		return raw_path(zk, target, path);

	const char *name = rules.group[0] ? rules.group : rules.key;
	struct domlock_target key = {name, strlen(name),
	                             rules.group[0] ? DOMLOCK_GROUP : DOMLOCK_SITE};

	return names_path(&zk->names, &key, path);
}

/* Adds a lease to the table's permit. -ESTALE: the table has changed its mind meanwhile. */
static int take_lease(domlock_zk *zk, const struct domlock_target *target,
                      struct recipe_request request, struct holding *holding)
{
	char *path = NULL;
	int result = describe(zk, target, &path, &request.limit);

	request.path = path;
	if (result == 0 && request.limit == 0)
		result = -ESTALE;
	if (result == 0)
		result = recipe_acquire(&zk->recipe, &request, &holding->claim);
	free(path);
	if (result < 0)
		return result;

	result = cause_from_table(domlock_holds(zk->dl, holding->permit, NULL));
	if (result < 0)
		recipe_abandon(holding->claim);
	return result;
}

/* The timeout that is left for the table. A wait that has run out must not become a try. */
static int64_t table_timeout(const struct recipe_request *request)
{
	int64_t left_ns = request->deadline - deadline_now();

	if (request->is_try)
		return 0;
	if (request->deadline == NEVER)
		return DOMLOCK_FOREVER;
	return left_ns > 0 ? left_ns : 1;
}

/*
 * Whether the wait in the table has left too little time to count on connecting. If the
 * connection is then late, it is the busy key that is to blame and not ZooKeeper.
 */
static bool is_too_late(const domlock_zk *zk, const struct recipe_request *request,
                        int64_t timeout_ns)
{
	return zk->recipe.claims.session.is_on_demand && timeout_ns > 0 &&
	       request->deadline - deadline_now() < deadline_first(timeout_ns / 2, PATIENCE);
}

static int ran_out(void)
{
	return cause_set(-ETIMEDOUT, "the wait in this host's table ran out");
}

static int take_both(domlock_zk *zk, const struct domlock_target *target, int64_t timeout_ns,
                     struct holding *holding)
{
	struct recipe_request request = {.is_try = timeout_ns == 0,
	                                 .deadline = deadline_after(timeout_ns)};
	/* Before the table's permit too, which may take a wait and use up a quota. */
	int result = read_rules(zk, target, &(struct domlock_description){0});

	if (result < 0)
		return result;
	do {
		result = domlock_acquire_target(zk->dl, target, table_timeout(&request),
		                                &holding->permit);
		if (result == -EAGAIN)
			return cause_set(-EAGAIN, "this host's table has no permit free");
		if (result == -ETIMEDOUT)
			return ran_out();
		if (result < 0)
			return cause_from_table(result);

		bool is_late = is_too_late(zk, &request, timeout_ns);

		result = take_lease(zk, target, request, holding);
		if (result < 0)
			domlock_release(zk->dl, holding->permit);
		if (result == -EHOSTUNREACH && is_late)
			return ran_out();
	} while (result == -ESTALE);
	return result;
}

int domlock_zk_acquire_target(domlock_zk *zk, const struct domlock_target *target,
                              int64_t timeout_ns, domlock_permit *out)
{
	int result = check_handle(zk);

	if (out)
		*out = 0;
	if (result < 0)
		return result;
	if (!target || !out)
		return cause_set(-EINVAL, "the target or the permit's address is NULL");
	if (timeout_ns < DOMLOCK_FOREVER)
		return cause_set(-EINVAL, "the timeout is negative");

	struct holding *holding = malloc(sizeof(*holding));

	if (!holding)
		return cause_no_memory();
	result = take_both(zk, target, timeout_ns, holding);
	if (result < 0) {
		free(holding);
		return result;
	}
	*out = holding->permit;
	pthread_mutex_lock(&zk->lock);
	LIST_INSERT_HEAD(&zk->holdings, holding, link);
	pthread_mutex_unlock(&zk->lock);
	return 0;
}

int domlock_zk_acquire(domlock_zk *zk, const char *target, int64_t timeout_ns, domlock_permit *out)
{
	struct domlock_target site = {target, target ? strlen(target) : 0, DOMLOCK_SITE};

	return domlock_zk_acquire_target(zk, target ? &site : NULL, timeout_ns, out);
}

static struct holding *find_holding(domlock_zk *zk, domlock_permit permit)
{
	struct holding *holding = LIST_FIRST(&zk->holdings);

	while (holding && holding->permit != permit)
		holding = LIST_NEXT(holding, link);
	return holding;
}

static int not_held(void)
{
	return cause_set(-ESTALE, "the permit was released, or is not this handle's");
}

int domlock_zk_release(domlock_zk *zk, domlock_permit permit)
{
	int result = check_handle(zk);

	if (result < 0)
		return result;
	pthread_mutex_lock(&zk->lock);

	struct holding *holding = find_holding(zk, permit);

	if (holding)
		LIST_REMOVE(holding, link);
	pthread_mutex_unlock(&zk->lock);
	if (!holding)
		return not_held();

	/* The lease first, or this host's next holder would find it in the way. */
	result = recipe_release(holding->claim);
	free(holding);

	int table_result = domlock_release(zk->dl, permit);

	return result < 0 ? result : cause_from_table(table_result);
}

int domlock_zk_holds(domlock_zk *zk, domlock_permit permit, int64_t *left_ns)
{
	int64_t lease_left_ns = 0;
	int result = check_handle(zk);

	if (result == 0) {
		pthread_mutex_lock(&zk->lock);

		struct holding *holding = find_holding(zk, permit);

		result = holding ? recipe_holds(holding->claim, &lease_left_ns) : not_held();
		pthread_mutex_unlock(&zk->lock);
	}
	if (result == 0) {
		result = domlock_holds(zk->dl, permit, NULL);
		/* The cluster still counts a permit whose table was removed. */
		result = result == -EIDRM ? 0 : cause_from_table(result);
	}
	if (left_ns)
		*left_ns = result == 0 ? lease_left_ns : 0;
	return result;
}

int domlock_zk_shutdown(domlock_zk *zk)
{
	int result = check_handle(zk);

	if (result < 0)
		return result;
	/* The table first, or a cancelled contender's permit would go to another of ours. */
	result = cause_from_table(domlock_shutdown(zk->dl));
	recipe_shutdown(&zk->recipe);
	return result;
}

int domlock_zk_fd(domlock_zk *zk)
{
	int result = check_handle(zk);

	return result < 0 ? result : zk->recipe.claims.session.fd;
}

int domlock_zk_get_status(domlock_zk *zk, struct domlock_zk_status *out)
{
	struct domlock_zk_status status = {0};
	int result = check_handle(zk);

	if (result == 0)
		result = sized_check(out);
	if (result < 0)
		return result;
	session_get_status(&zk->recipe.claims.session, &status);
	sized_export(out, &status, sizeof(status));
	return 0;
}
