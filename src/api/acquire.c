/* SPDX-License-Identifier: MIT */
/* Every way of asking for a permit: try first, and only then stand in line. */
#include "api/handle.h"
#include "wait/request.h"

enum { REQUEST_FLAGS = DOMLOCK_TOKEN | DOMLOCK_BY_TICKET };

/* The keys of a request. One needs no allocation. */
struct batch {
	const struct key *keys;
	struct key *copies;
	size_t copy_count;
	struct scratch scratch;
};

static inline int check_may_ask(domlock *dl, int64_t timeout_ns, int64_t *out_coarse_now)
{
	int error;

	if ((error = handle_check(dl, NEED_MEMBER)) || (error = check_timeout(timeout_ns)))
		return error;
	*out_coarse_now = table_coarse_now(&dl->limiter.table);
	return atomic_load(&dl->waits.is_shut) ? -ECANCELED
	                                       : health_check(&dl->limiter.table, *out_coarse_now);
}

static int check_terms(const struct domlock_request *terms)
{
	if (!terms->targets || !terms->count || terms->count > DOMLOCK_BATCH_MAX)
		return error_set(-EINVAL, "a request has 1 to %d targets", DOMLOCK_BATCH_MAX);
	if (terms->ttl_ns < 0)
		return error_set(-EINVAL, "a time to live is not negative");
	if (terms->flags & ~(uint64_t)REQUEST_FLAGS)
		return error_set(-EINVAL, "unknown flags in the request");
	return 0;
}

static int batch_fill(domlock *dl, const struct domlock_request *terms, struct batch *batch,
                      uint32_t *out_bad_index)
{
	if (terms->count == 1)
		return target_key(dl, terms->targets, &batch->scratch, &batch->keys);

	batch->keys = batch->copies = malloc(terms->count * sizeof(*batch->copies));
	if (!batch->copies)
		return error_plain(-ENOMEM);
	for (uint32_t i = 0; i < terms->count; i++, batch->copy_count++) {
		const struct key *key;
		int error = target_key(dl, &terms->targets[i], &batch->scratch, &key);

		if (error || (error = key_copy(&batch->copies[i], key))) {
			*out_bad_index = i;
			return error_set(error, "target %u: %s", i, domlock_explain(error));
		}
	}
	return 0;
}

static void batch_free(struct batch *batch)
{
	for (size_t i = 0; i < batch->copy_count; i++)
		key_drop(&batch->copies[i]);
	free(batch->copies);
}

/* How soon a refusal might lapse: a busy key at any moment, a blocked one not by itself. */
static int64_t earliest_retry(const struct grant_result *answer)
{
	return answer->reason == DOMLOCK_BLOCKED ? NEVER : answer->retry_at;
}

/*
 * Tries the keys in a random order, shuffling as it goes. A random start alone
 * would favour whichever key follows a run of busy ones.
 */
static int try_each(domlock *dl, const struct key *keys, size_t count,
                    const struct grant_terms *ask, struct grant_result *out, uint32_t *out_index)
{
	uint16_t *order = malloc(count * sizeof(*order));
	uint64_t dice[2] = {(uint64_t)table_now(&dl->limiter.table) ^ dl->limiter.table.self, 0};
	int status = -EAGAIN;

	if (!order)
		return error_plain(-ENOMEM);
	for (size_t i = 0; i < count; i++)
		order[i] = (uint16_t)i;
	for (size_t left = count; left && status == -EAGAIN; left--, dice[1]++) {
		size_t pick = table_checksum(dice, sizeof(dice)) % left;
		struct grant_result answer = {0};

		status = grant_try(&dl->limiter, &keys[order[pick]], ask, &answer);
		if (status != -EAGAIN || left == count ||
		    earliest_retry(&answer) < earliest_retry(out)) {
			*out = answer;
			*out_index = order[pick];
		}
		order[pick] = order[left - 1];
	}
	free(order);
	return status;
}

/* Reads the request and tries it once. Whatever it returns, call batch_free(). */
static int first_try(domlock *dl, const struct domlock_request *request,
                     struct domlock_request *terms, struct batch *batch, struct domlock_result *out)
{
	struct grant_result answer = {0};
	struct grant_terms ask = {0};
	int status;

