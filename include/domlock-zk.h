/* SPDX-License-Identifier: MIT */
/*
 * domlock-zk: one limit across hosts, kept in Apache ZooKeeper.
 *
 * A permit is the table's permit, taken first, and a lease in a semaphore that
 * Apache Curator's InterProcessSemaphoreV2 can share. Know this first:
 *
 *  - Limits and groups come from the local rules, so every host must load the
 *    same. Gaps, intervals, pauses, quotas and the limits of scopes (host:, ip:
 *    and total:*) apply through the table's permit, and so per host.
 *  - A lease lasts only as long as its session. A holder that is cut off must
 *    stop its work: see domlock_zk_fd() and domlock_zk_holds().
 *  - Without ZooKeeper nothing is granted. There is no fallback on the table.
 *  - Each handle runs three threads, with all signals blocked, and does not
 *    survive fork(). Apache's client reseeds random() and drand48(), and its
 *    descriptors are not closed on exec.
 *
 * Calls follow the conventions of <domlock.h>, and pass on its errors.
 */
#ifndef DOMLOCK_ZK_H
#define DOMLOCK_ZK_H

#include <domlock.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct domlock_zk domlock_zk; /* a member's link to an ensemble */

/* Like domlock_explain(), for this thread's latest failed domlock_zk_ call. */
const char *domlock_zk_explain(int code);

enum domlock_zk_open_flags {
	/*
	 * Has a session only from when the table grants a permit until none is left. For many
	 * processes that mostly wait: by default a server takes 60 connections from one host.
	 */
	DOMLOCK_ZK_ON_DEMAND = 1 << 0,
};

/* A key's semaphore is at ROOT/KEY, or ROOT/KEY:SCOPE. Both are printable ASCII. */
struct domlock_zk_options {
	size_t size;
	const char *root;           /* up to 1024 bytes; default "/semaphores" */
	const char *scope;          /* 1 to 255 bytes with no '/'; default: none */
	int64_t session_timeout_ns; /* 100 ms to 1 hour; default 15 s; the server may change it */
	uint64_t flags;             /* enum domlock_zk_open_flags */
};

/*
 * Starts to connect to `hosts`, "HOST:PORT,HOST:PORT...", unless that is on demand,
 * and does not wait: an ensemble that cannot be reached is an error of the acquire.
 * `dl` must outlive the handle. `options` may be NULL.
 */
int domlock_zk_open(domlock *dl, const char *hosts, const struct domlock_zk_options *options,
                    domlock_zk **out);

/*
 * Ends the session and gives back the handle's permits. Blocks for the server's
 * answers, 2 s at most, and for a name lookup that is under way. No other call
 * may be running. Takes NULL.
 */
void domlock_zk_close(domlock_zk *zk);

/*
 * domlock_acquire(), across hosts. The permit is the table's own, but must be
 * given back with domlock_zk_release(). After a failure nothing is held.
 *
 * A try does not wait for a busy key, and gives ZooKeeper 2 s to answer. A wait
 * that runs out takes up to 100 ms more to remove its nodes.
 *
 *   -EHOSTUNREACH  no answer in time, or no session for a whole session timeout
 *   -EACCES        ZooKeeper's ACLs forbid the path
 *   -EREMOTEIO     ZooKeeper refused for another reason
 */
int domlock_zk_acquire(domlock_zk *zk, const char *target, int64_t timeout_ns, domlock_permit *out);

/*
 * The same for raw keys, groups and prepared targets. The key of a scope, or a
 * group that has no limit, is -EINVAL: ZooKeeper could not limit it.
 */
int domlock_zk_acquire_target(domlock_zk *zk, const struct domlock_target *target,
                              int64_t timeout_ns, domlock_permit *out);

/*
 * Gives a permit back, from any thread. Blocks for up to 2 s until the lease is
 * gone; if ZooKeeper is away, the lease goes when it is back. -ESTALE: the permit
 * was not held. One that was lost must still be released, to free its other half.
 */
int domlock_zk_release(domlock_zk *zk, domlock_permit permit);

/*
 * 0 while the permit is held, else -ESTALE. *left_ns, if given, is how long it
 * lasts if ZooKeeper is not heard from again. No other host is granted it sooner.
 */
int domlock_zk_holds(domlock_zk *zk, domlock_permit permit, int64_t *left_ns);

/* domlock_shutdown() on the member, which also ends this handle's waits in ZooKeeper. */
int domlock_zk_shutdown(domlock_zk *zk);

enum domlock_zk_state {
	DOMLOCK_ZK_CONNECTING = 0, /* no session yet, or none needed on demand */
	DOMLOCK_ZK_CONNECTED = 1,
	DOMLOCK_ZK_IN_DOUBT = 2, /* disconnected or unanswered; permits hold for now */
	DOMLOCK_ZK_LOST = 3,     /* its permits are gone; a new session is on its way */
};

struct domlock_zk_status {
	size_t size;
	int64_t session_timeout_ns; /* the server's choice, once it has made one */
	uint32_t state;             /* enum domlock_zk_state */
	uint32_t losses;            /* sessions lost so far */
};

/*
 * A descriptor (0 or more), readable from a change of state until the next
 * domlock_zk_get_status(). Poll it; do not read or close it.
 */
int domlock_zk_fd(domlock_zk *zk);
int domlock_zk_get_status(domlock_zk *zk, struct domlock_zk_status *out);

#ifdef __cplusplus
}
#endif

#endif
