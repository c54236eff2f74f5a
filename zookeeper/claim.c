/* SPDX-License-Identifier: MIT */
#include "claim.h"

#include "cause.h"
#include "deadline.h"
#include "names.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uuid/uuid.h>

#define LOCK_KIND "lock-"
#define LEASE_KIND "lease-"

enum { NUMBER_SIZE = sizeof("-2147483648") };

static zhandle_t *client_of(const struct node *node)
{
	return node->claim->all->session.client;
}

static const char *name_of(const struct node *node)
{
	return node->path + strlen(node->directory) + 1;
}

static void claim_free(struct claim *claim)
{
	free(claim->semaphore);
	free(claim->lock.directory);
	free(claim->lock.path);
	free(claim->lock.ahead);
	free(claim->lease.directory);
	free(claim->lease.path);
	pthread_cond_destroy(&claim->wake);
	free(claim);
}

/* ---- Answers, which arrive on the client's thread ---- */

static void claim_settle(struct claim *claim);

static void note_error(struct node *node, int result)
{
	if (node->error == ZOK)
		node->error = result;
}

static void note_sent(struct node *node, int result)
{
	node->unanswered += result == ZOK;
	note_error(node, result);
}

static struct node *answer_begin(const void *context)
{
	struct node *node = (struct node *)context;

	pthread_mutex_lock(&node->claim->all->session.lock);
	node->unanswered--;
	return node;
}

static void answer_end(struct node *node)
{
	struct claim *claim = node->claim;
	pthread_mutex_t *lock = &claim->all->session.lock;

	if (!node->unanswered) {
		pthread_cond_signal(&claim->wake);
		claim_settle(claim);
	}
	pthread_mutex_unlock(lock);
}

static void set_number(struct node *node, const char *number)
{
	snprintf(node->path + node->stem_length, NUMBER_SIZE, "%s", number);
	node->presence = NODE_PRESENT;
}

static void on_directory_created(int result, const char *path, const void *context)
{
	struct node *node = answer_begin(context);

	if (result == ZOK)
		node->claim->is_creator |= strcmp(path, node->claim->semaphore) == 0;
	else if (result != ZNODEEXISTS && result != ZNONODE)
		node->parent_error = result;
	answer_end(node);
}

static void on_created(int result, const char *path, const void *context)
{
	struct node *node = answer_begin(context);

	/* Any other failure leaves it open whether the server made the node. */
	if (result == ZOK && strncmp(path, node->path, node->stem_length) == 0)
		set_number(node, path + node->stem_length);
	else if (result == ZNONODE || result == ZNOAUTH || result == ZTHROTTLEDOP)
		node->presence = NODE_ABSENT;
	note_error(node, result);
	answer_end(node);
}

/* Curator orders a line by the text after each name's last "lock-". So must we. */
static const char *rank_of(const char *name)
{
	for (const char *found; (found = strstr(name, LOCK_KIND));)
		name = found + strlen(LOCK_KIND);
	return name;
}

static void find_ahead(struct node *node, const struct String_vector *children)
{
	const char *own_rank = rank_of(name_of(node));
	const char *ahead = NULL;

	for (int32_t i = 0; i < children->count; i++) {
		const char *rank = rank_of(children->data[i]);

		if (strcmp(rank, own_rank) < 0 && (!ahead || strcmp(rank, rank_of(ahead)) > 0))
			ahead = children->data[i];
	}
	free(node->ahead);
	node->ahead = NULL;
	if (ahead && asprintf(&node->ahead, "%s/%s", node->directory, ahead) < 0) {
		node->ahead = NULL;
		note_error(node, ZSYSTEMERROR);
	}
}

/* The number of the child that has the node's UUID, or NULL. */
static const char *find_own(const struct node *node, const struct String_vector *children)
{
	const char *name = name_of(node);
	size_t stem_length = node->path + node->stem_length - name;

	for (int32_t i = 0; i < children->count; i++) {
		if (strncmp(children->data[i], name, stem_length) == 0)
			return children->data[i] + stem_length;
	}
	return NULL;
}

static void on_listed(int result, const struct String_vector *children, const void *context)
{
	struct node *node = answer_begin(context);

	node->count = result == ZOK ? (size_t)children->count : 0;
	node->is_listed = result == ZOK && find_own(node, children);
	if (node->is_listed && node == &node->claim->lock)
		find_ahead(node, children);
	note_error(node, result);
	answer_end(node);
}

