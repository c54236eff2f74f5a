/* SPDX-License-Identifier: MIT */
/* Stepping in: pauses, learnt delays, charges, revoking and sweeping. */
#include "api/batch.h"
#include "permit/charge.h"
#include "permit/delay.h"
#include "permit/pacing.h"
#include "permit/revoke.h"
#include "permit/sweep.h"

static bool is_every_site(const struct domlock_target *target)
{
	return target && target->data && target->kind == DOMLOCK_SITE &&
	       span_is(span_trim(span_of(target->data, target->length)), "*");
}

/* Only a pause takes the target "*". */
static int key_to_pause(domlock *dl, const struct domlock_target *target, struct scratch *scratch,
                        const struct key **out)
{
	int error = handle_check(dl, NEED_ALL);

	if (error || !is_every_site(target))
		return error ? error : target_key(dl, target, scratch, out);
	key_make(&dl->limiter.table, DOMLOCK_SITE, "*", 1, &scratch->key);
	*out = &scratch->key;
	return 0;
}

int domlock_pause(domlock *dl, const struct domlock_target *target, int64_t pause_ns)
{
	struct scratch scratch;
	const struct key *key;
	int error;

	if ((error = key_to_pause(dl, target, &scratch, &key)) ||
	    (error = pacing_check_pause(pause_ns)))
		return error;

	struct table *table = &dl->limiter.table;

	if (is_every_site(target)) {
		if (!(error = table_require_extended(table, "a pause of every site")))
			pacing_pause_sites(table, key, pause_ns);
	} else {
		error = pacing_pause(&dl->limiter, key, pause_ns);
	}
	return table_count_if_full(table, error);
}

/* A report acts on a site or on its host, and an operator need not know which. */
static int lift_from_both(domlock *dl, const struct key *key,
                          int (*lift)(struct limiter *limiter, const struct key *key))
{
	struct key host;
	int error;

	if ((error = lift(&dl->limiter, key)))
		return error;
	return key_of_host(&dl->limiter.table, key, &host) ? lift(&dl->limiter, &host) : 0;
}

int domlock_resume(domlock *dl, const struct domlock_target *target)
{
	struct scratch scratch;
	const struct key *key;
	int error = key_to_pause(dl, target, &scratch, &key);

	if (error || !is_every_site(target))
		return error ? error : lift_from_both(dl, key, pacing_resume);
	pacing_resume_sites(&dl->limiter.table, key);
	return 0;
}

int domlock_forget(domlock *dl, const struct domlock_target *target)
{
	struct scratch scratch;
	const struct key *key;
	int error = handle_key(dl, NEED_ALL, target, &scratch, &key);

	return error ? error : lift_from_both(dl, key, pacing_forget);
}

int domlock_learn_delay(domlock *dl, const struct domlock_target *target, int64_t delay_ns,
                        int64_t keep_ns)
{
	struct scratch scratch, site;
	const struct key *key;
	int error;

	if ((error = handle_key(dl, NEED_ALL, target, &scratch, &key)))
		return error;
	if (delay_ns < 0 || delay_ns > DELAY_MAX)
		return error_set(-EINVAL, "a learnt delay is from 0 to 24 hours");
	if (keep_ns < 0 || keep_ns > PAUSE_MAX)
		return error_set(-EINVAL, "a learnt delay is kept for 0 to 366 days");
	if (key->kind != DOMLOCK_HOST)
		error = delay_learn(&dl->limiter, key, delay_ns, keep_ns);
	else if (!(error = key_of_site(dl, key, &site)))
		error = delay_learn_for_host(&dl->limiter, &site.key, key, delay_ns, keep_ns);
	return table_count_if_full(&dl->limiter.table, error);
}

int domlock_charge(domlock *dl, const struct domlock_request *request, uint64_t cost)
{
	struct domlock_request terms;
	struct batch batch;
	int error;

	if ((error = handle_check(dl, NEED_ALL)) || (error = require(request)) ||
	    (error = sized_read(&terms, sizeof(terms), request)) ||
	    (error = table_require_extended(&dl->limiter.table, "a quota")) ||
	    (error = check_cost(&dl->limiter.table, cost)))
		return error;
	if (terms.count > 1 && !(terms.flags & DOMLOCK_ALL))
		return error_set(-EINVAL, "only one of these targets was granted; charge that one");
	batch_init(&batch);
	if (!(error = batch_fill(dl, &terms, &batch)))
		error = charge_keys(&dl->limiter, batch.keys, terms.count, (uint32_t)cost);
	batch_free(&batch);
	return table_count_if_full(&dl->limiter.table, error);
}

int domlock_revoke(domlock *dl, const struct domlock_target *target, size_t *count)
{
	struct scratch scratch;
	const struct key *key;
	int error = handle_key(dl, NEED_ALL, target, &scratch, &key);

	return error ? error : revoke_key(&dl->limiter, key, count);
}

int domlock_revoke_member(domlock *dl, uint64_t member, size_t *count)
{
	int error = handle_check(dl, NEED_ALL);

	if (error)
		return error;
	if (member_by_id(&dl->limiter.table, member) == MEMBERS_MAX)
		return error_set(-ESRCH, "no member has the id %llu", (unsigned long long)member);
	return revoke_member(&dl->limiter.table, member, count);
}

int domlock_sweep(domlock *dl, struct domlock_swept *out)
{
	struct domlock_swept swept = {0};
	int error;

	if ((error = handle_check(dl, NEED_ALL)) ||
	    (out && (error = sized_check(out, SIZED_LEAST))))
		return error;
	/* Joining sweeps too, if it takes a dead member's slot. The first report includes that. */
	if (!atomic_exchange(&dl->has_reported_sweep, true))
		swept = dl->swept_at_open;
	error = sweep(&dl->limiter.table, &swept);
	if (out)
		sized_write(out, &swept, sizeof(swept));
	return error;
}
