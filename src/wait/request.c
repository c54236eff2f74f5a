/* SPDX-License-Identifier: MIT */
#include "wait/request.h"

#include "permit/permit.h"
#include "wait/shuttle.h"

#include <stdlib.h>

void result_note(const struct table *table, struct domlock_result *result, uint32_t choice,
                 int status, const struct grant_result *grant)
{
	const struct refusal none = {0}, *refusal = status == -EAGAIN ? &grant->refusal : &none;

	/* Either there is one choice, or each has one target. */
	result->index = choice + (status ? refusal->line.target : grant->target);
	result->reason = refusal->reason;
	result->scope = refusal->line.scope;
	result->window_ns = refusal->window_ns;
	result->retry_ns = status == 0 ? 0 : -1;
	if (refusal->retry_at)
		result->retry_ns = later(refusal->retry_at - table_now(table), 0);
	if (status == 0) {
		result->permit = grant->permit;
		result->token = grant->token;
		result->waited_ns = grant->waited_ns;
		result->previous = grant->previous;
	}
}

void result_give_back(struct limiter *limiter, const struct domlock_result *result)
{
	if (result->permit)
		permit_release(limiter, result->permit,
		               (struct release_terms){.ending = result->previous});
}

static struct key *keys_of(struct request *request)
{
	return (struct key *)(void *)&request->choices[request->count];
}

void request_free(struct request *request)
{
	if (!request)
		return;
	for (size_t i = 0; i < request->key_count; i++)
		key_drop(&keys_of(request)[i]);
	free(request->cause);
	free(request);
}

struct request *request_new(const struct first_try *first)
{
	size_t key_count = must_wait(first, first->result.status) ? first->terms.count : 0;
	size_t count = key_count && first->terms.flags & DOMLOCK_ALL ? 1 : key_count;
	struct request *request = calloc(1, sizeof(*request) + count * sizeof(struct choice) +
	                                            key_count * sizeof(struct key));

	if (!request)
		return NULL;
	CDS_INIT_LIST_HEAD(&request->link);
	request->result = first->result;
	request->ttl_ns = first->terms.ttl_ns;
	request->flags = first->terms.flags;
	request->priority = first->terms.priority;
	request->cost = (uint32_t)first->terms.cost;
	request->favourite = first->choice;
	request->has_lacked_room = first->result.status == -ENOSPC;
	request->count = count;
	for (size_t i = 0; i < count; i++) {
		struct choice *choice = &request->choices[i];

		choice->waiter = (struct waiter){.request = request, .choice = choice};
		choice->line = i == first->choice ? first->line : (struct line_id){0};
		choice->keys = &keys_of(request)[i];
		choice->key_count = key_count / count;
		choice->policy = first->policies[i];
	}
	for (; request->key_count < key_count; request->key_count++) {
		if (key_copy(&keys_of(request)[request->key_count],
		             &first->keys[request->key_count])) {
			request_free(request);
			return NULL;
		}
	}
	return request;
}

void requests_init(struct requests *requests, struct queues *queues)
{
	requests->queues = queues;
	CDS_INIT_LIST_HEAD(&requests->results);
}

void requests_clear(struct requests *requests)
{
	uint32_t cursor = 0;

	for (struct request *request; (request = tickets_next(&requests->tickets, &cursor));) {
		result_give_back(requests->queues->limiter, &request->result);
		request_free(request);
	}
	tickets_clear(&requests->tickets);
	timeline_clear(&requests->deadlines);
	CDS_INIT_LIST_HEAD(&requests->results);
}

static void stop_waiting(struct requests *requests, struct request *request)
{
	for (size_t i = 0; i < request->count; i++)
		shuttle_leave(requests->queues, &request->choices[i]);
	timeline_remove(&requests->deadlines, &request->deadline);
}

static int start_waiting(struct requests *requests, struct request *request, int64_t timeout_ns)
{
	if (timeout_ns != DOMLOCK_FOREVER &&
	    !timeline_reserve(&requests->deadlines, requests->deadlines.count + 1))
		return error_plain(-ENOMEM);
	request->result.status = -EINPROGRESS;
	request->since = table_now(&requests->queues->limiter->table);
	for (size_t i = 0; i < request->count; i++) {
		int error = shuttle_join(requests->queues, &request->choices[i]);

		if (error) {
			stop_waiting(requests, request);
			return error;
		}
	}

	int64_t deadline = deadline_after(request->since, timeout_ns);

	if (deadline != NEVER)
		timeline_add(&requests->deadlines, &request->deadline, deadline);
	return 0;
}

int requests_start(struct requests *requests, struct request *request,
                   const struct first_try *first)
{
	int error = tickets_issue(&requests->tickets, request);

	if (error)
		return error;
	if (!request->count)
		requests_finish(requests, request, first->result.status);
	else if ((error = start_waiting(requests, request, first->terms.timeout_ns)))
		tickets_retire(&requests->tickets, request);
	return error;
}

void requests_finish(struct requests *requests, struct request *request, int status)
{
	if (status && request->since)
		request->result.waited_ns =
			table_now(&requests->queues->limiter->table) - request->since;
	if (status && status != -EAGAIN && status != -ETIMEDOUT && status != -ECANCELED)
		request->cause = strdup(domlock_explain(status));
	request->result.status = status;
	stop_waiting(requests, request);

	if (!(request->flags & DOMLOCK_BY_TICKET))
		cds_list_add_tail(&request->link, &requests->results);
	atomic_store(&request->is_finished, true);
	if (request->has_sleeper)
		futex_wake_all(&request->is_finished);
}

void requests_finish_all(struct requests *requests, int status)
{
	uint32_t cursor = 0;

	for (struct request *request; (request = tickets_next(&requests->tickets, &cursor));)
		if (request_is_pending(request))
			requests_finish(requests, request, status);
}

void requests_cancel(struct requests *requests, struct request *request)
{
	struct domlock_result *result = &request->result;

	if (request_is_pending(request)) {
		requests_finish(requests, request, -ECANCELED);
		return;
	}
	result_give_back(requests->queues->limiter, result);
	result->permit = result->token = result->previous = 0;
	result->status = -ECANCELED;
	free(request->cause);
	request->cause = NULL;
}

void requests_collect(struct requests *requests, struct request *request,
                      struct domlock_result *out)
{
	*out = request->result;
	if (request->cause)
		error_record(out->status, "%s", request->cause);
	cds_list_del(&request->link);
	tickets_retire(&requests->tickets, request);
	request_free(request);
}
