/* SPDX-License-Identifier: MIT */
/*
 * When to try each of a member's queues again. A task becomes due when it is made
 * so, when its timer runs out, or when the patrol comes to it. The patrol goes round
 * them all, as many at a time as it is told to. No call here visits every task.
 */
#ifndef DOMLOCK_AGENDA_H
#define DOMLOCK_AGENDA_H

#include "wait/timeline.h"

#include <stddef.h>
#include <urcu/list.h>

struct task {
	struct cds_list_head link, due_link;
	struct moment timer;
	int64_t poll_share_ns; /* see agenda_plan() */
	bool is_punctual;      /* its timer is worth spinning for */
};

struct agenda {
	struct cds_list_head all; /* in the order in which the patrol will come to them */
	struct cds_list_head due;
	struct timeline timers;
	size_t count;
	size_t patrol_left; /* tasks that the patrol is to visit now */
	size_t lap_left;    /* until it has visited all that there were when this was set */
	int64_t poll_period_ns;
};

void agenda_init(struct agenda *agenda);
void agenda_clear(struct agenda *agenda); /* once it has no tasks */

/* The task starts zeroed. False: no memory. */
bool agenda_add(struct agenda *agenda, struct task *task);
void agenda_remove(struct agenda *agenda, struct task *task);

/* It goes to the back, unless it is due already. */
void agenda_make_due(struct agenda *agenda, struct task *task);

/*
 * For a task that has just been tried: it is not due until `look_at`. One that
 * nobody will ring is also polled, and lengthens the period of all polling by
 * poll_share_ns. That bounds the share of a core that polling can take.
 */
void agenda_plan(struct agenda *agenda, struct task *task, int64_t look_at, int64_t poll_share_ns,
                 int64_t now);

/* It is no longer due, and has no timer. */
void agenda_unplan(struct agenda *agenda, struct task *task);

/* Has the patrol visit this many tasks, or all if there are fewer. */
void agenda_patrol(struct agenda *agenda, size_t count);

/* Makes due one task whose time has come, and one that the patrol is to visit, if there are any. */
void agenda_advance(struct agenda *agenda, int64_t now);

/* Starts a new lap and says so, if the patrol has visited every task in the last. */
bool agenda_renew_lap(struct agenda *agenda);

static inline bool task_is_due(const struct task *task)
{
	return task->due_link.next != &task->due_link;
}

/* The one that has been due longest, or NULL. */
static inline struct task *agenda_first_due(const struct agenda *agenda)
{
	return agenda->due.next == &agenda->due
	               ? NULL
	               : cds_list_first_entry(&agenda->due, struct task, due_link);
}

/* Whether the first timer is at this time, and is worth spinning for. */
static inline bool agenda_is_punctual_at(const struct agenda *agenda, int64_t time)
{
	return agenda->timers.count && timeline_start(&agenda->timers) == time &&
	       timeline_first(&agenda->timers, struct task, timer)->is_punctual;
}

/* When agenda_advance() will next do something: 0, a time, or NEVER. */
static inline int64_t agenda_next_time(const struct agenda *agenda)
{
	return agenda->patrol_left ? 0 : timeline_start(&agenda->timers);
}

#endif
