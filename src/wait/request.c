/* SPDX-License-Identifier: MIT */
#include "wait/request.h"

#include "permit/permit.h"
#include "wait/queue.h"

#include <stdlib.h>

/* A ticket: generation << 32 | index + 1. */
enum { TICKET_INDEX_BITS = 32, TICKETS_LEAST = 16, TICKETS_MAX = 1 << 24 };

static void note_refusal(const struct table *table, struct domlock_result *result,
                         const struct refusal *refusal)
{
	result->reason = refusal->reason;
	result->retry_ns = refusal->retry_at ? later(refusal->retry_at - table_now(table), 0) : -1;
}

void result_note(const struct table *table, struct domlock_result *result, int status,
                 const struct grant_result *grant)
{
	result->reason = DOMLOCK_READY;
	result->retry_ns = status == 0 ? 0 : -1;
	if (status == -EAGAIN)
		note_refusal(table, result, &grant->refusal);
	if (status == 0) {
		result->permit = grant->permit;
		result->token = grant->token;
		result->waited_ns = grant->waited_ns;
		result->previous = grant->previous;
	}
}

static bool must_wait(const struct first_try *first)
{
	return first->result.status == -EAGAIN && first->terms.timeout_ns != 0;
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

struct request *request_new(const struct first_try *first)
{
	size_t count = must_wait(first) ? first->terms.count : 0;
	struct request *request = calloc(1, sizeof(*request) + count * sizeof(struct waiter));

	if (!request)
		return NULL;
	CDS_INIT_LIST_HEAD(&request->link);
	request->result = first->result;
	request->ttl_ns = first->terms.ttl_ns;
	request->flags = first->terms.flags;
	for (; request->count < count; request->count++) {
		struct waiter *waiter = &request->waiters[request->count];

		waiter->request = request;
		waiter->policy = first->policies[request->count];
		if (key_copy(&waiter->key, &first->keys[request->count]) != 0) {
			request_free(request);
			return NULL;
		}
	}
	return request;
}

static int issue_ticket(struct wait_state *waits, struct request *request)
{
	if (waits->first_unused == waits->ticket_count) {
		uint32_t count = waits->ticket_count ? 2 * waits->ticket_count : TICKETS_LEAST;
		struct ticket *tickets = count <= TICKETS_MAX
		                                 ? realloc(waits->tickets, count * sizeof(*tickets))
		                                 : NULL;

		if (!tickets)
			return error_plain(-ENOMEM);
		for (uint32_t i = waits->ticket_count; i < count; i++)
			tickets[i] = (struct ticket){.next_unused = i + 1};
		waits->tickets = tickets;
		waits->ticket_count = count;
	}

	uint32_t index = waits->first_unused;
	struct ticket *ticket = &waits->tickets[index];

	waits->first_unused = ticket->next_unused;
	ticket->request = request;
	request->result.ticket = (uint64_t)++ticket->generation << TICKET_INDEX_BITS | (index + 1);
	return 0;
}

static void retire_ticket(struct wait_state *waits, const struct request *request)
{
	uint32_t index = (uint32_t)request->result.ticket - 1;

	waits->tickets[index].request = NULL;
	waits->tickets[index].next_unused = waits->first_unused;
	waits->first_unused = index;
}

static struct request *find(const struct wait_state *waits, domlock_ticket ticket)
{
	uint32_t index = (uint32_t)ticket - 1;
	struct request *request =
		index < waits->ticket_count ? waits->tickets[index].request : NULL;

	return request && request->result.ticket == ticket ? request : NULL;
}

static void leave_queues(struct wait_state *waits, struct request *request)
{
	for (size_t i = 0; i < request->count; i++)
		queue_leave(waits, &request->waiters[i]);
	cds_list_del_init(&request->link);
}

void request_finish(struct wait_state *waits, struct request *request, int status)
{
	if (status && request->since)
		request->result.waited_ns = table_now(waits->table) - request->since;
	if (status && status != -EAGAIN && status != -ETIMEDOUT && status != -ECANCELED)
		request->cause = strdup(domlock_explain(status));
	request->result.status = status;
	leave_queues(waits, request);

	if (!(request->flags & DOMLOCK_BY_TICKET))
		cds_list_add_tail(&request->link, &waits->results);
	atomic_store(&request->is_finished, true);
	if (request->has_sleeper)
		futex_wake_all(&request->is_finished);
}

/* From the back, where a stream of equal timeouts belongs. */
static void note_deadline(struct wait_state *waits, struct request *request)
{
	struct cds_list_head *before;

	cds_list_for_each_prev (before, &waits->deadlines)
		if (cds_list_entry(before, struct request, link)->deadline <= request->deadline)
			break;
	cds_list_add(&request->link, before);
}

static int join_queues(struct wait_state *waits, struct request *request, int64_t timeout_ns)
{
	request->result.status = -EINPROGRESS;
	request->since = table_now(waits->table);
	request->deadline = deadline_after(request->since, timeout_ns);
	for (size_t i = 0; i < request->count; i++) {
		int error = queue_join(waits, &request->waiters[i]);

		if (error) {
			leave_queues(waits, request);
			return error;
		}
	}
	if (request->deadline != NEVER)
		note_deadline(waits, request);
	return 0;
}

/* For a permit that the caller never saw: the next holder still hears of a loss. */
static void give_back(struct wait_state *waits, const struct domlock_result *result)
{
	if (result->permit)
		permit_release(waits->limiter, result->permit,
		               (struct release_terms){.ending = result->previous});
}

int request_start(struct wait_state *waits, struct request *request, const struct first_try *first)
{
	int error = atomic_load(&waits->is_shut) ? -ECANCELED : issue_ticket(waits, request);

	if (error)
		return error;
	if (!must_wait(first))
		request_finish(waits, request, first->result.status);
	else if ((error = join_queues(waits, request, first->terms.timeout_ns)))
		retire_ticket(waits, request);
	return error;
}

void request_discard(struct wait_state *waits, struct request *request,
                     const struct first_try *first)
{
	give_back(waits, &first->result);
	request_free(request);
}

static void collect(struct wait_state *waits, struct request *request, struct domlock_result *out)
{
	*out = request->result;
	if (request->cause)
		error_record(out->status, "%s", request->cause);
	cds_list_del_init(&request->link);
	retire_ticket(waits, request);
	request_free(request);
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

int request_wait(struct wait_state *waits, domlock_ticket ticket, int64_t timeout_ns,
                 struct domlock_result *out)
{
	int status = -EINPROGRESS;

	wait_state_lock(waits);

	struct request *request = find(waits, ticket);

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
			collect(waits, request, out);
			status = out->status;
		}
	}
	wait_state_unlock(waits);
	return status;
}

