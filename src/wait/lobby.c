/* SPDX-License-Identifier: MIT */
#include "wait/lobby.h"

#include "wait/request.h"

#include <string.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

void lobby_init(struct lobby *lobby, struct limiter *limiter)
{
	lobby->limiter = limiter;
	lobby->table = &limiter->table;
	pthread_mutex_init(&lobby->mutex, NULL);
	for (int i = 0; i < LINE_BUCKETS; i++) {
		list_init(&lobby->buckets[i].queues);
		lobby->buckets[i].look_at = NEVER;
	}
	list_init(&lobby->deadlines);
	list_init(&lobby->results);
	descriptor_init(&lobby->signal);
	lobby->heartbeat_at = NEVER;
}

int64_t lobby_next_due(const struct lobby *lobby)
{
	int64_t due = earlier(lobby->verify_at, lobby->heartbeat_at);

	for (int i = 0; i < LINE_BUCKETS; i++)
		due = earlier(due, lobby->buckets[i].look_at);
	if (!list_is_empty(&lobby->deadlines))
		due = earlier(due,
		              LIST_ITEM(lobby->deadlines.next, struct request, link)->deadline);
	return lobby->cursor.give_up_at ? earlier(due, lobby->cursor.give_up_at) : due;
}

static void update_signal(struct lobby *lobby)
{
	bool has_news = !list_is_empty(&lobby->results) || lobby->has_event ||
	                (lobby->event_types && atomic_load(&lobby->table->fault));
	uint64_t count = 1;

	if (lobby->signal.fd < 0 || has_news == lobby->is_signalled)
		return;
	/* libc's read() and write() are cancellation points. */
	syscall(has_news ? SYS_write : SYS_read, descriptor_get(&lobby->signal), &count,
	        sizeof(count));
	lobby->is_signalled = has_news;
}

void lobby_unlock(struct lobby *lobby)
{
	/* `asleep_until` is zero once the keeper has been told to wake. */
	bool must_wake = lobby->asleep_until &&
	                 (lobby_next_due(lobby) < lobby->asleep_until ||
	                  memcmp(&lobby->awaited, &lobby->armed, sizeof(lobby->armed)) != 0);

	if (must_wake)
		lobby->asleep_until = 0;
	update_signal(lobby);
	pthread_mutex_unlock(&lobby->mutex);
	if (must_wake)
		member_ring(lobby->table, lobby->table->self, 0);
}

int lobby_fd(struct lobby *lobby)
{
	int result = 0, cancel_state;

	lobby_lock(lobby);
	if (descriptor_get(&lobby->signal) < 0) {
		pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
		descriptor_close(&lobby->signal);
		lobby->is_signalled = false;
		forks_hold();
		if (descriptor_adopt(&lobby->signal, eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) < 0)
			result = error_from_errno("create", "an eventfd");
		forks_allow();
		pthread_setcancelstate(cancel_state, NULL);
	}
	if (!result)
		result = lobby->signal.fd;
	lobby_unlock(lobby);
	return result;
}
