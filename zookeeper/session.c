/* SPDX-License-Identifier: MIT */
/*
 * ZooKeeper tells a client that its session expired only after it reconnects,
 * which is too late for a holder that is cut off. So the session proves itself
 * with heartbeats, an eighth of its timeout T apart. The leader keeps a session for
 * T after it last heard of it, and two things make that time hard to know:
 *
 *  - A leader that is cut off from the majority goes on answering reads and syncs
 *    while its successor's clock runs. So a heartbeat is a transaction, which only
 *    a majority can commit. Any later leader starts the session's T after that.
 *  - A follower passes a transaction on at once, but that renews no session. It
 *    reports its clients only every half tick, which is at most T/4, and may be cut
 *    off first. So an answer proves only that the leader has heard of the heartbeat
 *    two before, or of the connection, which is made through the leader.
 *
 * With c a quarter of T after that earlier time, the session lasts until c + 3T/4.
 * While heartbeats are regular, c is about when the latest was sent. We doubt the
 * session from c + T/3 and give it up at c + 2T/3.
 */
#include "session.h"

#include "cause.h"
#include "deadline.h"
#include "names.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define RESTART_DELAY SECOND
#define STOP_DELAY (500 * MILLISECOND)

static void schedule_beat(struct session *session)
{
	session->next_beat_at = deadline_after(session_beat_interval(session));
}

static int64_t doubted_from(const struct session *session)
{
	return session->confirmed_at + session->timeout_ns / 3;
}

int64_t session_trusted_until(const struct session *session)
{
	return session->confirmed_at + session->timeout_ns * 2 / 3;
}

static void tell(struct session *session, enum session_news news)
{
	session->listener.hear(session->listener.context, news);
}

static void set_state(struct session *session, enum domlock_zk_state state)
{
	int cancel_state;

	if (session->state == state)
		return;
	session->state = state;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	eventfd_write(session->fd, 1);
	pthread_setcancelstate(cancel_state, NULL);
	tell(session, SESSION_CHANGED);
}

static void give_up(struct session *session)
{
	session->is_over = true;
	if (session_is_alive(session)) {
		session->losses++;
		set_state(session, DOMLOCK_ZK_LOST);
	}
	pthread_cond_signal(&session->keeper_wake);
}

void session_review(struct session *session)
{
	int64_t now = deadline_now();

	if (!session_is_alive(session))
		return;
	if (now >= session_trusted_until(session) || is_unrecoverable(session->client))
		give_up(session);
	else if (now >= doubted_from(session) || !session->is_linked)
		set_state(session, DOMLOCK_ZK_IN_DOUBT);
}

int session_check(struct session *session, void_completion_t answer, const void *context)
{
	zoo_op_t check;

	zoo_check_op_init(&check, "/", -1);
	return zoo_amulti(session->client, 1, &check, &session->check_result, answer, context);
}

static void confirm(struct session *session)
{
	int64_t reported_at = session->unreported[0];
	int64_t proven = deadline_first(session->beat_at, reported_at + session->timeout_ns / 4);

	session->unreported[0] = session->unreported[1];
	session->unreported[1] = session->beat_at;
	if (proven > session->confirmed_at)
		session->confirmed_at = proven;
}

static void on_beat(int result, const void *context)
{
	struct session *session = (struct session *)context;

	pthread_mutex_lock(&session->lock);
	session_review(session); /* a late answer must not undo a loss */
	session->is_beating = false;
	/* From the answer, or a heartbeat that was held up could arrive just before the next. */
	schedule_beat(session);
	session->needs_beat |= result == ZTHROTTLEDOP;
	if (session_check_passed(result) && !session->is_over) {
		confirm(session);
		if (deadline_now() < doubted_from(session))
			set_state(session, DOMLOCK_ZK_CONNECTED);
		tell(session, SESSION_HEARD);
	}
	pthread_cond_signal(&session->keeper_wake);
	pthread_mutex_unlock(&session->lock);
}

static void on_event(zhandle_t *client, int type, int state, const char *path, void *context)
{
	struct session *session = context;

	pthread_mutex_lock(&session->lock);
	if (type != ZOO_SESSION_EVENT) {
		session->listener.watch_fired(session->listener.context, path);
	} else if (state == ZOO_CONNECTED_STATE) {
		session_review(session);
		session->is_linked = true;
		session->unreported[0] = session->unreported[1] = deadline_now();
		session->timeout_ns = zoo_recv_timeout(client) * MILLISECOND;
		pthread_cond_signal(&session->keeper_wake);
	} else {
		session->is_linked = false;
		session->needs_beat = true;
		if (state == ZOO_EXPIRED_SESSION_STATE || state == ZOO_AUTH_FAILED_STATE)
			give_up(session);
		session_review(session);
	}
	pthread_mutex_unlock(&session->lock);
}

static void discard_log(const char *message)
{
	(void)message;
}

static void keeper_sleep(struct session *session, int64_t until)
{
	while (!session->is_stopping && deadline_now() < until)
		deadline_wait(&session->keeper_wake, &session->lock, until);
}

static bool open_client(struct session *session)
{
	session->is_linked = session->is_beating = session->is_over = false;
	session->needs_beat = true;
	session->confirmed_at = 0;

	pthread_mutex_unlock(&session->lock);
	zhandle_t *client = zookeeper_init2(session->servers, on_event,
	                                    (int)(session->asked_timeout_ns / MILLISECOND), NULL,
	                                    session, ZOO_NO_LOG_CLIENTENV, discard_log);
	int error = client ? 0 : errno;

	/* By default the client looks its servers up again before every request. */
	if (client)
		zoo_set_servers_resolution_delay(client, -1);
	pthread_mutex_lock(&session->lock);

	session->client = client;
	session->start_error = error;
	return client;
}

