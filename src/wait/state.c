/* SPDX-License-Identifier: MIT */
#include "wait/state.h"

#include "wait/waiter.h"

#include <string.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

void wait_state_init(struct wait_state *waits, struct limiter *limiter)
{
	waits->limiter = limiter;
	waits->table = &limiter->table;
	pthread_mutex_init(&waits->mutex, NULL);
	for (int i = 0; i < LINE_BUCKETS; i++) {
		CDS_INIT_LIST_HEAD(&waits->buckets[i].queues);
		waits->buckets[i].look_at = NEVER;
	}
	CDS_INIT_LIST_HEAD(&waits->deadlines);
	CDS_INIT_LIST_HEAD(&waits->results);
	descriptor_init(&waits->signal);
	waits->heartbeat_at = NEVER;
}

int64_t wait_state_next_due(struct wait_state *waits)
{
	int64_t due = earlier(waits->verify_at, waits->heartbeat_at);

	for (int i = 0; i < LINE_BUCKETS; i++)
		due = earlier(due, waits->buckets[i].look_at);
	if (!cds_list_empty(&waits->deadlines))
		due = earlier(
			due,
			cds_list_first_entry(&waits->deadlines, struct request, link)->deadline);
	return waits->cursor.give_up_at ? earlier(due, waits->cursor.give_up_at) : due;
}

static void update_signal(struct wait_state *waits)
{
	bool has_news = !cds_list_empty(&waits->results) || waits->has_event ||
	                (waits->event_types && atomic_load(&waits->table->fault));
	uint64_t count = 1;

	if (waits->signal.fd < 0 || has_news == waits->is_signalled)
		return;
	/* libc's read() and write() are cancellation points. */
	syscall(has_news ? SYS_write : SYS_read, descriptor_get(&waits->signal), &count,
	        sizeof(count));
	waits->is_signalled = has_news;
}

void wait_state_unlock(struct wait_state *waits)
{
	/* `asleep_until` is zero once the keeper has been told to wake. */
	bool must_wake = waits->asleep_until &&
	                 (wait_state_next_due(waits) < waits->asleep_until ||
	                  memcmp(&waits->awaited, &waits->armed, sizeof(waits->armed)) != 0);

	if (must_wake)
		waits->asleep_until = 0;
	update_signal(waits);
	pthread_mutex_unlock(&waits->mutex);
	if (must_wake)
		member_ring(waits->table, waits->table->self, 0);
}

int wait_state_fd(struct wait_state *waits)
{
	int result = 0, cancel_state;

	wait_state_lock(waits);
	if (descriptor_get(&waits->signal) < 0) {
		pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
		descriptor_close(&waits->signal);
		waits->is_signalled = false;
		forks_hold();
		if (descriptor_adopt(&waits->signal, eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) < 0)
			result = error_from_errno("create", "an eventfd");
		forks_allow();
		pthread_setcancelstate(cancel_state, NULL);
	}
	if (!result)
		result = waits->signal.fd;
	wait_state_unlock(waits);
	return result;
}