int request_next(struct wait_state *waits, struct domlock_result *out)
{
	wait_state_lock(waits);

	bool has_result = !cds_list_empty(&waits->results);

	if (has_result)
		collect(waits, cds_list_first_entry(&waits->results, struct request, link), out);
	wait_state_unlock(waits);
	return has_result ? 0 : -EAGAIN;
}

int request_cancel(struct wait_state *waits, domlock_ticket ticket)
{
	wait_state_lock(waits);

	struct request *request = find(waits, ticket);

	if (request_is_pending(request)) {
		request_finish(waits, request, -ECANCELED);
	} else if (request) {
		struct domlock_result *result = &request->result;

		give_back(waits, result);
		result->permit = result->token = result->previous = 0;
		result->status = -ECANCELED;
		free(request->cause);
		request->cause = NULL;
	}
	wait_state_unlock(waits);
	return request ? 0 : error_set(-ENOENT, "no request has that ticket");
}

void requests_finish_all(struct wait_state *waits, int status)
{
	for (uint32_t i = 0; waits->queue_count && i < waits->ticket_count; i++)
		if (request_is_pending(waits->tickets[i].request))
			request_finish(waits, waits->tickets[i].request, status);
}

void requests_time_out(struct wait_state *waits, int64_t now)
{
	while (!cds_list_empty(&waits->deadlines)) {
		struct request *request =
			cds_list_first_entry(&waits->deadlines, struct request, link);

		if (request->deadline > now)
			break;
		note_refusal(waits->table, &request->result,
		             &request->waiters[request->result.index].queue->refusal);
		table_count(waits->table, COUNT_TIMEOUTS);
		request_finish(waits, request, -ETIMEDOUT);
	}
}

void requests_refile(struct wait_state *waits)
{
	for (uint32_t i = 0; i < waits->ticket_count; i++) {
		struct request *request = waits->tickets[i].request;

		for (size_t j = 0; request_is_pending(request) && j < request->count; j++) {
			int error = queue_join(waits, &request->waiters[j]);

			if (error)
				request_finish(waits, request, error);
		}
	}
}

void requests_abandon(struct wait_state *waits)
{
	struct domlock_result result;

	wait_state_lock(waits);
	for (uint32_t i = 0; i < waits->ticket_count; i++) {
		if (waits->tickets[i].request) {
			collect(waits, waits->tickets[i].request, &result);
			give_back(waits, &result);
		}
	}
	free(waits->tickets);
	waits->ticket_count = 0;
	wait_state_unlock(waits);
}
