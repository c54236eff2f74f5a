/* SPDX-License-Identifier: MIT */
#include "wait/request.h"

#include "permit/permit.h"
#include "wait/queue.h"

#include <stdlib.h>

/* A ticket: generation << 32 | index + 1. */
enum { TICKET_INDEX_BITS = 32, TICKETS_LEAST = 16, TICKETS_MAX = 1 << 24 };

void result_note(const struct table *table, struct domlock_result *result, int status,
                 const struct answer *answer)
{
	result->reason = status == -EAGAIN ? answer->reason : DOMLOCK_READY;
	result->retry_ns = status == 0 ? 0 : -1;
	if (status == -EAGAIN && answer->retry_at)
		result->retry_ns = later(answer->retry_at - table_now(table), 0);
	if (status == 0) {
		result->permit = answer->permit;
		result->token = answer->token;
		result->waited_ns = answer->waited_ns;
		result->previous = answer->previous;
	}
}

static bool is_pending(const struct request *request)
{
	return request && request->result.status == -EINPROGRESS;
}

static void request_free(struct request *request)
{
	if (!request)
		return;
	for (size_t i = 0; i < request->count; i++)
		key_drop(&request->waiters[i].key);
	free(request->cause);
	free(request);
}

static struct request *request_new(const struct domlock_request *terms, const struct key *keys,
                                   size_t count)
{
	struct request *request = calloc(1, sizeof(*request) + count * sizeof(struct waiter));

	if (!request)
		return NULL;
	list_init(&request->link);
	request->ttl_ns = terms->ttl_ns;
	request->flags = terms->flags;
	for (; request->count < count; request->count++) {
		struct waiter *waiter = &request->waiters[request->count];

		waiter->request = request;
		if (key_copy(&waiter->key, &keys[request->count]) != 0) {
			request_free(request);
			return NULL;
		}
	}
	return request;
}

static int issue_ticket(struct lobby *lobby, struct request *request)
{
	if (lobby->first_unused == lobby->ticket_count) {
		uint32_t count = lobby->ticket_count ? 2 * lobby->ticket_count : TICKETS_LEAST;
		struct ticket *tickets = count <= TICKETS_MAX
		                                 ? realloc(lobby->tickets, count * sizeof(*tickets))
		                                 : NULL;

		if (!tickets)
			return error_plain(-ENOMEM);
		for (uint32_t i = lobby->ticket_count; i < count; i++)
			tickets[i] = (struct ticket){.next_unused = i + 1};
		lobby->tickets = tickets;
		lobby->ticket_count = count;
	}

	uint32_t index = lobby->first_unused;
	struct ticket *ticket = &lobby->tickets[index];

	lobby->first_unused = ticket->next_unused;
	ticket->request = request;
	request->result.ticket = (uint64_t)++ticket->generation << TICKET_INDEX_BITS | (index + 1);
	return 0;
}

static void retire_ticket(struct lobby *lobby, const struct request *request)
{
	uint32_t index = (uint32_t)request->result.ticket - 1;

	lobby->tickets[index].request = NULL;
	lobby->tickets[index].next_unused = lobby->first_unused;
	lobby->first_unused = index;
}

static struct request *find(const struct lobby *lobby, domlock_ticket ticket)
{
	uint32_t index = (uint32_t)ticket - 1;
	struct request *request =
		index < lobby->ticket_count ? lobby->tickets[index].request : NULL;

	return request && request->result.ticket == ticket ? request : NULL;
}

static void leave_queues(struct lobby *lobby, struct request *request)
{
	for (size_t i = 0; i < request->count; i++)
		queue_leave(lobby, &request->waiters[i]);
	list_remove(&request->link);
}

void request_finish(struct lobby *lobby, struct request *request, int status)
{
	if (status && request->since)
		request->result.waited_ns = table_now(lobby->table) - request->since;
	if (status && status != -EAGAIN && status != -ETIMEDOUT && status != -ECANCELED)
		request->cause = strdup(domlock_explain(status));
	request->result.status = status;
	leave_queues(lobby, request);

	if (!(request->flags & DOMLOCK_BY_TICKET))
		list_insert_after(lobby->results.prev, &request->link);
	atomic_store(&request->is_finished, true);
	if (request->has_sleeper)
		futex_wake_all(&request->is_finished);
}

/* From the back, where a stream of equal timeouts belongs. */
static void note_deadline(struct lobby *lobby, struct request *request)
{
	struct link *before = lobby->deadlines.prev;

	while (before != &lobby->deadlines &&
	       LIST_ITEM(before, struct request, link)->deadline > request->deadline)
		before = before->prev;
	list_insert_after(before, &request->link);
}

static int join_queues(struct lobby *lobby, struct request *request, int64_t timeout_ns)
{
	request->result.status = -EINPROGRESS;
	request->since = table_now(lobby->table);
	request->deadline = deadline_after(request->since, timeout_ns);
	for (size_t i = 0; i < request->count; i++) {
		int error = queue_join(lobby, &request->waiters[i]);

		if (error) {
			leave_queues(lobby, request);
			return error;
		}
	}
	if (request->deadline != NEVER)
		note_deadline(lobby, request);

	/* A permit freed before we stood in line rang nobody. Start from the try's random pick. */
	for (size_t i = 0; i < request->count && is_pending(request); i++)
		queue_serve_if_first(
			lobby, &request->waiters[(request->result.index + i) % request->count]);
	return 0;
}

