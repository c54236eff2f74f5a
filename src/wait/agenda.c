/* SPDX-License-Identifier: MIT */
#include "wait/agenda.h"

/* Polls fall on multiples of this, so that one wake serves many. */
#define POLL_TICK (10 * MILLISECOND)

void agenda_init(struct agenda *agenda)
{
	CDS_INIT_LIST_HEAD(&agenda->all);
	CDS_INIT_LIST_HEAD(&agenda->due);
}

void agenda_clear(struct agenda *agenda)
{
	timeline_clear(&agenda->timers);
}

bool agenda_add(struct agenda *agenda, struct task *task)
{
	if (!timeline_reserve(&agenda->timers, agenda->count + 1))
		return false;
	CDS_INIT_LIST_HEAD(&task->due_link);
	cds_list_add_tail(&task->link, &agenda->all);
	agenda->count++;
	return true;
}

static size_t fewer(size_t a, size_t b)
{
	return a < b ? a : b;
}

void agenda_remove(struct agenda *agenda, struct task *task)
{
	agenda_unplan(agenda, task);
	cds_list_del(&task->link);
	agenda->count--;
	agenda->patrol_left = fewer(agenda->patrol_left, agenda->count);
	agenda->lap_left = fewer(agenda->lap_left, agenda->count);
}

void agenda_make_due(struct agenda *agenda, struct task *task)
{
	if (!task_is_due(task))
		cds_list_add_tail(&task->due_link, &agenda->due);
}

void agenda_unplan(struct agenda *agenda, struct task *task)
{
	cds_list_del_init(&task->due_link);
	timeline_remove(&agenda->timers, &task->timer);
	agenda->poll_period_ns -= task->poll_share_ns;
	task->poll_share_ns = 0;
}

void agenda_plan(struct agenda *agenda, struct task *task, int64_t look_at, int64_t poll_share_ns,
                 int64_t now)
{
	agenda_unplan(agenda, task);
	agenda->poll_period_ns += poll_share_ns;
	task->poll_share_ns = poll_share_ns;
	if (poll_share_ns)
		look_at = earlier(look_at,
		                  ((now + agenda->poll_period_ns) / POLL_TICK + 1) * POLL_TICK);
	if (look_at != NEVER)
		timeline_add(&agenda->timers, &task->timer, look_at);
}

void agenda_patrol(struct agenda *agenda, size_t count)
{
	if (count > agenda->patrol_left)
		agenda->patrol_left = fewer(count, agenda->count);
}

void agenda_advance(struct agenda *agenda, int64_t now)
{
	if (timeline_start(&agenda->timers) <= now) {
		struct task *task = timeline_first(&agenda->timers, struct task, timer);

		timeline_remove(&agenda->timers, &task->timer);
		agenda_make_due(agenda, task);
	}
	if (agenda->patrol_left) {
		struct task *task = cds_list_first_entry(&agenda->all, struct task, link);

		cds_list_del(&task->link);
		cds_list_add_tail(&task->link, &agenda->all);
		agenda_make_due(agenda, task);
		agenda->patrol_left--;
		agenda->lap_left -= agenda->lap_left != 0;
	}
}

bool agenda_renew_lap(struct agenda *agenda)
{
	if (agenda->lap_left)
		return false;
	agenda->lap_left = agenda->count;
	return true;
}
