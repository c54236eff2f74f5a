/* SPDX-License-Identifier: MIT */
/* Every way of asking for a permit: try first, and only then stand in line. */
#include "api/batch.h"
#include "api/last_host.h"
#include "permit/bundle.h"
#include "sys/digest.h"
#include "wait/calls.h"

static inline int check_may_ask(domlock *dl, int64_t timeout_ns, int64_t *out_coarse_now)
{
	int error;

	if ((error = handle_check(dl, NEED_MEMBER)) || (error = check_timeout(timeout_ns)))
		return error;
	*out_coarse_now = table_coarse_now(&dl->limiter.table);
	return atomic_load(&dl->waits.is_shut) ? -ECANCELED
	                                       : health_check(&dl->limiter.table, *out_coarse_now);
}

/*
 * Tries the keys in a random order, shuffling as it goes. A random start alone
 * would favour whichever key follows a run of busy ones. If all refuse, *out is
 * the refusal that may lapse first.
 */
static int try_each(domlock *dl, struct first_try *first, const struct grant_terms *terms,
                    struct grant_result *out)
{
	const struct table *table = &dl->limiter.table;
	size_t count = first->terms.count;
	uint16_t *order = malloc(count * sizeof(*order));
	uint64_t dice[2] = {(uint64_t)table_now(table) ^ table->self, 0};
	int status = -EAGAIN;

	if (!order)
		return error_plain(-ENOMEM);
	for (size_t i = 0; i < count; i++)
		order[i] = (uint16_t)i;
	for (size_t left = count; left && status == -EAGAIN; left--, dice[1]++) {
		size_t pick = checksum_of(dice, sizeof(dice)) % left, index = order[pick];
		struct grant_result grant = {0};

		status = grant_try(&dl->limiter, &first->keys[index], &first->policies[index],
		                   terms, &grant);
		if (status != -EAGAIN || left == count ||
		    refusal_earliest_end(&grant.refusal) < refusal_earliest_end(&out->refusal)) {
			*out = grant;
			first->choice = (uint32_t)index;
		}
		order[pick] = order[left - 1];
	}
	free(order);
	return status;
}

/* Records how the first try went, and returns its status. */
static int note_try(domlock *dl, struct first_try *first, int status,
                    const struct grant_result *grant)
{
	result_note(&dl->limiter.table, &first->result, first->choice, status, grant);
	if (status == -EAGAIN)
		first->line = grant->refusal.line;
	if (status == -EAGAIN && first->terms.timeout_ns == 0)
		table_count(&dl->limiter.table, COUNT_REFUSED + grant->refusal.reason);
	return first->result.status = table_count_if_full(&dl->limiter.table, status);
}

/* Reads the request and tries it once. Whatever it returns, call batch_free(). */
static int try_request(domlock *dl, const struct domlock_request *request, struct batch *batch,
                       struct first_try *out)
{
	struct grant_result grant = {0};
	struct grant_terms terms = {0};
	int status;

	out->result = (struct domlock_result){.retry_ns = -1};
	out->choice = 0;
	out->line = (struct line_id){0};
	batch_init(batch);
	if ((status = sized_read(&out->terms, sizeof(out->terms), request)) ||
	    (status = require(request)))
		return status;
	out->result.user_data = out->terms.user_data;
	if ((status = check_may_ask(dl, out->terms.timeout_ns, &terms.coarse_now)) ||
	    (status = batch_fill(dl, &out->terms, batch))) {
		out->result.index = batch->at_fault;
		return status;
	}

	out->keys = batch->keys;
	out->policies = batch->policies;
	if (!out->terms.priority)
		out->terms.priority = dl->priority;
	terms.caller.priority = out->terms.priority;
	terms.caller.cost = (uint32_t)out->terms.cost;
	terms.ttl_ns = out->terms.ttl_ns;
	terms.wants_token = out->terms.flags & DOMLOCK_TOKEN;
	if (out->terms.count == 1)
		status = grant_try(&dl->limiter, out->keys, out->policies, &terms, &grant);
	else if (out->terms.flags & DOMLOCK_ALL)
		status = grant_try_all(&dl->limiter, out->keys, out->terms.count, &terms, &grant);
	else
		status = try_each(dl, out, &terms, &grant);
	return note_try(dl, out, status, &grant);
}

