/* SPDX-License-Identifier: MIT */
/* The calls on a permit. In a removed table it can be released, but is worth nothing (G9). */
#include "api/handle.h"
#include "permit/pacing.h"
#include "permit/permit.h"

int domlock_release(domlock *dl, domlock_permit permit)
{
	int error = handle_check(dl, NEED_MEMBER);

	return error ? error : permit_release(&dl->limiter, permit, (struct release_terms){0});
}

void domlock_guard_release(struct domlock_guard *guard)
{
	if (guard && guard->permit) {
		domlock_release(guard->dl, guard->permit);
		guard->permit = 0;
	}
}

int domlock_release_and_pause(domlock *dl, domlock_permit permit, int64_t pause_ns)
{
	int error;

	if ((error = handle_check(dl, NEED_MEMBER)) || (error = pacing_check_pause(pause_ns)))
		return error;
	error = permit_release(&dl->limiter, permit, (struct release_terms){.pause_ns = pause_ns});
	return table_count_if_full(&dl->limiter.table, error);
}

int domlock_renew(domlock *dl, domlock_permit permit, int64_t ttl_ns)
{
	int error = handle_check(dl, NEED_ALL);

	if (error)
		return error;
	if (ttl_ns <= 0)
		return error_set(-EINVAL, "a renewed time to live is above zero");
	return permit_renew(&dl->limiter.table, permit, ttl_ns);
}

int domlock_holds(domlock *dl, domlock_permit permit, int64_t *left_ns)
{
	int64_t expiry;
	int error;

	if ((error = handle_check(dl, NEED_MEMBER)) ||
	    (error = permit_check(&dl->limiter.table, permit, &expiry)))
		return error;
	if (left_ns)
		*left_ns = expiry == NEVER ? DOMLOCK_FOREVER
		                           : later(expiry - table_now(&dl->limiter.table), 0);
	return handle_check(dl, NEED_HEALTH);
}
