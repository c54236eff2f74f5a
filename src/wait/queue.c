/* SPDX-License-Identifier: MIT */
#include "wait/queue.h"

#include "permit/place.h"
#include "permit/survey.h"
#include "table/health.h"

#include <stdlib.h>

struct queue {
	struct link link; /* in its bucket */
	struct link waiters;
	uint32_t waiting;
	struct shm_entry *entry;
	struct slot place;
	struct answer refusal; /* the latest */
};

static struct bucket *bucket_of(struct lobby *lobby, const struct shm_entry *entry)
{
	return &lobby->buckets[line_bucket(lobby->table, entry)];
}

static struct waiter *first_waiter(const struct queue *queue)
{
	return LIST_ITEM(queue->waiters.next, struct waiter, link);
}

/* Our place keeps the entry from being recycled, so its address stands for the key. */
static struct queue *find(struct lobby *lobby, const struct name *name)
{
	struct spot spot;

	if (!index_find(&lobby->table->keys, name, &spot))
		return NULL;
	LIST_EACH (link, &bucket_of(lobby, spot.entry)->queues) {
		struct queue *queue = LIST_ITEM(link, struct queue, link);

		if (queue->entry == spot.entry)
			return queue;
	}
	return NULL;
}

static int create(struct lobby *lobby, const struct name *name, int64_t since, struct queue **out)
{
	struct table *table = lobby->table;
	struct queue *queue = calloc(1, sizeof(*queue));

	if (!queue)
		return error_plain(-ENOMEM);
	/* The keeper has been sleeping long, and must not seem to have stopped. */
	if (lobby->heartbeat_at == NEVER) {
		int64_t now = table_now(table);

		shm_put(&table->me->heartbeat, (uint64_t)now);
		lobby->heartbeat_at = now + LINE_HEARTBEAT;
	}

	int error = place_take(lobby->limiter, name, since, &queue->place, &queue->entry);

	if (error) {
		free(queue);
		return error;
	}
	queue->refusal.reason = DOMLOCK_BUSY;
	list_init(&queue->waiters);
	list_insert_after(bucket_of(lobby, queue->entry)->queues.prev, &queue->link);
	lobby->queue_count++;
	*out = queue;
	return 0;
}

static void show_in_line(const struct queue *queue)
{
	place_update(&queue->place, first_waiter(queue)->request->since, queue->waiting);
}

int queue_join(struct lobby *lobby, struct waiter *waiter)
{
	int64_t since = waiter->request->since;
	struct policy policy;
	int error = policy_get(lobby->limiter, &waiter->key, &policy);

	if (error)
		return error;

	const struct name *name = waiter->stands_apart ? &waiter->key.name : policy.name;
	struct queue *queue = find(lobby, name);

	if (queue && queue == waiter->queue)
		return 0;
	if (!queue && (error = create(lobby, name, since, &queue)))
		return error;
	queue_leave(lobby, waiter);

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

void queue_leave(struct lobby *lobby, struct waiter *waiter)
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
			line_ring(lobby->table, queue->entry);
		return;
	}
	place_leave(lobby->table, &queue->place, queue->entry);
	list_remove(&queue->link);
	lobby->queue_count--;
	if (lobby->serving == queue)
		lobby->serving = NULL;
	free(queue);
}

static int change_line(struct lobby *lobby, struct waiter *waiter)
{
	waiter->stands_apart = !waiter->stands_apart;

	int error = queue_join(lobby, waiter);

	if (!error)
		bucket_of(lobby, waiter->queue->entry)->look_at = 0;
	return error;
}

static void serve(struct lobby *lobby, struct queue *queue)
{
	struct table *table = lobby->table;

	/* Finishing its last request frees the queue, and clears this. */
	for (lobby->serving = queue; (queue = lobby->serving);) {
		struct waiter *waiter = first_waiter(queue);
		struct request *request = waiter->request;
		struct answer answer = {0};
		const struct ask ask = {
			.coarse_now = table_coarse_now(table),
			.ttl_ns = request->ttl_ns,
			.wants_token = request->flags & DOMLOCK_TOKEN,
			.since = request->since,
			.awaited = &lobby->awaited,
		};
		int status = health_check(table, ask.coarse_now);

		if (!status)
			status = grant_try(lobby->limiter, &waiter->key, &ask, &answer);
		if (status == -EAGAIN && answer.is_keys_own != waiter->stands_apart &&
		    !(status = change_line(lobby, waiter)))
			continue;
		if (status == -EAGAIN) {
			struct bucket *bucket = bucket_of(lobby, queue->entry);

			queue->refusal = answer;
			bucket->look_at = earlier(bucket->look_at, answer.look_at);
			lobby->serving = NULL;
		} else {
			request->result.index = (uint32_t)(waiter - request->waiters);
			result_note(table, &request->result, status, &answer);
			request_finish(lobby, request, status);
		}
	}
}

void queue_serve_if_first(struct lobby *lobby, const struct waiter *waiter)
{
	if (first_waiter(waiter->queue) == waiter)
		serve(lobby, waiter->queue);
}

/* Serving one queue may free others, so those still to do wait in a list of their own. */
static void serve_bucket(struct lobby *lobby, struct bucket *bucket)
{
	struct link to_do;

	bucket->look_at = NEVER;
	list_insert_after(&bucket->queues, &to_do);
	list_remove(&bucket->queues);
	while (!list_is_empty(&to_do)) {
		struct link *link = to_do.next;

		list_remove(link);
		list_insert_after(bucket->queues.prev, link);
		serve(lobby, LIST_ITEM(link, struct queue, link));
	}
}

void queues_serve(struct lobby *lobby, uint64_t lines, int64_t now)
{
	/* From a bucket picked by the clock, so that no key of a batch is always tried first. */
	for (uint64_t i = 0; i < LINE_BUCKETS; i++) {
		uint64_t index = (i + (uint64_t)(now / MICROSECOND)) % LINE_BUCKETS;

		if (lines >> index & 1 || lobby->buckets[index].look_at <= now)
			serve_bucket(lobby, &lobby->buckets[index]);
	}
}

uint64_t queues_changed(const struct lobby *lobby)
{
	uint64_t lines = 0;

	for (int i = 0; i < LINE_BUCKETS; i++) {
		LIST_EACH (link, &lobby->buckets[i].queues) {
			const struct queue *queue = LIST_ITEM(link, struct queue, link);

			lines |= (uint64_t)(entry_sum(queue->entry) != queue->refusal.sum) << i;
		}
	}
	return lines;
}

const struct answer *queue_refusal(const struct queue *queue)
{
	return &queue->refusal;
}
