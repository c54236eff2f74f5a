/* SPDX-License-Identifier: MIT */
#include "wait/serve.h"

#include "permit/line.h"
#include "permit/shortage.h"
#include "table/health.h"

#include <urcu/compiler.h>

/* How long one kind of work may keep the lock. */
#define SLICE (500 * MICROSECOND)
/* How long a submitter may, for a request with many targets. */
#define SUBMIT_SPAN (3 * MILLISECOND)

/* An interval counts from the grant, so a late wake is lost for good. Up to this, that shows. */
#define TIGHT_INTERVAL (2 * MILLISECOND)

/* What a queue that must poll adds to the period: about ten times what its try costs. */
#define POLL_SHARE_FOR_PLACE (12 * MICROSECOND)
#define POLL_SHARE_FOR_ENTRY (100 * MICROSECOND)

void server_init(struct server *server, struct limiter *limiter)
{
	server->limiter = limiter;
	queues_init(&server->queues, limiter);
	requests_init(&server->requests, &server->queues);
}

void server_clear(struct server *server)
{
	requests_clear(&server->requests);
	queues_clear(&server->queues);
}

static struct caller caller_for(const struct waiter *waiter)
{
	const struct request *request = waiter->request;
	int64_t rank = turns_standing(&waiter->queue->turns).rank;

	/*
	 * From the group's line, a waiter measures itself against its key's own line by
	 * its arrival. Its queue's rank rises, and would send it to and fro between them.
	 */
	return (struct caller){
		.priority = request->priority,
		.since = request->since,
		.rank = rank,
		.own_line_rank = waiter->is_in_own_line
	                                 ? rank
	                                 : line_rank(request->since, request->priority),
	};
}

static int try_for(struct server *server, struct waiter *waiter, enum asker asker,
                   struct grant_result *out)
{
	struct table *table = &server->limiter->table;
	struct grant_terms terms = {
		.caller = caller_for(waiter),
		.coarse_now = table_coarse_now(table),
		.ttl_ns = waiter->request->ttl_ns,
		.wants_token = waiter->request->flags & DOMLOCK_TOKEN,
		.asker = asker,
	};
	int error;

	terms.caller.awaited = &server->awaited.named;
	if ((error = health_check(table, terms.coarse_now)) ||
	    (error = queues_stand(&server->queues, waiter->queue)))
		return error;
	return grant_try(server->limiter, &waiter->key, &waiter->policy, &terms, out);
}

/*
 * When a refused queue must look again. Only the first in line need wake as a rest or a
 * pause ends, since it rings the next as it goes. The others wait until it might have stopped.
 */
static int64_t next_look(struct server *server, struct queue *queue, int64_t look_at, int64_t now)
{
	const struct table *table = &server->limiter->table;
	struct entry_ref ref = entry_read(queue->place.entry);
	int64_t rank = queue->place.shown.rank;
	struct place ahead;

	queue->may_doze = line_is_far_back(table, &ref, rank, now);
	if (queue->may_doze)
		return NEVER;
	if (look_at >= now + LINE_SILENCE ||
	    line_check_waiter(table, &ref, rank, &now, &ahead) != -EAGAIN)
		return look_at;
	member_set_add(&server->awaited.named, ahead.member);
	return later(look_at, place_silent_at(&ahead));
}

static void count_lack_of_room(struct server *server, struct request *request)
{
	if (!request->has_lacked_room)
		table_count(&server->limiter->table, COUNT_FULL);
	request->has_lacked_room = true;
}

