/* SPDX-License-Identifier: MIT */
/*
 * Whoever waits for a slot has no bell to be rung on, so it polls. Sleeping on
 * the members' life words instead would wake every waiter at each exit.
 */
#include "table/slot.h"

#include "table/membership.h"

#include <time.h>

/* The kernel may take this long to tear down a large process and free its slot. */
enum { HAND_OVER_POLLS = 250 };

#define POLL_LEAST MILLISECOND
#define POLL_MOST (250 * MILLISECOND)

/* A table this large that has no spare slots can afford to have one left free. */
enum { ROOMY = 32 };

static uint32_t slots_allowed(const struct table *table, bool is_operator, bool may_wait)
{
	if (is_operator)
		return table->member_count;
	/* It is those who wait, such as a flood of jobs, that would keep every slot taken. */
	if (may_wait && !table->constants.spare_members && table->member_count >= ROOMY)
		return table->member_count - 1;
	return members_max(table);
}

static void sleep_for(int64_t span_ns)
{
	nanosleep(&(struct timespec){.tv_nsec = (long)span_ns}, NULL);
}

/* 0, -EUSERS, -EAGAIN as for slot_take(), or -EIDRM. */
static int try_slots(struct table *table, uint32_t slots)
{
	for (int polls = 0;; polls++) {
		int error = member_reserve(table, slots);

		/* Pairs with domlock_remove(), which unlinks only with every slot's lock. */
		if (file_verify(&table->file) != 0)
			return -EAGAIN;
		if (error != -EAGAIN)
			return error;
		if (polls == HAND_OVER_POLLS)
			return file_is_locked(&table->file, LOCK_REMOVAL, 1)
			               ? error_set(-EIDRM, "%.300s is being removed",
			                           table->file.path)
			               : -EUSERS;
		sleep_for(POLL_LEAST);
	}
}

int slot_take(struct table *table, bool is_operator, int64_t timeout_ns)
{
	int64_t since = table_now(table), deadline = deadline_after(since, timeout_ns);
	uint32_t slots = slots_allowed(table, is_operator, timeout_ns != 0);
	bool has_waited = false;
	int error;

	while ((error = try_slots(table, slots)) == -EUSERS) {
		int64_t now = table_now(table);

		if (!has_waited)
			table_count(table, COUNT_FULL);
		has_waited = true;
		if (!timeout_ns)
			return table_lacks(table, ROOM_MEMBERS);
		if (now >= deadline)
			return table_lacks_as(-ETIMEDOUT, table, ROOM_MEMBERS);

		/* Polling so lengthens a wait by an eighth at most. */
		int64_t period = earlier(later((now - since) / 8, POLL_LEAST), POLL_MOST);

		sleep_for(earlier(period, deadline - now));
	}
	/* To start again would make a new table, without the rules that the caller waited under. */
	return error == -EAGAIN && has_waited
	               ? error_set(-EIDRM, "%.300s was removed or replaced; open it again",
	                           table->file.path)
	               : error;
}
