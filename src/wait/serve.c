/* SPDX-License-Identifier: MIT */
#include "wait/serve.h"

#include "table/health.h"
#include "wait/queue.h"

/* Moves a waiter between its group's line and its key's own. The keeper serves it there next. */
static int change_line(struct wait_state *waits, struct waiter *waiter)
{
	waiter->is_in_own_line = !waiter->is_in_own_line;

	int error = queue_join(waits, waiter);

	if (!error)
		queue_bucket(waits, waiter->queue)->look_at = 0;
	return error;
}

static int try_for(struct wait_state *waits, struct waiter *waiter, struct grant_result *out)
{
	const struct request *request = waiter->request;
	const struct grant_terms terms = {
		.caller = {.since = request->since, .awaited = &waits->awaited},
		.coarse_now = table_coarse_now(waits->table),
		.ttl_ns = request->ttl_ns,
		.wants_token = request->flags & DOMLOCK_TOKEN,
	};
	int error = health_check(waits->table, terms.coarse_now);

	return error ? error
	             : grant_try(waits->limiter, &waiter->key, &waiter->policy, &terms, out);
}

static void serve(struct wait_state *waits, struct queue *queue)
{
	/* Finishing its last request frees the queue, and clears this. */
	for (waits->serving = queue; (queue = waits->serving);) {
		struct waiter *waiter = queue_first(queue);
		struct request *request = waiter->request;
		struct grant_result grant = {0};
		int status = try_for(waits, waiter, &grant);

		if (status == -EAGAIN && grant.refusal.binds_key_alone != waiter->is_in_own_line &&
		    !(status = change_line(waits, waiter)))
			continue;
		if (status == -EAGAIN) {
			struct bucket *bucket = queue_bucket(waits, queue);

			queue->refusal = grant.refusal;
			bucket->look_at = earlier(bucket->look_at, grant.refusal.look_at);
			waits->serving = NULL;
		} else {
			request->result.index = (uint32_t)(waiter - request->waiters);
			result_note(waits->table, &request->result, status, &grant);
			request_finish(waits, request, status);
		}
	}
}

/* A permit that was freed before the request stood in line rang nobody, so it looks again. */
static void serve_new_request(struct wait_state *waits, struct request *request)
{
	/* From the key that the first try picked at random. */
	size_t start = request->result.index;

	for (size_t i = 0; i < request->count && request_is_pending(request); i++) {
		struct waiter *waiter = &request->waiters[(start + i) % request->count];

		if (queue_first(waiter->queue) == waiter)
			serve(waits, waiter->queue);
	}
}

int serve_submit(struct wait_state *waits, const struct first_try *first, domlock_ticket *out)
{
	struct request *request = request_new(first);

	wait_state_lock(waits);

	int error = request ? request_start(waits, request, first) : error_plain(-ENOMEM);

	if (!error) {
		serve_new_request(waits, request);
		*out = request->result.ticket;
	}
	wait_state_unlock(waits);
	if (error)
		request_discard(waits, request, first);
	return error;
}

/* Serving one queue may free others, so those still to do wait in a list of their own. */
static void serve_bucket(struct wait_state *waits, struct bucket *bucket)
{
	struct cds_list_head to_do;

	CDS_INIT_LIST_HEAD(&to_do);
	cds_list_splice(&bucket->queues, &to_do);
	CDS_INIT_LIST_HEAD(&bucket->queues);
	bucket->look_at = NEVER;
	while (!cds_list_empty(&to_do)) {
		struct queue *queue = cds_list_first_entry(&to_do, struct queue, link);

		cds_list_del(&queue->link);
		cds_list_add_tail(&queue->link, &bucket->queues);
		serve(waits, queue);
	}
}

void serve_queues(struct wait_state *waits, uint64_t lines, int64_t now)
{
	/* From a bucket picked by the clock, so that no key of a batch is always tried first. */
	for (uint64_t i = 0; i < LINE_BUCKETS; i++) {
		uint64_t index = (i + (uint64_t)(now / MICROSECOND)) % LINE_BUCKETS;

		if (lines >> index & 1 || waits->buckets[index].look_at <= now)
			serve_bucket(waits, &waits->buckets[index]);
	}
}