static void on_watch_set(int result, const char *data, int length, const struct Stat *status,
                         const void *context)
{
	struct node *node = answer_begin(context);

	(void)data, (void)length, (void)status;
	if (result == ZNONODE)
		node->claim->is_stirred = true;
	else
		note_error(node, result);
	answer_end(node);
}

static void on_caught_up(int result, const void *context)
{
	struct node *node = answer_begin(context);

	if (!session_check_passed(result))
		note_error(node, result);
	answer_end(node);
}

static void on_searched(int result, const struct String_vector *children, const void *context)
{
	struct node *node = answer_begin(context);
	const char *number = result == ZOK ? find_own(node, children) : NULL;

	if (number)
		set_number(node, number);
	else if (node->error == ZOK && (result == ZOK || result == ZNONODE))
		node->presence = NODE_ABSENT;
	else
		note_error(node, result);
	answer_end(node);
}

static void on_deleted(int result, const void *context)
{
	struct node *node = answer_begin(context);

	if (result == ZOK || result == ZNONODE)
		node->presence = NODE_ABSENT;
	else
		note_error(node, result);
	answer_end(node);
}

/* ---- Requests ---- */

void node_create_directory(struct node *node)
{
	char *end = node->directory;

	/* Containers, as Curator makes them: the server removes them once they are empty. */
	node->parent_error = ZOK;
	do {
		end = strchrnul(end + 1, '/');

		char cut = *end;

		*end = '\0';
		note_sent(node,
		          zoo_acreate(client_of(node), node->directory, "", 0, &ZOO_OPEN_ACL_UNSAFE,
		                      ZOO_CONTAINER, on_directory_created, node));
		*end = cut;
	} while (*end);
}

void node_create(struct node *node)
{
	const char *identity = node->claim->all->identity;

	node->path[node->stem_length] = '\0';
	node->presence = NODE_UNKNOWN;
	note_sent(node,
	          zoo_acreate(client_of(node), node->path, identity, (int)strlen(identity),
	                      &ZOO_OPEN_ACL_UNSAFE, ZOO_EPHEMERAL_SEQUENTIAL, on_created, node));
}

void node_list(struct node *node, bool watch)
{
	note_sent(node,
	          zoo_aget_children(client_of(node), node->directory, watch, on_listed, node));
}

void node_watch_ahead(struct node *node)
{
	/* Not "exists", whose watch on a node that has just gone would stay for ever. */
	note_sent(node, zoo_aget(client_of(node), node->ahead, true, on_watch_set, node));
}

/* ---- Removal ---- */

static bool is_gone(const struct node *node)
{
	return node->presence == NODE_ABSENT && !node->unanswered;
}

/*
 * Takes the next step towards removing a node. After an error that waits for a heartbeat,
 * but not after throttling: others wait for the node to go, and the server throttles only
 * what has stood in its queue, which paces the repeats.
 */
static void node_tidy(struct node *node)
{
	if (!node->is_unwanted || node->claim->is_lost || node->unanswered)
		return;
	if (node->error != ZOK && node->error != ZTHROTTLEDOP)
		return;
	node->error = ZOK;
	if (node->presence == NODE_PRESENT) {
		note_sent(node, zoo_adelete(client_of(node), node->path, -1, on_deleted, node));
	} else if (node->presence == NODE_UNKNOWN) {
		/* The create may have gone to another server, which this one lags behind. */
		note_sent(node, session_check(&node->claim->all->session, on_caught_up, node));
		note_sent(node, zoo_aget_children(client_of(node), node->directory, false,
		                                  on_searched, node));
	}
}

/* May free the claim. */
static void claim_settle(struct claim *claim)
{
	node_tidy(&claim->lease);
	node_tidy(&claim->lock);
	if (claim->is_dropped && is_gone(&claim->lock) && is_gone(&claim->lease)) {
		if (claim->is_creator)
			sweeper_add(&claim->all->sweeper, claim->semaphore);
		session_end_use(&claim->all->session);
		LIST_REMOVE(claim, link);
		claim_free(claim);
	}
}

static void forgive(struct node *node)
{
	if (node->is_unwanted && !node->unanswered)
		node->error = ZOK;
}

void node_discard(struct node *node)
{
	node->is_unwanted = true;
	forgive(node);
	node_tidy(node);
}

