/* SPDX-License-Identifier: MIT */
#include "wait/queue.h"

#include "permit/ring.h"
#include "table/member.h"

#include <stdlib.h>

enum { CHAINS_LEAST = 64 };

/* A member with no more queues than this may doze, and may take the table's spare places. */
enum { FEW_QUEUES = 16 };

/* A run is this many grants or more, each in far less time than it takes to wake a thread. */
enum { RUN_GRANTS_LEAST = 16 };
#define RUN_GRANT_SPAN (4 * MICROSECOND)
#define HOLD_BACK_SPAN (200 * MICROSECOND)

void queues_init(struct queues *queues, struct limiter *limiter)
{
	queues->limiter = limiter;
	queues->rings_left_until = NEVER;
	agenda_init(&queues->agenda);
	for (int i = 0; i < LINE_BUCKETS; i++)
		CDS_INIT_LIST_HEAD(&queues->buckets[i]);
}

void queues_clear(struct queues *queues)
{
	agenda_clear(&queues->agenda);
	free(queues->chains);
	queues->chains = NULL;
	queues->chain_count = 0;
}

/* The pointer to the name's queue, or to the NULL that ends its chain. */
static struct queue **link_to(const struct queues *queues, const struct name *name)
{
	struct queue **link = &queues->chains[name->hash & (queues->chain_count - 1)];

	while (*link && !name_equals(&(*link)->name, name))
		link = &(*link)->next;
	return link;
}

static struct queue *find(const struct queues *queues, const struct name *name)
{
	return queues->chain_count ? *link_to(queues, name) : NULL;
}

static bool grow_chains(struct queues *queues)
{
	size_t count = queues->chain_count ? 2 * queues->chain_count : CHAINS_LEAST;
	struct queue **chains = calloc(count, sizeof(struct queue *)), *queue;

	if (!chains)
		return false;
	cds_list_for_each_entry (queue, &queues->agenda.all, task.link) {
		struct queue **chain = &chains[queue->name.hash & (count - 1)];

		queue->next = *chain;
		*chain = queue;
	}
	free(queues->chains);
	queues->chains = chains;
	queues->chain_count = count;
	return true;
}

static struct grant_times formerly_served(const struct queues *queues, const struct name *name)
{
	const struct former_queue *former = &queues->former[name->hash % FORMER_QUEUES];

	return former->hash == name->hash ? former->served : (struct grant_times){0};
}

static void remember_served(struct queues *queues, const struct name *name,
                            const struct turns *turns)
{
	queues->former[name->hash % FORMER_QUEUES] =
		(struct former_queue){name->hash, turns->served};
}

static struct queue *create(struct queues *queues, const struct name *name)
{
	if (queues->agenda.count == queues->chain_count && !grow_chains(queues))
		return NULL;

	struct queue *queue = calloc(1, sizeof(*queue));

	if (!queue || !agenda_add(&queues->agenda, &queue->task)) {
		free(queue);
		return NULL;
	}

	queue->turns.served = formerly_served(queues, name);
	queue->name = *name;
	*link_to(queues, name) = queue;
	/* The keeper has been sleeping long, and must not seem to have stopped. */
	if (!queues->heartbeat)
		queues_show_heartbeat(queues, table_now(&queues->limiter->table));
	return queue;
}

static void destroy(struct queues *queues, struct queue *queue)
{
	if (queue->place.entry) {
		place_leave(&queues->limiter->table, &queue->place);
		cds_list_del(&queue->bucket_link);
		queues->places_freed++;
	}
	agenda_remove(&queues->agenda, &queue->task);
	*link_to(queues, &queue->name) = queue->next;
	remember_served(queues, &queue->name, &queue->turns);
	turns_clear(&queue->turns);
	free(queue);
}

/* After a waiter has come or gone. What the table told of the old first says nothing of the new. */
static void update(struct queues *queues, struct queue *queue, const struct waiter *former_first)
{
	struct standing standing = turns_standing(&queue->turns);

	if (turns_first(&queue->turns) != former_first || standing.rank < queue->place.shown.rank)
		agenda_make_due(&queues->agenda, &queue->task);
	if (queue->place.entry)
		place_update(&queues->limiter->table, &queue->place, standing);
}

int queues_join(struct queues *queues, struct waiter *waiter, const struct name *name)
{
	struct queue *queue = find(queues, name);
	const struct waiter *first = queue ? turns_first(&queue->turns) : NULL;

	if (queue && queue == waiter->queue)
		return 0;
	if (!queue && !(queue = create(queues, name)))
		return error_plain(-ENOMEM);
	if (!turns_reserve(&queue->turns, waiter)) {
		if (!first)
			destroy(queues, queue);
		return error_plain(-ENOMEM);
	}
	queues_leave(queues, waiter);
	turns_add(&queue->turns, waiter);
	waiter->queue = queue;
	update(queues, queue, first);
	return 0;
}

void queues_leave(struct queues *queues, struct waiter *waiter)
{
	struct queue *queue = waiter->queue;

	if (!queue)
		return;

	const struct waiter *first = turns_first(&queue->turns);

	turns_remove(&queue->turns, waiter);
	waiter->queue = NULL;
	if (queue->turns.waiting)
		update(queues, queue, first);
	else
		destroy(queues, queue);
}

static bool would_lead(const struct queue *queue, const struct request *request)
{
	return turns_first(&queue->turns)->request == request ||
	       turns_would_lead(&queue->turns, request);
}

bool queues_would_lead(const struct queues *queues, const struct request *request,
                       const struct name *name)
{
	const struct queue *queue = find(queues, name);

	return !queue || would_lead(queue, request);
}

