/* SPDX-License-Identifier: MIT */
/*
 * A claim is one attempt on a semaphore: its two nodes, and the requests about
 * them. Requests are sent without waiting, so several share one round trip.
 *
 * A claim outlives its owner until its nodes are known to be gone. That is what
 * lets a caller leave on time while ZooKeeper is away, and still leave no node.
 *
 * Every call needs the session's lock.
 */
#ifndef DOMLOCK_ZK_CLAIM_H
#define DOMLOCK_ZK_CLAIM_H

#include "session.h"
#include "sweeper.h"

#include <sys/queue.h>

enum presence { NODE_ABSENT, NODE_UNKNOWN, NODE_PRESENT };

/* An ephemeral sequential node, named as Curator would: DIRECTORY/_c_UUID-KIND-NUMBER. */
struct node {
	struct claim *claim;
	char *directory;
	char *path;         /* lacks the number until the node is NODE_PRESENT */
	size_t stem_length; /* of `path` without the number */
	enum presence presence;
	bool is_unwanted;
	unsigned unanswered;
	int error;        /* ZooKeeper's first since the owner cleared it */
	int parent_error; /* the same, for making the directory */

	/* From the latest listing of the directory. */
	size_t count;
	bool is_listed;
	char *ahead; /* of a lock node: the path of the one before it in line, if any */
};

struct claim {
	LIST_ENTRY(claim) link;
	struct claims *all;
	char *semaphore;
	struct node lock, lease;
	pthread_cond_t wake; /* for the owner: an answer, a watch or a change of state */
	bool is_stirred;     /* a watch fired since the owner cleared this */
	bool is_creator;     /* it made the semaphore's own node */
	bool is_lost;        /* with its session */
	bool is_dropped;     /* by its owner */
};

/* A session and its claims. */
struct claims {
	struct session session;
	struct sweeper sweeper;
	LIST_HEAD(, claim) list;
	pthread_cond_t changed; /* the session's state */
	char identity[96];      /* the nodes' data, for people: "HOST PID" */
};

/* These two take the lock themselves. Every claim must be dropped before the stop. */
int claims_start(struct claims *all, const char *hosts, const struct domlock_zk_options *options);
void claims_stop(struct claims *all);

void claims_wake(struct claims *all);

/* The session must be alive. */
int claim_new(struct claims *all, const char *semaphore, struct claim **out);

/* Both have the two nodes removed. The second frees the claim after that. */
void claim_discard(struct claim *claim);
void claim_drop(struct claim *claim);

/* Requests. The claim must not be lost. */
void node_create_directory(struct node *node);
void node_create(struct node *node);
void node_list(struct node *node, bool watch);
void node_watch_ahead(struct node *node);

/* Has the node removed if it exists, however many connections that takes. */
void node_discard(struct node *node);

#endif
