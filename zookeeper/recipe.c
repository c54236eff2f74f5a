/* SPDX-License-Identifier: MIT */
/*
 * A contender queues under PATH/locks. The first in line creates its node under
 * PATH/leases, holds a permit once the leases number no more than the limit, and
 * then leaves the line. Counting its own lease is what keeps the limit; the line
 * keeps order, and stops two surplus leases from waiting for each other.
 *
 * A session's requests are served in order, so each create shares a round trip with
 * the listing after it, and nobody waits for the lock node's removal: two round
 * trips to acquire and one to release.
 */
#include "recipe.h"

#include "cause.h"
#include "deadline.h"

#include <errno.h>

#define MOMENT (100 * MILLISECOND) /* a working server answers within this */

/* Besides 0 and errors, a step can ask for a new attempt with new nodes, now or in a moment. */
enum { START_OVER = 1, BACK_OFF };

struct attempt {
	struct recipe *recipe;
	struct session *session;
	struct recipe_request request;
	struct claim *claim;
	bool was_throttled; /* and the key has not been seen to be taken since */
};

static int busy(const struct attempt *attempt)
{
	if (attempt->request.is_try)
		return cause_set(-EAGAIN, "%.300s is busy in ZooKeeper", attempt->request.path);
	return cause_set(-ETIMEDOUT, "the wait for %.300s in ZooKeeper ran out",
	                 attempt->request.path);
}

static int overloaded(const struct attempt *attempt)
{
	return cause_set(-EHOSTUNREACH, "ZooKeeper at %.300s is overloaded, and throttles requests",
	                 attempt->session->servers);
}

static int cancelled(void)
{
	return cause_set(-ECANCELED, "the wait was cancelled");
}

static int await_session(const struct attempt *attempt)
{
	struct session *session = attempt->session;
	int64_t deadline =
		deadline_first(attempt->request.deadline, deadline_after(session->timeout_ns));

	for (;;) {
		session_review(session);
		if (attempt->recipe->is_shut)
			return cancelled();
		if (session->state == DOMLOCK_ZK_CONNECTED)
			return 0;
		if (deadline_now() >= deadline)
			return session_unreachable(session);
		deadline_wait(&attempt->recipe->claims.changed, &session->lock, deadline);
	}
}

/* Sleeps until the claim has news. Gives 0 if the caller should look at it. */
static int doze(const struct attempt *attempt, bool is_server_late)
{
	struct session *session = attempt->session;

	if (attempt->recipe->is_shut)
		return cancelled();
	if (attempt->claim->is_lost)
		return START_OVER;
	if (deadline_now() >= attempt->request.deadline) {
		if (is_server_late || session->state != DOMLOCK_ZK_CONNECTED)
			return session_unreachable(session);
		return attempt->was_throttled ? overloaded(attempt) : busy(attempt);
	}
	deadline_wait(&attempt->claim->wake, &session->lock, attempt->request.deadline);
	return 0;
}

/* Waits for the answers about a node. On success node->error is the server's verdict. */
static int await_answers(const struct attempt *attempt, struct node *node)
{
	int64_t late_from = deadline_after(MOMENT);

	while (node->unanswered) {
		int result = doze(attempt, deadline_now() >= late_from);

		if (result)
			return result;
	}
	session_review(attempt->session);
	return attempt->claim->is_lost ? START_OVER : 0;
}

static int await_watch(struct attempt *attempt)
{
	int result = 0;

	attempt->was_throttled = false;
	while (result == 0 && (!attempt->claim->is_stirred || attempt->claim->is_lost))
		result = doze(attempt, false);
	attempt->claim->is_stirred = false;
	return result;
}

static int judge(int error, const char *path)
{
	switch (error) {
	case ZOK:
		return 0;
	case ZCONNECTIONLOSS:
	case ZOPERATIONTIMEOUT:
	case ZSESSIONEXPIRED:
	case ZSESSIONMOVED:
	case ZINVALIDSTATE:
	case ZNONODE: /* an empty container was removed under us */
		return START_OVER;
	case ZTHROTTLEDOP:
		return BACK_OFF;
	case ZNOAUTH:
		return cause_set(-EACCES, "ZooKeeper's ACLs forbid the use of %.300s", path);
	default:
		return cause_set(-EREMOTEIO, "ZooKeeper refused the use of %.300s: %s", path,
		                 zerror(error));
	}
}

static int await_success(const struct attempt *attempt, struct node *node)
{
	int result = await_answers(attempt, node);

	return result ? result : judge(node->error, node->directory);
}

/* Creates the node and lists its directory. */
static int enter(const struct attempt *attempt, struct node *node)
{
	node_create(node);
	node_list(node, false);

	int result = await_answers(attempt, node);

	if (result == 0 && node->error == ZNONODE && node->presence == NODE_ABSENT) {
		node->error = ZOK;
		node_create_directory(node);
		node_create(node);
		node_list(node, false);
		result = await_answers(attempt, node);
		if (node->error == ZNONODE && node->parent_error != ZOK)
			node->error = node->parent_error;
	}
	return result ? result : judge(node->error, node->directory);
}

/*
 * Someone ahead of a try may only be passing through to a free permit, so it is the
 * leases that say whether the key is busy. They are watched in case that changes.
 */
static int refuse_if_full(const struct attempt *attempt)
{
	struct node *lease = &attempt->claim->lease;

	node_list(lease, true);

	int result = await_answers(attempt, lease);

	if (result)
		return result;
	if (lease->error == ZNONODE) {
		/* There is nothing to watch until the directory exists. */
		lease->error = ZOK;
		node_create_directory(lease);
		node_list(lease, true);
	}
	result = await_success(attempt, lease);
	return result == 0 && lease->count >= attempt->request.limit ? busy(attempt) : result;
}

