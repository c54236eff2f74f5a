/* SPDX-License-Identifier: MIT */
#include "wait/calls.h"

#include "table/health.h"

#include <string.h>

int wait_submit(struct wait_state *waits, const struct first_try *first, domlock_ticket *out)
{
	struct server *server = &waits->server;
	struct request *request = request_new(first);
	int error = request ? 0 : error_plain(-ENOMEM);

	wait_state_lock(waits);
	if (!error && atomic_load(&waits->is_shut))
		error = -ECANCELED;
	if (!error && !(error = requests_start(&server->requests, request, first))) {
		serve_new_request(server, request);
		*out = request->result.ticket;
	}
	wait_state_unlock(waits);
	if (error) {
		result_give_back(server->limiter, &first->result);
		request_free(request);
	}
	return error;
}

static void sleep_on(struct wait_state *waits, struct request *request, int64_t timeout_ns)
{
	int64_t now = table_now(waits->table);
	int64_t deadline = deadline_after(now, timeout_ns);

	/* Only we can collect it now, so it outlasts the unlocking. */
	request->has_sleeper = true;
	wait_state_unlock(waits);
	for (; !atomic_load(&request->is_finished) && now < deadline; now = table_now(waits->table))
		futex_wait(&request->is_finished, false, deadline - now);
	wait_state_lock(waits);
	request->has_sleeper = false;
}

int wait_for_ticket(struct wait_state *waits, domlock_ticket ticket, int64_t timeout_ns,
                    struct domlock_result *out)
{
	struct requests *requests = &waits->server.requests;
	int status = -EINPROGRESS;

	wait_state_lock(waits);

	struct request *request = tickets_find(&requests->tickets, ticket);

	if (!request) {
		status = error_set(-ENOENT, "no request has that ticket");
	} else if (!(request->flags & DOMLOCK_BY_TICKET)) {
		status = error_set(-EINVAL, "the request was submitted without DOMLOCK_BY_TICKET");
	} else if (request->has_sleeper) {
		status = error_set(-EINVAL, "another thread is waiting for that ticket");
	} else {
		if (request_is_pending(request) && timeout_ns)
			sleep_on(waits, request, timeout_ns);
		if (!request_is_pending(request)) {
			requests_collect(requests, request, out);
			status = out->status;
		}
	}
	wait_state_unlock(waits);
	return status;
}

int wait_next_result(struct wait_state *waits, struct domlock_result *out)
{
	struct requests *requests = &waits->server.requests;

	wait_state_lock(waits);

	bool has_result = !cds_list_empty(&requests->results);

	if (has_result)
		requests_collect(requests,
		                 cds_list_first_entry(&requests->results, struct request, link),
		                 out);
	wait_state_unlock(waits);
	return has_result ? 0 : -EAGAIN;
}

int wait_cancel(struct wait_state *waits, domlock_ticket ticket)
{
	struct requests *requests = &waits->server.requests;

	wait_state_lock(waits);

	struct request *request = tickets_find(&requests->tickets, ticket);

	if (request)
		requests_cancel(requests, request);
	wait_state_unlock(waits);
	return request ? 0 : error_set(-ENOENT, "no request has that ticket");
}

void wait_shutdown(struct wait_state *waits)
{
	wait_state_lock(waits);
	atomic_store(&waits->is_shut, true);
	requests_finish_all(&waits->server.requests, -ECANCELED);
	watch_wake_label_waiters(&waits->watch);
	wait_state_unlock(waits);
}

void wait_abandon(struct wait_state *waits)
{
	wait_state_lock(waits);
	server_clear(&waits->server);
	wait_state_unlock(waits);
}

void wait_watch(struct wait_state *waits, uint32_t types)
{
	wait_state_lock(waits);
	watch_set(&waits->watch, types);
	wait_state_unlock(waits);
}

int wait_next_event(struct wait_state *waits, struct domlock_event *out)
{
	wait_state_lock(waits);

	bool has_event = watch_next(&waits->watch, out);

	wait_state_unlock(waits);
	if (has_event)
		return 0;
	return atomic_load(&waits->table->fault) ? health_verify(waits->table) : -EAGAIN;
}

static bool label_is_present(const struct table *table, const char *label)
{
	struct domlock_member_info info;

	for (uint32_t member = 0; member < members_end(table); member++)
		if (member != table->self && member_is_alive(table, member) &&
		    member_read(table, member, &info) && strcmp(info.label, label) == 0)
			return true;
	return false;
}

static void count_label_waiter(struct wait_state *waits, int change)
{
	wait_state_lock(waits);
	watch_count_label_waiter(&waits->watch, change);
	wait_state_unlock(waits);
}

int wait_for_label(struct wait_state *waits, const char *label, bool present, int64_t timeout_ns)
{
	struct table *table = waits->table;
	int64_t deadline = deadline_after(table_now(table), timeout_ns);
	int result = -EINPROGRESS;

	count_label_waiter(waits, 1);
	while (result == -EINPROGRESS) {
		uint32_t rounds = atomic_load(&waits->watch.rounds);
		int64_t now = table_now(table);

		if (atomic_load(&waits->is_shut))
			result = -ECANCELED;
		else if (atomic_load(&table->fault))
			result = health_verify(table);
		else if (label_is_present(table, label) == present)
			result = 0;
		else if (now >= deadline)
			result = timeout_ns ? -ETIMEDOUT : -EAGAIN;
		else
			futex_wait(&waits->watch.rounds, rounds, deadline - now);
	}
	count_label_waiter(waits, -1);
	return result;
}
