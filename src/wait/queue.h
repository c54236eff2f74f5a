/* SPDX-License-Identifier: MIT */
/*
 * A member's queues: one for each entry that it waits for, with one place in that
 * entry's line. A queue is made by its first waiter and freed by its last. Nothing
 * here grants a permit or finishes a request.
 */
#ifndef DOMLOCK_QUEUE_H
#define DOMLOCK_QUEUE_H

#include "wait/agenda.h"
#include "wait/turns.h"

struct queue {
	struct queue *next; /* in its chain */
	struct name name;   /* of its entry */
	struct turns turns;
	struct own_place place; /* without one it still waits, but nobody rings it or gives way */
	struct cds_list_head bucket_link;
	struct task task;
	/* Its entry's count of grants, and when that was read; see hold_back_until(). */
	uint32_t grants;
	int64_t grants_at;
	/* What its latest try found. */
	bool may_doze;    /* it is far back in a crowded line */
	bool lacks_entry; /* for its key, or for a block */
};

/* What a queue leaves for the next one of its name. */
struct former_queue {
	uint64_t hash;
	struct grant_times served;
};

enum { FORMER_QUEUES = 64 };

struct queues {
	struct limiter *limiter;
	struct agenda agenda;
	struct queue **chains;                     /* a hash table by name */
	size_t chain_count;                        /* a power of two, or 0 */
	struct former_queue former[FORMER_QUEUES]; /* by hash; a collision costs only order */
	/* Those with a place, by the bit of shm_member.rung that stands for their line. */
	struct cds_list_head buckets[LINE_BUCKETS];
	/* The pool had no place. Until this is cleared, it is searched only for those we free. */
	bool lacks_places;
	size_t places_freed;
	bool is_dozing;
	int64_t rings_left_until; /* by the latest queues_take_rings(); NEVER if it took them all */
	int64_t heartbeat;        /* as last shown; 0 if there were no queues then */
};

void queues_init(struct queues *queues, struct limiter *limiter);
void queues_clear(struct queues *queues); /* once there are none */

/*
 * Puts a waiter in the queue for that entry, unless it is there. A queue that this
 * makes is due, and has no place yet.
 */
int queues_join(struct queues *queues, struct waiter *waiter, const struct name *name);
void queues_leave(struct queues *queues, struct waiter *waiter);

/* Whether a request is first of the member's waiters for an entry, or would be if it joined. */
bool queues_would_lead(const struct queues *queues, const struct request *request,
                       const struct name *name);

/*
 * The rank by which a request is measured in an entry's line, where it need not stand.
 * If another of the member's would go first there, it is just behind the member's own.
 */
int64_t queues_rank_of(const struct queues *queues, const struct request *request,
                       const struct name *name);

/* Ends the member's turn in a line that a granted request needed, but did not stand in. */
void queues_note_grant(struct queues *queues, const struct request *request,
                       const struct name *name, int64_t now);

/* Gives the queue a place if it has none and there is room. Look at the permits afterwards. */
int queues_stand(struct queues *queues, struct queue *queue);

/*
 * Makes due the queues that were rung. True if all lines were, which this leaves to the caller.
 * Call it again by queues->rings_left_until.
 */
bool queues_take_rings(struct queues *queues, int64_t now, int64_t first_deadline);

/* Shows that the member is running, if it has queues. */
void queues_show_heartbeat(struct queues *queues, int64_t now);

/* If every queue may doze, dates the heartbeat ahead. */
void queues_doze(struct queues *queues, int64_t now);

#endif
