/* SPDX-License-Identifier: MIT */
#include "wait/serve.h"

#include "permit/bundle.h"
#include "permit/line.h"
#include "permit/shortage.h"
#include "table/health.h"
#include "wait/shuttle.h"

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

/* A choice, as a grant asks about it. */
struct bidder {
	struct waiting waiting;
	const struct queues *queues;
	const struct waiter *waiter;
};

static int64_t rank_in(const struct waiting *waiting, const struct name *line)
{
	const struct bidder *bidder = caa_container_of(waiting, struct bidder, waiting);
	const struct queue *own = bidder->waiter->queue;

	return name_equals(line, &own->name)
	               ? turns_standing(&own->turns).rank
	               : queues_rank_of(bidder->queues, bidder->waiter->request, line);
}

/* The result points to *room. */
static struct caller caller_for(const struct server *server, const struct choice *choice,
                                struct bidder *room)
{
	const struct request *request = choice->waiter.request;

	*room = (struct bidder){{choice->line, rank_in}, &server->queues, &choice->waiter};
	return (struct caller){.priority = request->priority,
	                       .cost = request->cost,
	                       .since = request->since,
	                       .waiting = &room->waiting};
}

static int try_for(struct server *server, struct choice *choice, enum asker asker,
                   struct grant_result *out)
{
	struct limiter *limiter = server->limiter;
	const struct request *request = choice->waiter.request;
	struct bidder bidder;
	struct grant_terms terms = {
		.caller = caller_for(server, choice, &bidder),
		.coarse_now = table_coarse_now(&limiter->table),
		.ttl_ns = request->ttl_ns,
		.wants_token = request->flags & DOMLOCK_TOKEN,
		.asker = asker,
	};
	int error;

