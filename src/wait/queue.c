/* SPDX-License-Identifier: MIT */
#include "wait/queue.h"

#include "permit/key_state.h"
#include "permit/place.h"

#include <stdlib.h>

/* Our place keeps the entry from being recycled, so its address stands for the key. */
static struct queue *find(struct wait_state *waits, const struct name *name)
{
	struct entry_ref ref;

	if (!index_find(&waits->table->keys, name, &ref))
		return NULL;

	struct bucket *bucket = &waits->buckets[line_bucket(waits->table, ref.entry)];
	struct queue *queue;

	cds_list_for_each_entry (queue, &bucket->queues, link)
		if (queue->entry == ref.entry)
			return queue;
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
	CDS_INIT_LIST_HEAD(&queue->waiters);
	cds_list_add_tail(&queue->link, &queue_bucket(waits, queue)->queues);
	waits->queue_count++;
	*out = queue;
	return 0;
}

static void show_in_line(const struct queue *queue)
{
	place_update(&queue->place, queue_first(queue)->request->since, queue->waiting);
}

int queue_join(struct wait_state *waits, struct waiter *waiter)
{
	int64_t since = waiter->request->since;
	int error = policy_update(waits->limiter, &waiter->key, &waiter->policy);

	if (error)
		return error;

	const struct name *name = waiter->is_in_own_line
	                                  ? &waiter->key.name
	                                  : policy_name(&waiter->policy, &waiter->key);
	struct queue *queue = find(waits, name);

	if (queue && queue == waiter->queue)
		return 0;
	if (!queue && (error = create(waits, name, since, &queue)))
		return error;
	queue_leave(waits, waiter);

	struct cds_list_head *before;

	cds_list_for_each_prev (before, &queue->waiters)
		if (line_compare(cds_list_entry(before, struct waiter, link)->request->since,
		                 since) <= 0)
			break;
	cds_list_add(&waiter->link, before);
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

	bool was_first = queue_first(queue) == waiter;

	cds_list_del_init(&waiter->link);
	waiter->queue = NULL;
	if (--queue->waiting) {
		show_in_line(queue);
		/* The next may find a permit too, or have a timer to set and a holder to watch. */
		if (was_first)
			line_ring(waits->table, queue->entry);
		return;
	}
	place_leave(waits->table, &queue->place, queue->entry);
	cds_list_del_init(&queue->link);
	waits->queue_count--;
	if (waits->serving == queue)
		waits->serving = NULL;
	free(queue);
}

uint64_t queues_changed(const struct wait_state *waits)
{
	const struct queue *queue;
	uint64_t lines = 0;

	for (int i = 0; i < LINE_BUCKETS; i++)
		cds_list_for_each_entry (queue, &waits->buckets[i].queues, link)
			if (entry_fingerprint(queue->entry) != queue->refusal.fingerprint)
				lines |= UINT64_C(1) << i;
	return lines;
}