/* Arranges the next try, after a refusal or for want of an entry. */
static void plan_retry(struct server *server, struct waiter *waiter, int status,
                       const struct refusal *refusal)
{
	struct queue *queue = waiter->queue;
	int64_t now = table_now(&server->limiter->table), look_at = NEVER;
	int64_t interval_ns = waiter->policy.settings.interval_ns, poll_share_ns = 0;

	if (status == -EAGAIN)
		look_at = queue->place.entry ? next_look(server, queue, refusal->look_at, now)
		                             : refusal->look_at;
	queue->task.is_punctual =
		look_at == refusal->retry_at && interval_ns && interval_ns <= TIGHT_INTERVAL;
	/* The keeper may be dozing, if this try is a submitter's. */
	if (!queue->may_doze && server->queues.is_dozing)
		queues_show_heartbeat(&server->queues, now);
	queue->lacks_entry =
		status == -ENOSPC || (!queue->place.entry && !server->queues.lacks_places);
	/* Nobody rings a queue that has no place, and entries come free without a word. */
	if (!queue->place.entry || queue->lacks_entry) {
		poll_share_ns = queue->lacks_entry ? POLL_SHARE_FOR_ENTRY : POLL_SHARE_FOR_PLACE;
		count_lack_of_room(server, waiter->request);
	}
	agenda_plan(&server->queues.agenda, &queue->task, look_at, poll_share_ns, now);
}

/* Puts a waiter in the line where it now belongs, at once, so that it is not overtaken there. */
static int refile(struct server *server, struct waiter *waiter)
{
	const struct queue *former = waiter->queue;
	int error = queues_join(&server->queues, waiter);

	if (error || waiter->queue == former)
		return error;
	agenda_make_due(&server->queues.agenda, &waiter->queue->task);
	return queues_stand(&server->queues, waiter->queue);
}

/* Moves a waiter between its group's line and its key's own. Its queue is tried again next. */
static int change_line(struct server *server, struct waiter *waiter)
{
	waiter->is_in_own_line = !waiter->is_in_own_line;
	return refile(server, waiter);
}

/*
 * Sends the member to the back of the line. But a member of the first edition keeps the rank
 * of its oldest request, so we would get one grant for its whole backlog. Beside such a one
 * we go by arrival too.
 */
static void end_turn(struct server *server, const struct waiter *waiter, int64_t now)
{
	struct queue *queue = waiter->queue;

	turns_note_grant(&queue->turns, waiter, now);
	if (queue->turns.waiting == 1 || !queue->place.entry)
		return;

	struct entry_ref ref = entry_read(queue->place.entry);

	if (line_has_first_edition_backlog(&server->limiter->table, &ref, now))
		queue->turns.served = (struct grant_times){0};
}

static void finish(struct server *server, struct waiter *waiter, int status,
                   const struct grant_result *grant)
{
	struct request *request = waiter->request;
	struct queue *queue = waiter->queue;

	if (status == 0)
		end_turn(server, waiter, request->since + grant->waited_ns);
	/* If it has more waiters it is due again, but behind the member's other queues. */
	agenda_unplan(&server->queues.agenda, &queue->task);
	agenda_make_due(&server->queues.agenda, &queue->task);
	request->result.index = (uint32_t)(waiter - request->waiters);
	result_note(&server->limiter->table, &request->result, status, grant);
	requests_finish(&server->requests, request, status);
}

/* Tries a queue's first waiter. That may free the queue. False: it lacks a lease, and stays due. */
static bool serve(struct server *server, struct queue *queue, enum asker asker)
{
	struct waiter *waiter = turns_first(&queue->turns);
	struct grant_result grant = {0};
	int status = try_for(server, waiter, asker, &grant);

	queue->may_doze = queue->lacks_entry = false;
	if (status == -EAGAIN && grant.refusal.lacks_lease) {
		count_lack_of_room(server, waiter->request);
		return false;
	}
	if (status == -EAGAIN && grant.refusal.binds_key_alone != waiter->is_in_own_line &&
	    !(status = change_line(server, waiter)))
		return true;
	if (status == -EAGAIN || status == -ENOSPC)
		plan_retry(server, waiter, status, &grant.refusal);
	else
		finish(server, waiter, status, &grant);
	return true;
}

