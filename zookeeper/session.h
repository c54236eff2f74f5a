/* SPDX-License-Identifier: MIT */
/*
 * Keeps a ZooKeeper session: connects, knows how long the session can be trusted,
 * and replaces it when it is lost. All that can block in Apache's client (name
 * lookups and closing) happens on the session's own thread.
 */
#ifndef DOMLOCK_ZK_SESSION_H
#define DOMLOCK_ZK_SESSION_H

#include <domlock-zk.h>
#include <pthread.h>
#include <stdbool.h>
#include <zookeeper/zookeeper.h>

enum session_news {
	SESSION_CHANGED, /* its state is another */
	SESSION_HEARD,   /* a heartbeat was answered */
	SESSION_ENDED,   /* the client is closed: what it has not answered, it never will */
};

/* Called with the lock held. */
struct session_listener {
	void (*hear)(void *context, enum session_news news);
	void (*watch_fired)(void *context, const char *path);
	void *context;
};

struct session {
	/* Guards the rest, and everything that a reply's callback touches. */
	pthread_mutex_t lock;
	zhandle_t *client; /* usable while session_is_alive() */
	enum domlock_zk_state state;
	uint32_t losses;
	int64_t timeout_ns;
	int fd; /* an eventfd, readable after a change of state */
	char *servers;

	struct session_listener listener;
	pthread_t keeper;
	pthread_cond_t keeper_wake;
	int64_t asked_timeout_ns;
	zoo_op_result_t check_result; /* the client needs somewhere to write it */
	int64_t confirmed_at;         /* what the session's life is counted from; see session.c */
	int64_t unreported[2]; /* when the last two answered heartbeats were sent, older first */
	int64_t beat_at;       /* when the latest heartbeat was sent */
	int64_t next_beat_at;
	int64_t stop_by; /* when a stop waits no longer for the uses */
	size_t uses;
	int start_error;   /* the errno of a client that could not be made */
	bool is_linked;    /* the client has a connection */
	bool is_beating;   /* a heartbeat is unanswered */
	bool needs_beat;   /* the connection is new, or the last was throttled */
	bool is_over;      /* this client's session is given up */
	bool is_on_demand; /* there is a client only while there are uses */
	bool is_stopping;
};

int session_start(struct session *session, const char *hosts,
                  const struct domlock_zk_options *options,
                  const struct session_listener *listener);

/* Gives the uses half a second to end, if the server answers. */
void session_stop(struct session *session);

/* Takes the lock itself, and makes the descriptor unreadable. */
void session_get_status(struct session *session, struct domlock_zk_status *out);

/* The calls below need the lock. */

/* Brackets work that the session should stay open for. */
void session_use(struct session *session);
void session_end_use(struct session *session);

static inline int64_t session_beat_interval(const struct session *session)
{
	return session->timeout_ns / 8;
}

/* Brings `state` up to date with the clock, since the keeper may not have run for a while. */
void session_review(struct session *session);

static inline bool session_is_alive(const struct session *session)
{
	return session->state == DOMLOCK_ZK_CONNECTED || session->state == DOMLOCK_ZK_IN_DOUBT;
}

/*
 * Sends a transaction that changes nothing. If it passes, a majority has agreed that the
 * session lives, and this server has applied every earlier write. A sync proves neither.
 */
int session_check(struct session *session, void_completion_t answer, const void *context);

/* The leader looks at the session before the ACL of "/", and commits a refusal too. */
static inline bool session_check_passed(int result)
{
	return result == ZOK || result == ZNOAUTH;
}

/* When a live session counts as lost, if nothing more is heard. */
int64_t session_trusted_until(const struct session *session);

/* Records why ZooKeeper cannot be used, and returns -EHOSTUNREACH. */
int session_unreachable(const struct session *session);

#endif
