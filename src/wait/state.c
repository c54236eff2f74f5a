/* SPDX-License-Identifier: MIT */
#include "wait/state.h"

#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

void wait_state_init(struct wait_state *waits, struct limiter *limiter)
{
	waits->table = &limiter->table;
	pthread_mutex_init(&waits->gate, NULL);
	pthread_mutex_init(&waits->mutex, NULL);
	server_init(&waits->server, limiter);
	waits->watch.table = waits->table;
	waits->watch.awaited = &waits->server.awaited.named;
	descriptor_init(&waits->signal);
}

int64_t wait_state_next_time(const struct wait_state *waits)
{
	const struct server *server = &waits->server;
	int64_t time = earlier(serve_next_time(server), watch_next_time(&waits->watch));

	return server->queues.heartbeat ? earlier(time, server->queues.heartbeat + LINE_HEARTBEAT)
	                                : time;
}

static void update_signal(struct wait_state *waits)
{
	bool has_news =
		!cds_list_empty(&waits->server.requests.results) || watch_has_news(&waits->watch);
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
	serve_show_want(&waits->server);

	bool must_wake =
		waits->asleep_until && (wait_state_next_time(waits) < waits->asleep_until ||
	                                awaited_has_grown(&waits->server.awaited));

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
