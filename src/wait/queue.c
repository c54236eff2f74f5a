/* SPDX-License-Identifier: MIT */
#include "wait/queue.h"

#include "permit/key_state.h"
#include "permit/place.h"
#include "table/health.h"

#include <stdlib.h>

struct queue {
	struct link link; /* in its bucket */
	struct link waiters;
	uint32_t waiting;
	struct shm_entry *entry;
	struct record_ref place;
	struct grant_result refusal; /* the latest */
};

static struct bucket *bucket_of(struct wait_state *waits, const struct shm_entry *entry)
{
	return &waits->buckets[line_bucket(waits->table, entry)];
}

static struct waiter *first_waiter(const struct queue *queue)
{
	return LIST_ITEM(queue->waiters.next, struct waiter, link);
}

/* Our place keeps the entry from being recycled, so its address stands for the key. */
static struct queue *find(struct wait_state *waits, const struct name *name)
{
	struct entry_ref ref;

	if (!index_find(&waits->table->keys, name, &ref))
		return NULL;
	LIST_EACH (link, &bucket_of(waits, ref.entry)->queues) {
		struct queue *queue = LIST_ITEM(link, struct queue, link);

		if (queue->entry == ref.entry)
			return queue;
	}
	return NULL;
}

static int create(struct wait_state *waits, const struct name *name, int64_t since,
                  struct queue **out)
{
	struct table *table = waits->table;
	struct queue *queue = calloc(1, sizeof(*queue));

	if (!queue)
		return error_plain(-ENOMEM);
	/* The keeper has been sleeping long, and must not seem to have stopped. */
	if (waits->heartbeat_at == NEVER) {
		int64_t now = table_now(table);

		shm_put(&table->me->heartbeat, (uint64_t)now);
		waits->heartbeat_at = now + LINE_HEARTBEAT;
	}

	int error = place_take(waits->limiter, name, since, &queue->place, &queue->entry);

	if (error) {
		free(queue);
		return error;
	}
	queue->refusal.reason = DOMLOCK_BUSY;
	list_init(&queue->waiters);
	list_insert_after(bucket_of(waits, queue->entry)->queues.prev, &queue->link);
	waits->queue_count++;
	*out = queue;
	return 0;
}

static void show_in_line(const struct queue *queue)
{
	place_update(&queue->place, first_waiter(queue)->request->since, queue->waiting);
}

int queue_join(struct wait_state *waits, struct waiter *waiter)
{
	int64_t since = waiter->request->since;
	struct policy policy;
	int error = policy_get(waits->limiter, &waiter->key, &policy);

	if (error)
		return error;

	const struct name *name = waiter->is_in_own_line ? &waiter->key.name : policy.name;
	struct queue *queue = find(waits, name);

	if (queue && queue == waiter->queue)
		return 0;
	if (!queue && (error = create(waits, name, since, &queue)))
		return error;
	queue_leave(waits, waiter);

	struct link *before = queue->waiters.prev;

	while (before != &queue->waiters &&
	       LIST_ITEM(before, struct waiter, link)->request->since > since)
		before = before->prev;
	list_insert_after(before, &waiter->link);
	waiter->queue = queue;
	queue->waiting++;
	show_in_line(queue);
	return 0;
}

void queue_leave(struct wait_state *waits, struct waiter *waiter)
{
	struct queue *queue = waiter->queue;

	if (!queue)
		return;

	bool was_first = first_waiter(queue) == waiter;

	list_remove(&waiter->link);
	waiter->queue = NULL;
	if (--queue->waiting) {
		show_in_line(queue);
		/* The next may find a permit too, or have a timer to set and a holder to watch. */
		if (was_first)
			line_ring(waits->table, queue->entry);
		return;
	}
	place_leave(waits->table, &queue->place, queue->entry);
	list_remove(&queue->link);
	waits->queue_count--;
	if (waits->serving == queue)
		waits->serving = NULL;
	free(queue);
}

static int change_line(struct wait_state *waits, struct waiter *waiter)
{
	waiter->is_in_own_line = !waiter->is_in_own_line;

	int error = queue_join(waits, waiter);

	if (!error)
		bucket_of(waits, waiter->queue->entry)->look_at = 0;
	return error;
}

static void serve(struct wait_state *waits, struct queue *queue)
{
	struct table *table = waits->table;

	/* Finishing its last request frees the queue, and clears this. */
	for (waits->serving = queue; (queue = waits->serving);) {
		struct waiter *waiter = first_waiter(queue);
		struct request *request = waiter->request;
		struct grant_result answer = {0};
		const struct grant_terms ask = {
			.coarse_now = table_coarse_now(table),
			.ttl_ns = request->ttl_ns,
			.wants_token = request->flags & DOMLOCK_TOKEN,
			.since = request->since,
			.awaited = &waits->awaited,
		};
		int status = health_check(table, ask.coarse_now);

		if (!status)
			status = grant_try(waits->limiter, &waiter->key, &ask, &answer);
		if (status == -EAGAIN && answer.is_keys_own != waiter->is_in_own_line &&
		    !(status = change_line(waits, waiter)))
			continue;
		if (status == -EAGAIN) {
			struct bucket *bucket = bucket_of(waits, queue->entry);

			queue->refusal = answer;
			bucket->look_at = earlier(bucket->look_at, answer.look_at);
			waits->serving = NULL;
		} else {
			request->result.index = (uint32_t)(waiter - request->waiters);
			result_note(table, &request->result, status, &answer);
			request_finish(waits, request, status);
		}
	}
}

void queue_serve_if_first(struct wait_state *waits, const struct waiter *waiter)
{
	if (first_waiter(waiter->queue) == waiter)
		serve(waits, waiter->queue);
}

/* Serving one queue may free others, so those still to do wait in a list of their own. */
static void serve_bucket(struct wait_state *waits, struct bucket *bucket)
{
	struct link to_do;

	bucket->look_at = NEVER;
	list_insert_after(&bucket->queues, &to_do);
	list_remove(&bucket->queues);
	while (!list_is_empty(&to_do)) {
		struct link *link = to_do.next;

		list_remove(link);
		list_insert_after(bucket->queues.prev, link);
		serve(waits, LIST_ITEM(link, struct queue, link));
	}
}

void queues_serve(struct wait_state *waits, uint64_t lines, int64_t now)
{
	/* From a bucket picked by the clock, so that no key of a batch is always tried first. */
	for (uint64_t i = 0; i < LINE_BUCKETS; i++) {
		uint64_t index = (i + (uint64_t)(now / MICROSECOND)) % LINE_BUCKETS;

		if (lines >> index & 1 || waits->buckets[index].look_at <= now)
			serve_bucket(waits, &waits->buckets[index]);
	}
}

uint64_t queues_changed(const struct wait_state *waits)
{
	uint64_t lines = 0;

	for (int i = 0; i < LINE_BUCKETS; i++) {
		LIST_EACH (link, &waits->buckets[i].queues) {
			const struct queue *queue = LIST_ITEM(link, struct queue, link);

			lines |= (uint64_t)(entry_fingerprint(queue->entry) !=
			                    queue->refusal.fingerprint)
			         << i;
		}
	}
	return lines;
}

const struct grant_result *queue_refusal(const struct queue *queue)
{
	return &queue->refusal;
}