	terms.caller.awaited = &server->awaited.named;
	if ((error = health_check(&limiter->table, terms.coarse_now)) ||
	    (error = queues_stand(&server->queues, choice->waiter.queue)))
		return error;
	return choice->key_count == 1
	               ? grant_try(limiter, choice->keys, &choice->policy, &terms, out)
	               : grant_try_all(limiter, choice->keys, choice->key_count, &terms, out);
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
static void plan_retry(struct server *server, struct choice *choice, int status,
                       const struct refusal *refusal)
{
	struct queue *queue = choice->waiter.queue;
	int64_t now = table_now(&server->limiter->table), look_at = NEVER;
	int64_t poll_share_ns = 0;

	if (status == -EAGAIN)
		look_at = queue->place.entry ? next_look(server, queue, refusal->look_at, now)
		                             : refusal->look_at;
	look_at = earlier(look_at, shuttle_stay(&server->queues, choice, refusal));
	queue->task.is_punctual = look_at == refusal->retry_at && refusal->interval_ns &&
	                          refusal->interval_ns <= TIGHT_INTERVAL;
	/* The keeper may be dozing, if this try is a submitter's. */
	if (!queue->may_doze && server->queues.is_dozing)
		queues_show_heartbeat(&server->queues, now);
	queue->lacks_entry =
		status == -ENOSPC || (!queue->place.entry && !server->queues.lacks_places);
	/* Nobody rings a queue that has no place, and entries come free without a word. */
	if (!queue->place.entry || queue->lacks_entry) {
		poll_share_ns = queue->lacks_entry ? POLL_SHARE_FOR_ENTRY : POLL_SHARE_FOR_PLACE;
		count_lack_of_room(server, choice->waiter.request);
	}
	agenda_plan(&server->queues.agenda, &queue->task, look_at, poll_share_ns, now);
}

/*
 * Sends the member to the back of the line. But a member of the first edition keeps the rank
 * of its oldest request, so we would get one grant for its whole backlog. Beside such a one
 * we go by arrival too.
 */
static void end_turn(struct server *server, const struct waiter *waiter, int64_t now)
{
	struct queue *queue = waiter->queue;

	turns_note_grant(&queue->turns, waiter->request, now);
	shuttle_end_turns(&server->queues, waiter->choice, now);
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
	result_note(&server->limiter->table, &request->result,
	            (uint32_t)(waiter->choice - request->choices), status, grant);
	requests_finish(&server->requests, request, status);
}

static bool is_same_line(struct line_id line, struct line_id other)
{
	return line.target == other.target && line.scope == other.scope &&
	       line.is_own == other.is_own;
}

/* Has a choice go on waiting after -EAGAIN or -ENOSPC, wherever that came from. */
static int wait_on(struct server *server, struct choice *choice, int status,
                   const struct refusal *refusal)
{
	int error = 0;

	if (!is_same_line(refusal->line, choice->line)) {
		if (status == -EAGAIN)
			return shuttle_move(&server->queues, choice, refusal);
		error = shuttle_step_aside(&server->queues, choice, refusal->line);
	}
	if (!error && turns_first(&choice->waiter.queue->turns) == &choice->waiter)
		plan_retry(server, choice, status, refusal);
	return error;
}

/*
 * Tries a queue's first waiter. That may free the queue. Returns 0, or how many leases
 * it needs if they are all that it lacks; then it stays due.
 */
static size_t serve(struct server *server, struct queue *queue, enum asker asker)
{
	struct waiter *waiter = turns_first(&queue->turns);
	struct choice *choice = waiter->choice;
	struct grant_result grant = {.refusal.line = choice->line};

	queue->may_doze = queue->lacks_entry = false;
	if (waiter_is_proxy(waiter)) {
		shuttle_serve_proxy(&server->queues, waiter);
		return 0;
	}

	int status = try_for(server, choice, asker, &grant);
	bool is_refused = status == -EAGAIN || status == -ENOSPC;

	if (status == -EAGAIN && grant.refusal.leases_wanted) {
		count_lack_of_room(server, waiter->request);
		return grant.refusal.leases_wanted;
	}
	if (!is_refused || (status = wait_on(server, choice, status, &grant.refusal)))
		finish(server, waiter, status, &grant);
	return 0;
}

void serve_new_request(struct server *server, struct request *request)
{
	const struct table *table = &server->limiter->table;
	bool lacks_lease = server->leases_wanted;

	for (size_t i = 0; i < request->count && request_is_pending(request); i++) {
		struct waiter *waiter =
			&request->choices[(request->favourite + i) % request->count].waiter;
		struct queue *queue = waiter->queue;

		if (i && table_now(table) - request->since >= SUBMIT_SPAN)
			return;
		if (lacks_lease)
			queues_stand(&server->queues, queue); /* an error recurs at its try */
		else if (task_is_due(&queue->task) && turns_first(&queue->turns) == waiter)
			lacks_lease = serve(server, queue, ASKER_SUBMITTER);
	}
}

/* Says why by a fresh look, since a waiter is not told of each change that does not help it. */
static void time_out(struct server *server, struct request *request)
{
	const struct choice *choice = &request->choices[request->favourite];
	struct bidder bidder;
	struct caller caller = caller_for(server, choice, &bidder);
	struct grant_result look = {0};

	caller.is_read_only = true;
	if (bundle_peek(server->limiter, choice->keys, choice->key_count, &caller, &look.refusal) !=
	    -EAGAIN) {
		bool lacks_room = server->leases_wanted || choice->waiter.queue->lacks_entry;

		/* A program that has not asked for room may not know the reason. */
		look.refusal = (struct refusal){
			.reason = lacks_room && request->flags & DOMLOCK_WAIT_FOR_ROOM
		                          ? DOMLOCK_FULL
		                          : DOMLOCK_BUSY,
			.line = choice->line};
	}
	result_note(&server->limiter->table, &request->result, request->favourite, -EAGAIN, &look);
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
		int error = shuttle_refile(&server->queues, &request->choices[i]);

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
	if (!server->leases_wanted && (task = agenda_first_due(&server->queues.agenda)))
		server->leases_wanted =
			serve(server, caa_container_of(task, struct queue, task), ASKER_KEEPER);
	if (timeline_start(deadlines) <= now)
		time_out(server, timeline_first(deadlines, struct request, deadline));
}

static int64_t next_step_time(const struct server *server)
{
	const struct agenda *agenda = &server->queues.agenda;

	if (!server->leases_wanted && agenda_first_due(agenda))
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
	server->leases_wanted = 0;
	for (start = now; next_step_time(server) <= now && now - start < SLICE;
	     now = table_now(table))
		serve_step(server, now);
}

void serve_show_want(struct server *server)
{
	if (!agenda_first_due(&server->queues.agenda))
		server->leases_wanted = 0;
	shortage_listen(&server->limiter->table, server->leases_wanted);
}

int64_t serve_next_time(const struct server *server)
{
	return server->is_refiling
	               ? 0
	               : earlier(next_step_time(server), server->queues.rings_left_until);
}
