/* SPDX-License-Identifier: MIT */
#include "wait/shuttle.h"

#include "permit/bundle.h"

#define PATIENCE_LEAST (250 * MILLISECOND)
#define PATIENCE_MOST (64 * SECOND)
enum { PATIENCE_GROWTH = 4, ABSENCE_PER_PATIENCE = 3 };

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
	struct proxies *proxies = &choice->proxies;

	for (size_t i = 0; i < proxies->count; i++)
		queues_leave(queues, &proxies->waiters[i]);
	free(proxies->waiters);
	*proxies = (struct proxies){.patience_ns = proxies->patience_ns,
	                            .not_before = proxies->not_before};
}

void shuttle_leave(struct queues *queues, struct choice *choice)
{
	drop_proxies(queues, choice);
	queues_leave(queues, &choice->waiter);
}

static int stand_in(struct queues *queues, struct waiter *waiter, const struct name *line)
{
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
	return error || name_equals(&line, &choice->waiter.queue->name)
	               ? error
	               : stand_in(queues, &choice->waiter, &line);
}

/* A proxy is only advice, so it does without any that it has no memory for. */
static void post_proxies(struct queues *queues, struct choice *choice, const struct name *own_line,
                         int64_t until, bool are_public)
{
	struct proxies *proxies = &choice->proxies;
	struct lines lines;

	if (bundle_lines(queues->limiter, choice->keys, choice->key_count, &lines) != 0 ||
	    lines.count != proxies->count) {
		drop_proxies(queues, choice);
		if (!lines.count ||
		    !(proxies->waiters = calloc(lines.count, sizeof(struct waiter))))
			return;
		proxies->count = lines.count;
	}
	proxies->until = until;
	proxies->are_public = are_public;
	for (size_t i = 0; i < lines.count; i++) {
		struct waiter *proxy = &proxies->waiters[i];

		proxy->request = choice->waiter.request;
		proxy->choice = choice;
		proxy->yields_until = are_public ? 0 : until;
		if (name_is_narrower(&lines.names[i], own_line))
			stand_in(queues, proxy, &lines.names[i]);
		else
			queues_leave(queues, proxy);
	}
}

/* True if their time has run out, and they have left. */
static bool expire_proxies(struct queues *queues, struct choice *choice, int64_t now)
{
	struct proxies *proxies = &choice->proxies;

	if (!proxies->until || proxies->until > now)
		return false;
	if (proxies->are_public)
		proxies->not_before = now + ABSENCE_PER_PATIENCE * proxies->patience_ns;
	drop_proxies(queues, choice);
	return true;
}

/* Posts or drops the proxies for a wait in `own_line`. Returns when to ask again, or NEVER. */
static int64_t keep_turns(struct queues *queues, struct choice *choice, const struct name *own_line,
                          const struct refusal *refusal, bool has_moved)
{
	struct proxies *proxies = &choice->proxies;

	if (!proxies->patience_ns)
		return NEVER;

	int64_t now = table_now(&queues->limiter->table), from = NEVER;

	expire_proxies(queues, choice, now);
	if (refusal->reason == DOMLOCK_BUSY || refusal->reason == DOMLOCK_RESTING)
		from = later(proxies->not_before, refusal->retry_at - proxies->patience_ns);
	if (from > now) {
		drop_proxies(queues, choice);
		return from;
	}

	bool leads = queues_would_lead(queues, choice->waiter.request, own_line);

	if (has_moved || !proxies->until || (leads && !proxies->are_public))
		post_proxies(queues, choice, own_line,
		             later(now, refusal->retry_at) + proxies->patience_ns, leads);
	return NEVER;
}

int64_t shuttle_stay(struct queues *queues, struct choice *choice, const struct refusal *refusal)
{
	return keep_turns(queues, choice, &choice->waiter.queue->name, refusal, false);
}

/* It never keeps others waiting for longer than it has waited itself. */
static void grow_patience(struct choice *choice, int64_t now)
{
	int64_t most = earlier(now - choice->waiter.request->since, PATIENCE_MOST);
	int64_t *patience_ns = &choice->proxies.patience_ns;

	*patience_ns = later(earlier(*patience_ns * PATIENCE_GROWTH, most), PATIENCE_LEAST);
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
		grow_patience(choice, table_now(&queues->limiter->table));
	/* In such an order that it never leaves a line which it means to stay in. */
	if (!goes_back)
		keep_turns(queues, choice, &line, refusal, true);
	if (!(error = stand_in(queues, &choice->waiter, &line)) && goes_back)
		keep_turns(queues, choice, &line, refusal, true);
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

	if (!expire_proxies(queues, choice, now))
		agenda_plan(&queues->agenda, &proxy->queue->task, choice->proxies.until, 0, now);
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