	*out = (struct domlock_result){.retry_ns = -1};
	batch->keys = batch->copies = NULL;
	batch->copy_count = 0;
	if ((status = sized_read(terms, sizeof(*terms), request)) || (status = require(request)))
		return status;
	out->user_data = terms->user_data;
	if ((status = check_may_ask(dl, terms->timeout_ns, &ask.coarse_now)) ||
	    (status = check_terms(terms)) || (status = batch_fill(dl, terms, batch, &out->index)))
		return status;

	ask.ttl_ns = terms->ttl_ns;
	ask.wants_token = terms->flags & DOMLOCK_TOKEN;
	status = terms->count == 1
	                 ? grant_try(&dl->limiter, batch->keys, &ask, &answer)
	                 : try_each(dl, batch->keys, terms->count, &ask, &answer, &out->index);
	result_note(&dl->limiter.table, out, status, &answer);
	if (status == -EAGAIN && terms->timeout_ns == 0)
		table_count(&dl->limiter.table, COUNT_REFUSED + answer.reason);
	return out->status = status;
}

int domlock_acquire_any(domlock *dl, const struct domlock_request *request,
                        struct domlock_result *out)
{
	struct domlock_request terms;
	struct domlock_result result;
	struct batch batch;
	domlock_ticket ticket;
	int status = sized_check(out, RESULT_LEAST);

	if (status)
		return status;
	status = first_try(dl, request, &terms, &batch, &result);
	if (status == -EAGAIN && terms.timeout_ns != 0) {
		terms.flags |= DOMLOCK_BY_TICKET;
		status = request_submit(&dl->waits, &terms, batch.keys, &result, &ticket);
		if (!status)
			status = request_wait(&dl->waits, ticket, DOMLOCK_FOREVER, &result);
	}
	batch_free(&batch);
	result.ticket = 0;
	result.status = status;
	sized_write(out, &result, sizeof(result));
	return status;
}

NOINLINE static int acquire_in_line(domlock *dl, const struct domlock_target *target,
                                    int64_t timeout_ns, domlock_permit *out)
{
	struct domlock_result result = {.size = sizeof(result)};
	const struct domlock_request request = {
		.size = sizeof(request), .targets = target, .count = 1, .timeout_ns = timeout_ns};
	int status = domlock_acquire_any(dl, &request, &result);

	*out = result.permit;
	return status;
}

HOT int domlock_acquire_target(domlock *dl, const struct domlock_target *target, int64_t timeout_ns,
                               domlock_permit *out)
{
	struct grant_terms ask = {0};
	struct grant_result answer;
	struct scratch scratch;
	const struct key *key;
	int status = require(out);

	if (status)
		return status;
	*out = 0;
	if ((status = check_may_ask(dl, timeout_ns, &ask.coarse_now)) ||
	    (status = target_key(dl, target, &scratch, &key)))
		return status;

	status = grant_try(&dl->limiter, key, &ask, &answer);
	if (status == 0)
		*out = answer.permit;
	else if (status == -EAGAIN && timeout_ns == 0)
		table_count(&dl->limiter.table, COUNT_REFUSED + answer.reason);
	else if (status == -EAGAIN)
		status = acquire_in_line(dl, target, timeout_ns, out);
	return status;
}

HOT int domlock_acquire(domlock *dl, const char *target, int64_t timeout_ns, domlock_permit *out)
{
	const struct domlock_target site = {target, target ? strlen(target) : 0, DOMLOCK_SITE};

	return domlock_acquire_target(dl, &site, timeout_ns, out);
}

int domlock_submit(domlock *dl, const struct domlock_request *request, domlock_ticket *out)
{
	struct domlock_request terms;
	struct domlock_result result;
	struct batch batch;
	int status = require(out);

	if (status)
		return status;
	*out = 0;
	status = first_try(dl, request, &terms, &batch, &result);
	if (status == 0 || status == -EAGAIN)
		status = request_submit(&dl->waits, &terms, batch.keys, &result, out);
	batch_free(&batch);
	return status;
}

int domlock_peek(domlock *dl, const struct domlock_target *target, struct domlock_result *out)
{
	struct domlock_result result = {0};
	struct grant_result answer = {0};
	struct scratch scratch;
	const struct key *key;
	int status;

	if ((out && (status = sized_check(out, RESULT_LEAST))) ||
	    (status = handle_key(dl, NEED_HEALTH, target, &scratch, &key)))
		return status;
	result.status = grant_peek(&dl->limiter, key, dl->limiter.table.me != NULL, &answer);
	result_note(&dl->limiter.table, &result, result.status, &answer);
	if (out)
		sized_write(out, &result, sizeof(result));
	return result.status;
}
