/* SPDX-License-Identifier: MIT */
#include "wait/shuttle.h"

#include "permit/bundle.h"

#define PATIENCE_LEAST (250 * MILLISECOND)
#define PATIENCE_MOST (3600 * SECOND)
enum { PATIENCE_GROWTH = 4 };

static int find_line(struct limiter *limiter, struct choice *choice, struct name *out)
{
	if (choice->key_count > 1 || choice->line.scope || choice->line.is_own)
		return bundle_line_name(limiter, choice->keys, choice->line, out);

	int error = policy_update(limiter, choice->keys, &choice->policy);

	if (!error)
		*out = *policy_name(&choice->policy, choice->keys);
	return error;
}

int shuttle_join(struct queues *queues, struct choice *choice)
{
	struct name line;
	int error = find_line(queues->limiter, choice, &line);

	return error ? error : queues_join(queues, &choice->waiter, &line);
}

static void drop_proxies(struct queues *queues, struct choice *choice)
{
	for (size_t i = 0; i < choice->proxy_count; i++)
		queues_leave(queues, &choice->proxies[i]);
	free(choice->proxies);
	choice->proxies = NULL;
	choice->proxy_count = 0;
}

void shuttle_leave(struct queues *queues, struct choice *choice)
{
	drop_proxies(queues, choice);
	queues_leave(queues, &choice->waiter);
}

static int stand_in(struct queues *queues, struct waiter *waiter, const struct name *line)
{
	if (waiter->queue && name_equals(&waiter->queue->name, line))
		return 0;

	int error = queues_join(queues, waiter, line);

	if (error)
		return error;
	agenda_make_due(&queues->agenda, &waiter->queue->task);
	return queues_stand(queues, waiter->queue);
}

int shuttle_refile(struct queues *queues, struct choice *choice)
{
	struct name line;
	int error = find_line(queues->limiter, choice, &line);

	/* They may no longer be in narrower lines. */
	drop_proxies(queues, choice);
	return error ? error : stand_in(queues, &choice->waiter, &line);
}

/* A proxy is only advice, so it does without any that it has no memory for. */
static void post_proxies(struct queues *queues, struct choice *choice, const struct name *own_line)
{
	struct lines lines;

	if (bundle_lines(queues->limiter, choice->keys, choice->key_count, &lines) != 0)
		return;
	if (lines.count != choice->proxy_count) {
		drop_proxies(queues, choice);
		if (!(choice->proxies = calloc(lines.count, sizeof(*choice->proxies))))
			return;
		choice->proxy_count = lines.count;
	}
	for (size_t i = 0; i < lines.count; i++) {
		struct waiter *proxy = &choice->proxies[i];

		proxy->request = choice->waiter.request;
		proxy->choice = choice;
		if (name_is_narrower(&lines.names[i], own_line))
			stand_in(queues, proxy, &lines.names[i]);
		else
			queues_leave(queues, proxy);
	}
}

/* When its proxies should take up their places: 0 for now, or NEVER. */
static int64_t keeping_time(const struct choice *choice, const struct refusal *refusal, int64_t now)
{
	if (!choice->patience_ns || (choice->kept_until && choice->kept_until <= now) ||
	    (refusal->reason != DOMLOCK_BUSY && refusal->reason != DOMLOCK_RESTING))
		return NEVER;
	return refusal->retry_at - choice->patience_ns > now
	               ? refusal->retry_at - choice->patience_ns
	               : 0;
}

static int64_t keep_turns(struct queues *queues, struct choice *choice, const struct name *own_line,
                          const struct refusal *refusal)
{
	int64_t now = table_now(&queues->limiter->table), from = keeping_time(choice, refusal, now);

	if (from) {
		drop_proxies(queues, choice);
		if (choice->kept_until > now)
			choice->kept_until = 0;
	} else if (!choice->kept_until) {
		choice->kept_until = later(now, refusal->retry_at) + choice->patience_ns;
		post_proxies(queues, choice, own_line);
	}
	return from ? from : NEVER;
}

int64_t shuttle_stay(struct queues *queues, struct choice *choice, const struct refusal *refusal)
{
	return choice->patience_ns
	               ? keep_turns(queues, choice, &choice->waiter.queue->name, refusal)
	               : NEVER;
}

static void note_setback(struct choice *choice, int64_t now)
{
	if (!choice->patience_ns)
		choice->patience_ns = PATIENCE_LEAST;
	else if (choice->kept_until <= now)
		choice->patience_ns = earlier(choice->patience_ns * PATIENCE_GROWTH, PATIENCE_MOST);
}

int shuttle_move(struct queues *queues, struct choice *choice, const struct refusal *refusal)
{
	bool is_same_key = refusal->line.target == choice->line.target &&
	                   refusal->line.scope == choice->line.scope;
	struct name line;
	int error;

	choice->line = refusal->line;
	if ((error = find_line(queues->limiter, choice, &line)))
		return error;

	bool goes_back = name_is_narrower(&line, &choice->waiter.queue->name);

	if (goes_back && !is_same_key)
		note_setback(choice, table_now(&queues->limiter->table));
	choice->kept_until = 0;
	/* In such an order that it never leaves a line which it means to stay in. */
	if (!goes_back)
		keep_turns(queues, choice, &line, refusal);
	if (!(error = stand_in(queues, &choice->waiter, &line)) && goes_back)
		keep_turns(queues, choice, &line, refusal);
	return error;
}

int shuttle_step_aside(struct queues *queues, struct choice *choice, struct line_id line)
{
	drop_proxies(queues, choice);
	choice->line = line;
	return shuttle_join(queues, choice);
}

void shuttle_serve_proxy(struct queues *queues, const struct waiter *proxy)
{
	struct choice *choice = proxy->choice;
	int64_t now = table_now(&queues->limiter->table);

	if (choice->kept_until > now)
		agenda_plan(&queues->agenda, &proxy->queue->task, choice->kept_until, 0, now);
	else
		drop_proxies(queues, choice);
}

void shuttle_end_turns(struct queues *queues, const struct choice *choice, int64_t now)
{
	struct lines lines;

	if ((choice->key_count == 1 && !choice->policy.has_scopes && !choice->line.is_own) ||
	    bundle_lines(queues->limiter, choice->keys, choice->key_count, &lines) != 0)
		return;
	for (size_t i = 0; i < lines.count; i++)
		if (!name_equals(&lines.names[i], &choice->waiter.queue->name))
			queues_note_grant(queues, choice->waiter.request, &lines.names[i], now);
}
