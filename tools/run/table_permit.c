/* SPDX-License-Identifier: MIT */
/* The permit of a plain `run`, from the table. */
#include "run/permit.h"

#include "common/fail.h"
#include "common/signals.h"
#include "common/text.h"
#include "run/refusal.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>

static domlock *dl;
static domlock_permit held;
static int64_t ttl_ns, granted_ns; /* only to tell an expiry from a revocation */

static bool is_readable(int fd)
{
	return poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, 0) > 0;
}

/* Waits for the request's one result, which after an interrupt is -ECANCELED. */
static void collect(domlock_ticket ticket, int fd, int interrupt_fd, struct domlock_result *result)
{
	int code;

	while ((code = domlock_next_result(dl, result)) == -EAGAIN) {
		await_either(fd, interrupt_fd, -1);
		if (interrupt_fd >= 0 && is_readable(interrupt_fd)) {
			must(domlock_cancel(dl, ticket));
			interrupt_fd = -1;
		}
	}
	must(code);
}

/* A backstop for when `run` is stopped. It comes late enough not to race with one that is not. */
static int64_t kill_time(const struct permit_request *wanted)
{
	int64_t time_ns = monotonic_ns() + 100 * NS_PER_MS;

	if (!wanted->ttl_ns || __builtin_add_overflow(time_ns, wanted->ttl_ns, &time_ns) ||
	    __builtin_add_overflow(time_ns, wanted->grace_ns, &time_ns))
		return 0;
	return time_ns;
}

static struct domlock_request request_for(const struct permit_request *wanted)
{
	struct domlock_request request = demand_request(wanted->demand);

	request.timeout_ns = timeout_left(wanted->timeout_ns, wanted->since_ns);
	request.ttl_ns = wanted->ttl_ns;
	request.cost = wanted->cost;
	request.flags |= DOMLOCK_TOKEN | (wanted->waits_for_room ? DOMLOCK_WAIT_FOR_ROOM : 0);
	return request;
}

static enum permit_outcome take(const struct permit_request *wanted, struct permit *permit)
{
	struct domlock_request request = request_for(wanted);
	struct domlock_result result = {.size = sizeof(result)};
	domlock_ticket ticket = 0;

	dl = wanted->member;
	permit->fd = domlock_fd(dl);
	must(permit->fd);
	granted_ns = monotonic_ns();
	must_accept(domlock_submit(dl, &request, &ticket));
	collect(ticket, permit->fd, wanted->interrupt_fd, &result);

	if (result.status == -ECANCELED)
		return PERMIT_INTERRUPTED;
	if (result.status == -EAGAIN || result.status == -ETIMEDOUT) {
		refusal_word(wanted, &result, permit);
		return PERMIT_REFUSED;
	}
	must_accept(result.status);
	held = result.permit;
	granted_ns += result.waited_ns;
	ttl_ns = wanted->ttl_ns;
	permit->token = result.token;
	permit->kill_at_ns = kill_time(wanted);
	/* A revocation before this shows in the first holds(), and an expiry in its timer. */
	must(domlock_watch(dl, DOMLOCK_EVENT_REVOKED | DOMLOCK_WATCH_SCOPES));
	return PERMIT_GRANTED;
}

static bool holds(struct permit *permit, int64_t *look_again_ns)
{
	struct domlock_event event = {.size = sizeof(event)};
	int64_t left_ns = DOMLOCK_FOREVER;
	int code;

	/* Events are only a hint to look. */
	while ((code = domlock_next_event(dl, &event)) == 0)
		continue;
	/* Once the table is removed the descriptor stays readable. */
	if (code != -EAGAIN && permit->fd >= 0) {
		complain("the table is %s; the command goes on, but its permit may not count",
		         code == -EIDRM ? "gone" : "damaged");
		permit->fd = -1;
	}

	code = domlock_holds(dl, held, &left_ns);
	if (code == -EIDRM)
		code = 0;
	if (code == -ESTALE)
		snprintf(permit->why, sizeof(permit->why), "%s",
		         ttl_ns && monotonic_ns() - granted_ns >= ttl_ns ? "expired"
		                                                         : "was revoked");
	else if (code < 0)
		snprintf(permit->why, sizeof(permit->why), "is lost: %s", domlock_explain(code));
	else if (left_ns != DOMLOCK_FOREVER && left_ns < *look_again_ns)
		*look_again_ns = left_ns;
	return code == 0;
}

static void give_back(void)
{
	/* It may have been lost since the last look, which leaves nothing to do. */
	domlock_release(dl, held);
}

const struct permit_source table_permits = {take, holds, give_back};
