/* SPDX-License-Identifier: MIT */
/* Collecting results and events, and ending waits. */
#include "api/handle.h"
#include "wait/calls.h"

int domlock_fd(domlock *dl)
{
	int error = handle_check(dl, NEED_MEMBER);

	return error ? error : wait_state_fd(&dl->waits);
}

int domlock_next_result(domlock *dl, struct domlock_result *out)
{
	struct domlock_result result;
	int error;

	if ((error = handle_check(dl, NEED_MEMBER)) || (error = sized_check(out, RESULT_LEAST)) ||
	    (error = wait_next_result(&dl->waits, &result)))
		return error;
	sized_write(out, &result, sizeof(result));
	return 0;
}

int domlock_wait(domlock *dl, domlock_ticket ticket, int64_t timeout_ns, struct domlock_result *out)
{
	struct domlock_result result = {.retry_ns = -1};
	int error;

	if ((error = handle_check(dl, NEED_MEMBER)) || (error = check_timeout(timeout_ns)) ||
	    (error = sized_check(out, RESULT_LEAST)))
		return error;

	int status = wait_for_ticket(&dl->waits, ticket, timeout_ns, &result);

	result.status = status;
	sized_write(out, &result, sizeof(result));
	return status;
}

int domlock_cancel(domlock *dl, domlock_ticket ticket)
{
	int error = handle_check(dl, NEED_MEMBER);

	return error ? error : wait_cancel(&dl->waits, ticket);
}

int domlock_shutdown(domlock *dl)
{
	int error = handle_check(dl, NEED_MEMBER);

	if (!error)
		wait_shutdown(&dl->waits);
	return error;
}

int domlock_watch(domlock *dl, uint32_t types)
{
	int error = handle_check(dl, NEED_ALL);

	if (error)
		return error;
	if (types & ~(uint32_t)(DOMLOCK_EVENT_ALL | DOMLOCK_EVENT_INCIDENT | DOMLOCK_WATCH_HISTORY |
	                        DOMLOCK_WATCH_SCOPES))
		return error_set(-EINVAL, "unknown types of event");
	wait_watch(&dl->waits, types);
	return 0;
}

int domlock_next_event(domlock *dl, struct domlock_event *out)
{
	struct domlock_event event;
	int error;

	if ((error = handle_check(dl, NEED_MEMBER)) || (error = sized_check(out, SIZED_LEAST)) ||
	    (error = wait_next_event(&dl->waits, &event)))
		return error;
	sized_write(out, &event, sizeof(event));
	return 0;
}

int domlock_await_label(domlock *dl, const char *label, int present, int64_t timeout_ns)
{
	int error;

	if ((error = handle_check(dl, NEED_ALL)) || (error = require(label)) ||
	    (error = check_timeout(timeout_ns)))
		return error;
	if (strlen(label) > DOMLOCK_LABEL_MAX)
		return error_set(-EINVAL, "a label has at most %d bytes", DOMLOCK_LABEL_MAX);
	return wait_for_label(&dl->waits, label, present != 0, timeout_ns);
}