static int take_lock(struct attempt *attempt)
{
	struct node *lock = &attempt->claim->lock;
	int result = enter(attempt, lock);

	while (result == 0 && lock->is_listed && lock->ahead) {
		if (attempt->request.is_try && (result = refuse_if_full(attempt)))
			break;
		node_watch_ahead(lock);
		if ((result = await_success(attempt, lock)) || (result = await_watch(attempt)))
			break;
		node_list(lock, false);
		result = await_success(attempt, lock);
	}
	return result == 0 && !lock->is_listed ? START_OVER : result;
}

static int take_lease(struct attempt *attempt)
{
	struct node *lease = &attempt->claim->lease;
	int result = enter(attempt, lease);

	/* The first listing set no watch, which a free key would have left behind. */
	for (bool is_watching = false;
	     result == 0 && lease->is_listed && lease->count > attempt->request.limit;
	     is_watching = true) {
		if (attempt->request.is_try)
			return busy(attempt);
		if (is_watching && (result = await_watch(attempt)))
			break;
		node_list(lease, true);
		result = await_success(attempt, lease);
	}
	return result == 0 && !lease->is_listed ? START_OVER : result;
}

/* Drops a claim, after waiting until `deadline` at most to see its nodes go. */
static void withdraw(struct claim *claim, int64_t deadline)
{
	struct session *session = &claim->all->session;

	claim_discard(claim);
	while ((claim->lease.unanswered || claim->lock.unanswered) && !claim->is_lost &&
	       session->state == DOMLOCK_ZK_CONNECTED && deadline_now() < deadline)
		deadline_wait(&claim->wake, &session->lock, deadline);
	claim_drop(claim);
}

/* A new attempt must not find the last one's nodes in its way, or a try would be refused. */
static int clear_the_way(const struct attempt *attempt)
{
	claim_discard(attempt->claim);

	int result = await_session(attempt);

	if (result)
		claim_drop(attempt->claim);
	else
		withdraw(attempt->claim,
		         deadline_first(attempt->request.deadline, deadline_after(PATIENCE)));
	return result ? result : START_OVER;
}

/* Spares an overloaded server for a moment. */
static int back_off(const struct attempt *attempt)
{
	struct session *session = attempt->session;
	int64_t until = deadline_first(attempt->request.deadline, deadline_after(MOMENT));

	while (!attempt->recipe->is_shut && deadline_now() < until)
		deadline_wait(&attempt->recipe->claims.changed, &session->lock, until);
	if (attempt->recipe->is_shut)
		return cancelled();
	return deadline_now() < attempt->request.deadline ? START_OVER : overloaded(attempt);
}

static int attempt_once(struct attempt *attempt)
{
	int result = await_session(attempt);

	if (result == 0)
		result =
			claim_new(&attempt->recipe->claims, attempt->request.path, &attempt->claim);
	if (result)
		return result;

	result = take_lock(attempt);
	if (result == 0)
		result = take_lease(attempt);
	if (result == START_OVER)
		return clear_the_way(attempt);
	if (result == BACK_OFF) {
		attempt->was_throttled = true;
		result = clear_the_way(attempt);
		return result == START_OVER ? back_off(attempt) : result;
	}

	if (result == 0)
		node_discard(&attempt->claim->lock);
	else if (result == -EHOSTUNREACH)
		claim_drop(attempt->claim);
	else if (attempt->request.is_try)
		withdraw(attempt->claim, attempt->request.deadline);
	else
		withdraw(attempt->claim, deadline_after(MOMENT));
	return result;
}

int recipe_acquire(struct recipe *recipe, const struct recipe_request *request, struct claim **out)
{
	struct attempt attempt = {recipe, &recipe->claims.session, *request, NULL, false};
	int result;

	if (request->is_try)
		attempt.request.deadline = deadline_after(PATIENCE);
	pthread_mutex_lock(&attempt.session->lock);
	session_use(attempt.session);
	do
		result = attempt_once(&attempt);
	while (result == START_OVER);
	session_end_use(attempt.session);
	pthread_mutex_unlock(&attempt.session->lock);
	*out = result == 0 ? attempt.claim : NULL;
	return result;
}

static int check_held(struct claim *claim)
{
	struct session *session = &claim->all->session;

	session_review(session);
	if (claim->is_lost)
		return cause_set(-ESTALE, "the session with ZooKeeper at %.300s was lost",
		                 session->servers);
	return 0;
}

int recipe_holds(struct claim *claim, int64_t *left_ns)
{
	struct session *session = &claim->all->session;

	pthread_mutex_lock(&session->lock);

	int64_t now = deadline_now();
	int result = check_held(claim);

	*left_ns = result == 0 ? session_trusted_until(session) - now : 0;
	pthread_mutex_unlock(&session->lock);
	return result;
}

int recipe_release(struct claim *claim)
{
	struct session *session = &claim->all->session;

	pthread_mutex_lock(&session->lock);

	int result = check_held(claim);

	withdraw(claim, deadline_after(PATIENCE));
	pthread_mutex_unlock(&session->lock);
	return result;
}

void recipe_abandon(struct claim *claim)
{
	struct session *session = &claim->all->session;

	pthread_mutex_lock(&session->lock);
	claim_drop(claim);
	pthread_mutex_unlock(&session->lock);
}

void recipe_shutdown(struct recipe *recipe)
{
	pthread_mutex_lock(&recipe->claims.session.lock);
	recipe->is_shut = true;
	claims_wake(&recipe->claims);
	pthread_mutex_unlock(&recipe->claims.session.lock);
}