void claim_discard(struct claim *claim)
{
	/* The lease first, or the next in line would count it. */
	node_discard(&claim->lease);
	node_discard(&claim->lock);
}

void claim_drop(struct claim *claim)
{
	claim_discard(claim);
	claim->is_dropped = true;
	claim_settle(claim);
}

/* ---- Claims and their session ---- */

static bool node_init(struct node *node, struct claim *claim, const char *directory,
                      const char *kind)
{
	const char *semaphore = claim->semaphore;
	char text[UUID_STR_LEN];
	uuid_t uuid;

	uuid_generate_random(uuid);
	uuid_unparse_lower(uuid, text);

	size_t size = strlen(semaphore) + strlen(directory) + sizeof("//_c_-") + sizeof(text) +
	              strlen(kind) + NUMBER_SIZE;

	node->claim = claim;
	node->directory = malloc(size);
	node->path = malloc(size);
	if (!node->directory || !node->path)
		return false;
	snprintf(node->directory, size, "%s/%s", semaphore, directory);
	node->stem_length = snprintf(node->path, size, "%s/_c_%s-%s", node->directory, text, kind);
	return true;
}

int claim_new(struct claims *all, const char *semaphore, struct claim **out)
{
	struct claim *claim = calloc(1, sizeof(*claim));

	if (!claim)
		return cause_no_memory();
	claim->all = all;
	deadline_cond_init(&claim->wake);
	claim->semaphore = strdup(semaphore);
	if (!claim->semaphore || !node_init(&claim->lock, claim, LOCK_DIRECTORY, LOCK_KIND) ||
	    !node_init(&claim->lease, claim, LEASE_DIRECTORY, LEASE_KIND)) {
		claim_free(claim);
		return cause_no_memory();
	}
	LIST_INSERT_HEAD(&all->list, claim, link);
	session_use(&all->session);
	*out = claim;
	return 0;
}

void claims_wake(struct claims *all)
{
	for (struct claim *claim = LIST_FIRST(&all->list); claim; claim = LIST_NEXT(claim, link))
		pthread_cond_signal(&claim->wake);
	pthread_cond_broadcast(&all->changed);
}

static void hear(void *context, enum session_news news)
{
	struct claims *all = context;

	for (struct claim *claim = LIST_FIRST(&all->list), *next; claim; claim = next) {
		next = LIST_NEXT(claim, link);
		claim->is_lost |= !session_is_alive(&all->session);
		if (news == SESSION_HEARD) {
			forgive(&claim->lock);
			forgive(&claim->lease);
		} else if (news == SESSION_ENDED) {
			claim->lock.presence = claim->lease.presence = NODE_ABSENT;
			claim->lock.unanswered = claim->lease.unanswered = 0;
		}
		claim_settle(claim);
	}
	sweeper_hear(&all->sweeper, news);
	if (news == SESSION_CHANGED)
		claims_wake(all);
}

static void watch_fired(void *context, const char *path)
{
	struct claims *all = context;

	for (struct claim *claim = LIST_FIRST(&all->list); claim; claim = LIST_NEXT(claim, link)) {
		if (strcmp(path, claim->lease.directory) == 0 ||
		    (claim->lock.ahead && strcmp(path, claim->lock.ahead) == 0)) {
			claim->is_stirred = true;
			pthread_cond_signal(&claim->wake);
		}
	}
}

int claims_start(struct claims *all, const char *hosts, const struct domlock_zk_options *options)
{
	const struct session_listener listener = {hear, watch_fired, all};
	char host[HOST_NAME_MAX + 1] = "";

	gethostname(host, sizeof(host) - 1);
	snprintf(all->identity, sizeof(all->identity), "%s %d", host, getpid());
	LIST_INIT(&all->list);
	sweeper_init(&all->sweeper, &all->session);
	deadline_cond_init(&all->changed);

	int result = session_start(&all->session, hosts, options, &listener);

	if (result < 0)
		pthread_cond_destroy(&all->changed);
	return result;
}

void claims_stop(struct claims *all)
{
	pthread_mutex_lock(&all->session.lock);
	sweeper_hurry(&all->sweeper);
	pthread_mutex_unlock(&all->session.lock);
	session_stop(&all->session);
	sweeper_destroy(&all->sweeper);
	pthread_cond_destroy(&all->changed);
}