/* Blocks for as long as the caller allows, and updates the first try's result. */
static int wait_in_line(domlock *dl, struct first_try *first)
{
	domlock_ticket ticket;

	first->terms.flags |= DOMLOCK_BY_TICKET;

	int error = wait_submit(&dl->waits, first, &ticket);

	return error ? error : wait_for_ticket(&dl->waits, ticket, DOMLOCK_FOREVER, &first->result);
}

int domlock_acquire_any(domlock *dl, const struct domlock_request *request,
                        struct domlock_result *out)
{
	struct first_try first;
	struct batch batch;
	int status = sized_check(out, RESULT_LEAST);

	if (status)
		return status;
	status = try_request(dl, request, &batch, &first);
	if (must_wait(&first, status))
		status = wait_in_line(dl, &first);
	batch_free(&batch);
	first.result.ticket = 0;
	first.result.status = status;
	sized_write(out, &first.result, sizeof(first.result));
	return status;
}

/* Out of line, so that a try that succeeds pays for none of it. */
NOINLINE static int go_on_after(int status, domlock *dl, const struct key *key,
                                struct policy *policy, int64_t timeout_ns,
                                struct grant_result *grant)
{
	struct first_try first = {
		.terms = {.count = 1, .timeout_ns = timeout_ns, .priority = dl->priority},
		.keys = key,
		.policies = policy,
	};

	note_try(dl, &first, status, grant);
	if (must_wait(&first, status))
		status = wait_in_line(dl, &first);
	grant->permit = first.result.permit;
	return status;
}

HOT int domlock_acquire_target(domlock *dl, const struct domlock_target *target, int64_t timeout_ns,
                               domlock_permit *out)
{
	struct grant_terms terms = {0};
	struct grant_result grant;
	struct scratch scratch;
	struct policy policy;
	const struct key *key;
	int status = require(out);

	if (status)
		return status;
	*out = 0;
	if ((status = check_may_ask(dl, timeout_ns, &terms.coarse_now)) ||
	    (status = last_host_key(dl, target, &scratch, &key)))
		return status;

	policy.is_known = false;
	terms.caller.priority = dl->priority;
	status = grant_try(&dl->limiter, key, &policy, &terms, &grant);
	if (status)
		status = go_on_after(status, dl, key, &policy, timeout_ns, &grant);
	if (status == 0)
		*out = grant.permit;
	return status;
}

HOT int domlock_acquire(domlock *dl, const char *target, int64_t timeout_ns, domlock_permit *out)
{
	const struct domlock_target site = {target, target ? strlen(target) : 0, DOMLOCK_SITE};

	return domlock_acquire_target(dl, &site, timeout_ns, out);
}

int domlock_submit(domlock *dl, const struct domlock_request *request, domlock_ticket *out)
{
	struct first_try first;
	struct batch batch;
	int status = require(out);

	if (status)
		return status;
	*out = 0;
	status = try_request(dl, request, &batch, &first);
	if (status == 0 || status == -EAGAIN || must_wait(&first, status))
		status = wait_submit(&dl->waits, &first, out);
	batch_free(&batch);
	return status;
}

int domlock_peek(domlock *dl, const struct domlock_target *target, struct domlock_result *out)
{
	struct domlock_result result = {0};
	struct grant_result grant = {0};
	struct scratch scratch;
	const struct key *key;
	int status;

	if ((out && (status = sized_check(out, RESULT_LEAST))) ||
	    (status = handle_key(dl, NEED_HEALTH, target, &scratch, &key)))
		return status;

	const struct caller caller = {.priority = dl->priority,
	                              .is_read_only = !dl->limiter.table.me};

	result.status = bundle_peek(&dl->limiter, key, 1, &caller, &grant.refusal);
	result_note(&dl->limiter.table, &result, 0, result.status, &grant);
	if (out)
		sized_write(out, &result, sizeof(result));
	return result.status;
}