/* For a permit that the caller never saw: the next holder still hears of a mishap. */
static void give_back(struct lobby *lobby, const struct domlock_result *result)
{
	if (result->permit)
		permit_release(lobby->limiter, result->permit,
		               (struct parting){.ending = result->previous});
}

int request_submit(struct lobby *lobby, const struct domlock_request *terms, const struct key *keys,
                   const struct domlock_result *first, domlock_ticket *out)
{
	bool waits = first->status == -EAGAIN && terms->timeout_ns != 0;
	struct request *request = request_new(terms, keys, waits ? terms->count : 0);
	int error = request ? 0 : error_plain(-ENOMEM);

	lobby_lock(lobby);
	if (!error && atomic_load(&lobby->is_shut))
		error = -ECANCELED;
	if (!error) {
		request->result = *first;
		error = issue_ticket(lobby, request);
	}
	if (!error && waits && (error = join_queues(lobby, request, terms->timeout_ns)))
		retire_ticket(lobby, request);
	if (!error && !waits)
		request_finish(lobby, request, first->status);
	if (!error)
		*out = request->result.ticket;
	lobby_unlock(lobby);

	if (error) {
		give_back(lobby, first);
		request_free(request);
	}
	return error;
}

static void collect(struct lobby *lobby, struct request *request, struct domlock_result *out)
{
	*out = request->result;
	if (request->cause)
		error_record(out->status, "%s", request->cause);
	list_remove(&request->link);
	retire_ticket(lobby, request);
	request_free(request);
}

static void sleep_on(struct lobby *lobby, struct request *request, int64_t timeout_ns)
{
	int64_t now = table_now(lobby->table);
	int64_t deadline = deadline_after(now, timeout_ns);

	/* Only we can collect it now, so it outlasts the unlocking. */
	request->has_sleeper = true;
	lobby_unlock(lobby);
	for (; !atomic_load(&request->is_finished) && now < deadline; now = table_now(lobby->table))
		futex_wait(&request->is_finished, false, deadline - now);
	lobby_lock(lobby);
	request->has_sleeper = false;
}

int request_wait(struct lobby *lobby, domlock_ticket ticket, int64_t timeout_ns,
                 struct domlock_result *out)
{
	int status = -EINPROGRESS;

	lobby_lock(lobby);

	struct request *request = find(lobby, ticket);

	if (!request) {
		status = error_set(-ENOENT, "no request has that ticket");
	} else if (!(request->flags & DOMLOCK_BY_TICKET)) {
		status = error_set(-EINVAL, "the request was submitted without DOMLOCK_BY_TICKET");
	} else if (request->has_sleeper) {
		status = error_set(-EINVAL, "another thread is waiting for that ticket");
	} else {
		if (is_pending(request) && timeout_ns)
			sleep_on(lobby, request, timeout_ns);
		if (!is_pending(request)) {
			collect(lobby, request, out);
			status = out->status;
		}
	}
	lobby_unlock(lobby);
	return status;
}

int request_next(struct lobby *lobby, struct domlock_result *out)
{
	lobby_lock(lobby);

	bool has_result = !list_is_empty(&lobby->results);

	if (has_result)
		collect(lobby, LIST_ITEM(lobby->results.next, struct request, link), out);
	lobby_unlock(lobby);
	return has_result ? 0 : -EAGAIN;
}

int request_cancel(struct lobby *lobby, domlock_ticket ticket)
{
	lobby_lock(lobby);

	struct request *request = find(lobby, ticket);

	if (is_pending(request)) {
		request_finish(lobby, request, -ECANCELED);
	} else if (request) {
		struct domlock_result *result = &request->result;

		give_back(lobby, result);
		result->permit = result->token = result->previous = 0;
		result->status = -ECANCELED;
		free(request->cause);
		request->cause = NULL;
	}
	lobby_unlock(lobby);
	return request ? 0 : error_set(-ENOENT, "no request has that ticket");
}

void requests_finish_all(struct lobby *lobby, int status)
{
	for (uint32_t i = 0; lobby->queue_count && i < lobby->ticket_count; i++)
		if (is_pending(lobby->tickets[i].request))
			request_finish(lobby, lobby->tickets[i].request, status);
}

void requests_time_out(struct lobby *lobby, int64_t now)
{
	while (!list_is_empty(&lobby->deadlines)) {
		struct request *request = LIST_ITEM(lobby->deadlines.next, struct request, link);

		if (request->deadline > now)
			break;
		result_note(lobby->table, &request->result, -EAGAIN,
		            queue_refusal(request->waiters[request->result.index].queue));
		table_count(lobby->table, COUNT_TIMEOUTS);
		request_finish(lobby, request, -ETIMEDOUT);
	}
}

void requests_refile(struct lobby *lobby)
{
	for (uint32_t i = 0; i < lobby->ticket_count; i++) {
		struct request *request = lobby->tickets[i].request;

		for (size_t j = 0; is_pending(request) && j < request->count; j++) {
			int error = queue_join(lobby, &request->waiters[j]);

			if (error)
				request_finish(lobby, request, error);
		}
	}
}

void requests_abandon(struct lobby *lobby)
{
	struct domlock_result result;

	lobby_lock(lobby);
	for (uint32_t i = 0; i < lobby->ticket_count; i++) {
		if (lobby->tickets[i].request) {
			collect(lobby, lobby->tickets[i].request, &result);
			give_back(lobby, &result);
		}
	}
	free(lobby->tickets);
	lobby->ticket_count = 0;
	lobby_unlock(lobby);
}