void serve_new_request(struct server *server, struct request *request)
{
	const struct table *table = &server->limiter->table;
	size_t start = request->result.index; /* the key that the first try picked at random */
	bool lacks_lease = server->lacks_lease;

	for (size_t i = 0; i < request->count && request_is_pending(request); i++) {
		struct waiter *waiter = &request->waiters[(start + i) % request->count];
		struct queue *queue = waiter->queue;

		if (i && table_now(table) - request->since >= SUBMIT_SPAN)
			return;
		if (lacks_lease)
			queues_stand(&server->queues, queue); /* an error recurs at its try */
		else if (task_is_due(&queue->task) && turns_first(&queue->turns) == waiter)
			lacks_lease = !serve(server, queue, ASKER_SUBMITTER);
	}
}

/* Says why by a fresh look, since a waiter is not told of each change that does not help it. */
static void time_out(struct server *server, struct request *request)
{
	const struct waiter *waiter = &request->waiters[request->result.index];
	struct caller caller = caller_for(waiter);
	struct grant_result look = {0};

	caller.is_read_only = true;
	if (admission_peek(server->limiter, &waiter->key, &caller, &look.refusal) != -EAGAIN) {
		bool lacks_room = server->lacks_lease || waiter->queue->lacks_entry;

		/* A program that has not asked for room may not know the reason. */
		look.refusal = (struct refusal){
			.reason = lacks_room && request->flags & DOMLOCK_WAIT_FOR_ROOM
		                          ? DOMLOCK_FULL
		                          : DOMLOCK_BUSY};
	}
	result_note(&server->limiter->table, &request->result, -EAGAIN, &look);
	table_count(&server->limiter->table, COUNT_TIMEOUTS);
	requests_finish(&server->requests, request, -ETIMEDOUT);
}

void serve_new_rules(struct server *server)
{
	server->is_refiling = rules_have_had_groups(&server->limiter->table);
	server->refile_cursor = 0;
	agenda_patrol(&server->queues.agenda, SIZE_MAX);
}

static void refile_one(struct server *server)
{
	struct request *request = tickets_next(&server->requests.tickets, &server->refile_cursor);

	server->is_refiling = request != NULL;
	for (size_t i = 0; request_is_pending(request) && i < request->count; i++) {
		int error = refile(server, &request->waiters[i]);

		if (error)
			requests_finish(&server->requests, request, error);
	}
}

/* One of each kind of work, so that a flood of one kind starves no other. */
static void serve_step(struct server *server, int64_t now)
{
	struct timeline *deadlines = &server->requests.deadlines;
	struct task *task;

	agenda_advance(&server->queues.agenda, now);
	if (!server->lacks_lease && (task = agenda_first_due(&server->queues.agenda)))
		server->lacks_lease =
			!serve(server, caa_container_of(task, struct queue, task), ASKER_KEEPER);
	if (timeline_start(deadlines) <= now)
		time_out(server, timeline_first(deadlines, struct request, deadline));
}

static int64_t next_step_time(const struct server *server)
{
	const struct agenda *agenda = &server->queues.agenda;

	if (!server->lacks_lease && agenda_first_due(agenda))
		return 0;
	return earlier(agenda_next_time(agenda), timeline_start(&server->requests.deadlines));
}

void serve_slice(struct server *server)
{
	const struct table *table = &server->limiter->table;
	int64_t now = table_now(table), start = now;

	/* Refiling comes first, but in a slice of its own so that grants go on meanwhile. */
	for (; server->is_refiling && now - start < SLICE; now = table_now(table))
		refile_one(server);
	server->lacks_lease = false;
	for (start = now; next_step_time(server) <= now && now - start < SLICE;
	     now = table_now(table))
		serve_step(server, now);
}

void serve_show_want(struct server *server)
{
	if (!agenda_first_due(&server->queues.agenda))
		server->lacks_lease = false;
	shortage_listen(&server->limiter->table, server->lacks_lease);
}

int64_t serve_next_time(const struct server *server)
{
	return server->is_refiling ? 0 : next_step_time(server);
}