int64_t queues_rank_of(const struct queues *queues, const struct request *request,
                       const struct name *name)
{
	const struct queue *queue = find(queues, name);

	if (!queue)
		return turns_rank_with(&(struct turns){.served = formerly_served(queues, name)},
		                       request);
	return would_lead(queue, request) ? turns_rank_with(&queue->turns, request)
	                                  : turns_standing(&queue->turns).rank + 1;
}

void queues_note_grant(struct queues *queues, const struct request *request,
                       const struct name *name, int64_t now)
{
	struct queue *queue = find(queues, name);

	if (queue) {
		const struct waiter *first = turns_first(&queue->turns);

		turns_note_grant(&queue->turns, request, now);
		update(queues, queue, first);
	} else {
		struct turns turns = {.served = formerly_served(queues, name)};

		turns_note_grant(&turns, request, now);
		remember_served(queues, name, &turns);
	}
}

int queues_stand(struct queues *queues, struct queue *queue)
{
	struct table *table = &queues->limiter->table;
	struct standing standing = turns_standing(&queue->turns);

	/* If damage had lowered our rank, we would give way to ourselves for ever. */
	if (queue->place.entry) {
		place_update(table, &queue->place, standing);
		return 0;
	}
	if (queues->lacks_places && !queues->places_freed)
		return 0;
	if (!place_new(table, queues->agenda.count <= FEW_QUEUES, &queue->place)) {
		queues->lacks_places = true;
		queues->places_freed = 0;
		return 0;
	}
	queues->places_freed -= queues->places_freed != 0;

	int error = place_stand(queues->limiter, &queue->name, standing, &queue->place);

	queues->places_freed += error != 0;
	if (error)
		return error == -ENOSPC ? 0 : error;
	cds_list_add_tail(&queue->bucket_link,
	                  &queues->buckets[line_bucket(table, queue->place.entry)]);
	queue->grants = atomic_load(&queue->place.entry->grants);
	queue->grants_at = standing.since;
	return 0;
}

/* Our place keeps its entry from being recycled, so the name there is the queue's. */
static void note_ring(const struct record_ref *place, void *context)
{
	struct queues *queues = context;
	const struct table *table = &queues->limiter->table;
	struct name name;

	name_read(table, record_entry(table, place), &name);

	struct queue *queue = find(queues, &name);

	if (queue)
		agenda_make_due(&queues->agenda, &queue->task);
}

/*
 * While a newcomer takes a key's only permit again and again, a keeper that tried at each ring
 * would cost it a system call at each release, and win at a moment that the scheduler chose. So
 * the keeper leaves its mark set, which stops the rings, for as long as the run goes on and the
 * newcomer may pass. That gives each member a like share. Returns when to look again, or NEVER.
 */
static int64_t hold_back_until(struct queue *queue, int64_t now)
{
	const struct own_place *place = &queue->place;

	/* A dozer that a ring does not wake is taken to be stopped. */
	if (!place->entry || queue->may_doze ||
	    !(atomic_load(&place_of(&place->record)->notes) & PLACE_RUNG) ||
	    atomic_load(&place->entry->last_limit) != 1)
		return NEVER;

	uint32_t grants = atomic_load(&place->entry->grants) - queue->grants;
	bool is_run =
		grants >= RUN_GRANTS_LEAST && now - queue->grants_at <= grants * RUN_GRANT_SPAN;
	int64_t passable_until =
		place_since(place_of(&place->record), place->shown.rank) + LINE_GRACE;

	queue->grants += grants;
	queue->grants_at = now;
	return is_run && now < passable_until ? earlier(now + HOLD_BACK_SPAN, passable_until)
	                                      : NEVER;
}

bool queues_take_rings(struct queues *queues, int64_t now, int64_t first_deadline)
{
	const struct table *table = &queues->limiter->table;
	uint64_t lines = atomic_exchange(&table->me->rung, 0);
	struct queue *queue;

	/*
	 * With several queues, one mark left set would keep back the others' rings too. And a
	 * request must not time out with a ring untaken, since its permit may be free.
	 */
	queues->rings_left_until = NEVER;
	if (queues->agenda.count == 1 && first_deadline > now + LINE_GRACE)
		queues->rings_left_until = hold_back_until(
			cds_list_first_entry(&queues->agenda.all, struct queue, task.link), now);
	if (queues->rings_left_until == NEVER)
		rings_take(table, note_ring, queues);
	if (lines == ALL_LINES)
		return true;
	/* A member of the first edition rings whole buckets. */
	for (; lines; lines &= lines - 1)
		cds_list_for_each_entry (queue, &queues->buckets[__builtin_ctzll(lines)],
		                         bucket_link)
			agenda_make_due(&queues->agenda, &queue->task);
	return false;
}

void queues_show_heartbeat(struct queues *queues, int64_t now)
{
	queues->heartbeat = queues->agenda.count ? now : 0;
	queues->is_dozing = false;
	shm_put(&queues->limiter->table.me->heartbeat, (uint64_t)queues->heartbeat);
}

void queues_doze(struct queues *queues, int64_t now)
{
	const struct table *table = &queues->limiter->table;
	const struct queue *queue;

	if (!queues->agenda.count || queues->agenda.count > FEW_QUEUES)
		return;
	cds_list_for_each_entry (queue, &queues->agenda.all, task.link)
		if (!queue->may_doze)
			return;

	/* Steps of the golden ratio spread any run of slots evenly, so some dozer is always due. */
	int64_t phase = table->self * (LINE_DOZE * 618034 / 1000000) % LINE_DOZE;

	queues->heartbeat = now + LINE_DOZE - (now + phase) % LINE_DOZE;
	queues->is_dozing = true;
	shm_put(&table->me->heartbeat, (uint64_t)queues->heartbeat | HEARTBEAT_DOZING);
}
