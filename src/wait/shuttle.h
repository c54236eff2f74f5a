/* SPDX-License-Identifier: MIT */
/*
 * Which lines a choice stands in. It needs several keys, but waits only for the one
 * that refuses it now, so a paused site's waiters are in nobody's way at the total.
 *
 * That alone can starve it: it leaves a key that is free to wait for one that is busy,
 * and by the time that is free the first has been taken. So once it has been sent back
 * to a narrower key, proxies keep its turn in every line narrower than the one where it
 * waits. Nobody keeps a broader key idle for a narrower one, so no two choices can wait
 * for each other. The cost to everyone else is bounded in three ways:
 *
 *  - Proxies stay only as long as the choice's patience, which grows with each setback.
 *  - If that runs out they stay away for longer still. The holder that the choice waits
 *    for may be nesting its acquires, and waiting behind one of them.
 *  - While the choice is behind others of its own member, its proxies hold up only that
 *    member. That still keeps a site's whole backlog from following it to and fro.
 */
#ifndef DOMLOCK_SHUTTLE_H
#define DOMLOCK_SHUTTLE_H

#include "wait/queue.h"

/* Puts its waiter in the queue that the rules now give its line, unless it is there. */
int shuttle_join(struct queues *queues, struct choice *choice);
void shuttle_leave(struct queues *queues, struct choice *choice);

/* The same as joining, but it stands in a new line at once, so that it is not overtaken there. */
int shuttle_refile(struct queues *queues, struct choice *choice);

/* Refiles it in the line that has refused it. That may free the queue that it leaves. */
int shuttle_move(struct queues *queues, struct choice *choice, const struct refusal *refusal);

/*
 * The same for a line that lacks an entry, but it takes no place there. That could recycle
 * the entry of the line that it has left, and send it straight back.
 */
int shuttle_step_aside(struct queues *queues, struct choice *choice, struct line_id line);

/* After a refusal by its own line. Returns when it should be tried again for this, or NEVER. */
int64_t shuttle_stay(struct queues *queues, struct choice *choice, const struct refusal *refusal);

/* For a proxy that is first in its queue: waits out its patience, which may free the queue. */
void shuttle_serve_proxy(struct queues *queues, const struct waiter *proxy);

/* After its grant: ends the member's turn in each line but the one where it stands. */
void shuttle_end_turns(struct queues *queues, const struct choice *choice, int64_t now);

static inline bool waiter_is_proxy(const struct waiter *waiter)
{
	return waiter != &waiter->choice->waiter;
}

#endif