static void close_client(struct session *session)
{
	zhandle_t *client = session->client;

	give_up(session);
	session->client = NULL;
	pthread_mutex_unlock(&session->lock);
	zookeeper_close(client);
	pthread_mutex_lock(&session->lock);
	tell(session, SESSION_ENDED);
}

/* Sends a heartbeat if one is due, and returns when the next will be. */
static int64_t beat(struct session *session)
{
	if (!session->is_linked || session->is_beating)
		return NEVER;
	if (session->needs_beat || deadline_now() >= session->next_beat_at) {
		session->needs_beat = false;
		session->beat_at = deadline_now();
		session->is_beating = session_check(session, on_beat, session) == ZOK;
		schedule_beat(session);
	}
	return session->next_beat_at;
}

static bool is_wanted(const struct session *session)
{
	if (session->is_stopping)
		return session->uses && session->state == DOMLOCK_ZK_CONNECTED &&
		       deadline_now() < session->stop_by;
	return session->uses || !session->is_on_demand;
}

static void tend(struct session *session)
{
	while (is_wanted(session) && !session->is_over) {
		int64_t until = deadline_first(beat(session), session->stop_by);

		if (session->state == DOMLOCK_ZK_CONNECTED)
			until = deadline_first(until, doubted_from(session));
		else if (session->state == DOMLOCK_ZK_IN_DOUBT)
			until = deadline_first(until, session_trusted_until(session));
		deadline_wait(&session->keeper_wake, &session->lock, until);
		session_review(session);
	}
}

static void run_client(struct session *session)
{
	tend(session);
	if (session->is_over) {
		/* Closing frees the leases at once, and their holders need time to stop. */
		keeper_sleep(session, session->confirmed_at + session->timeout_ns);
	} else {
		set_state(session, DOMLOCK_ZK_CONNECTING); /* which is no loss */
	}
	close_client(session);
}

static void *keep(void *context)
{
	struct session *session = context;

	pthread_mutex_lock(&session->lock);
	while (!session->is_stopping) {
		if (!is_wanted(session))
			deadline_wait(&session->keeper_wake, &session->lock, NEVER);
		else if (open_client(session))
			run_client(session);
		else
			keeper_sleep(session, deadline_after(RESTART_DELAY));
	}
	pthread_mutex_unlock(&session->lock);
	return NULL;
}

/* The client's two threads inherit the keeper's signal mask. */
static int start_keeper(struct session *session)
{
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);

	int error = pthread_create(&session->keeper, NULL, keep, session);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	/* Not -EAGAIN, which would read as a refused try. */
	return error ? cause_set(-ENOMEM, "cannot start a thread: %s", strerror(error)) : 0;
}

static void destroy(struct session *session)
{
	if (session->fd >= 0)
		close(session->fd);
	free(session->servers);
	pthread_cond_destroy(&session->keeper_wake);
	pthread_mutex_destroy(&session->lock);
}

int session_start(struct session *session, const char *hosts,
                  const struct domlock_zk_options *options, const struct session_listener *listener)
{
	*session = (struct session){
		.timeout_ns = options->session_timeout_ns,
		.asked_timeout_ns = options->session_timeout_ns,
		.is_on_demand = options->flags & DOMLOCK_ZK_ON_DEMAND,
		.listener = *listener,
		.stop_by = NEVER,
	};
	pthread_mutex_init(&session->lock, NULL);
	deadline_cond_init(&session->keeper_wake);
	session->fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

	int result = session->fd < 0 ? -errno : 0;

	if (result < 0)
		cause_record(result, "cannot make a descriptor: %s", strerror(-result));
	if (result == 0)
		result = names_servers(hosts, &session->servers);
	if (result == 0)
		result = start_keeper(session);
	if (result < 0)
		destroy(session);
	return result;
}

void session_stop(struct session *session)
{
	pthread_mutex_lock(&session->lock);
	session->is_stopping = true;
	session->stop_by = deadline_after(STOP_DELAY);
	pthread_cond_signal(&session->keeper_wake);
	pthread_mutex_unlock(&session->lock);
	pthread_join(session->keeper, NULL);
	destroy(session);
}

void session_use(struct session *session)
{
	if (session->uses++ == 0 && session->is_on_demand)
		pthread_cond_signal(&session->keeper_wake);
}

void session_end_use(struct session *session)
{
	if (--session->uses == 0 && !is_wanted(session))
		pthread_cond_signal(&session->keeper_wake);
}

void session_get_status(struct session *session, struct domlock_zk_status *out)
{
	eventfd_t changes;
	int cancel_state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	pthread_mutex_lock(&session->lock);
	session_review(session);
	eventfd_read(session->fd, &changes);
	out->session_timeout_ns = session->timeout_ns;
	out->state = session->state;
	out->losses = session->losses;
	pthread_mutex_unlock(&session->lock);
	pthread_setcancelstate(cancel_state, NULL);
}

int session_unreachable(const struct session *session)
{
	const char *why = "it does not answer";

	if (session->start_error == ENOENT)
		why = "no host name resolves";
	else if (session->start_error)
		why = strerror(session->start_error);
	return cause_set(-EHOSTUNREACH, "cannot reach ZooKeeper at %.300s: %s", session->servers,
	                 why);
}
