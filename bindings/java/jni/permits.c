/* SPDX-License-Identifier: MIT */
/* Taking, waiting for and giving back permits. */
#include "bridge.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

/* Each belongs to the thread that holds its gate: see Gate.java. */
static _Alignas(64) char gate_rooms[domlock_Native_GATES][domlock_Native_GATE_ROOM];

NATIVE(jobject, gateRoom, jint gate)
{
	return (*env)->NewDirectByteBuffer(env, gate_rooms[gate], sizeof(gate_rooms[gate]));
}

static jlong try_site(JNIEnv *env, jlong dl, const char *site, size_t length)
{
	struct domlock_target target = {site, length, DOMLOCK_SITE};
	domlock_permit permit = 0;

	check_unless(env, domlock_acquire_target(handle(dl), &target, 0, &permit), -EAGAIN);
	return (jlong)permit;
}

NATIVE(jlong, tryAcquire, jlong dl, jbyteArray array)
{
	BORROW(site, array);

	return thrown(env) ? 0 : try_site(env, dl, site.data, site.length);
}

NATIVE(jlong, tryAcquireAtGate, jlong dl, jint gate, jint length)
{
	return try_site(env, dl, gate_rooms[gate], (size_t)length);
}

NATIVE(jboolean, release, jlong dl, jlong permit)
{
	return check_unless(env, domlock_release(handle(dl), (domlock_permit)permit), -ESTALE);
}

NATIVE(void, releaseAndPause, jlong dl, jlong permit, jlong pause_ns)
{
	check(env, domlock_release_and_pause(handle(dl), (domlock_permit)permit, pause_ns));
}

NATIVE(void, renew, jlong dl, jlong permit, jlong ttl_ns)
{
	check(env, domlock_renew(handle(dl), (domlock_permit)permit, ttl_ns));
}

NATIVE(jlong, timeLeft, jlong dl, jlong permit)
{
	int64_t left_ns;
	int code = domlock_holds(handle(dl), (domlock_permit)permit, &left_ns);

	return check_unless(env, code, -ESTALE) ? left_ns : 0;
}

/* Whether a request's status is an error, and not a grant or a refusal. */
static bool is_failure(int status)
{
	return status != 0 && status != -EAGAIN && status != -ETIMEDOUT;
}

static void store_result(JNIEnv *env, jlongArray out, const struct domlock_result *result)
{
	const jlong fields[domlock_Native_RESULT_LENGTH] = {
		[domlock_Native_RESULT_ID] = (jlong)result->user_data,
		[domlock_Native_RESULT_PERMIT] = (jlong)result->permit,
		[domlock_Native_RESULT_INDEX] = result->index,
		[domlock_Native_RESULT_REASON] = result->reason,
		[domlock_Native_RESULT_RETRY] = result->retry_ns,
		[domlock_Native_RESULT_SCOPE] = (jlong)result->scope,
		[domlock_Native_RESULT_WINDOW] = result->window_ns,
		[domlock_Native_RESULT_TOKEN] = (jlong)result->token,
	};

	(*env)->SetLongArrayRegion(env, out, 0, domlock_Native_RESULT_LENGTH, fields);
}

static void store_or_throw(JNIEnv *env, jlongArray out, int status,
                           const struct domlock_result *result)
{
	if (is_failure(status))
		check(env, status);
	else
		store_result(env, out, result);
}

/*
 * Reads what LockRequest.pack() wrote. Unless it throws, the request has
 * targets, which point into `packed` and are the caller's to free(). The
 * addresses follow them in the same allocation.
 */
static struct domlock_request unpack_request(JNIEnv *env, const char *packed, jint count,
                                             jint flags, jlong ttl_ns, jint priority, jlong cost)
{
	if (thrown(env))
		return (struct domlock_request){0};

	/* One more, so that an empty request gets as far as the library's refusal. */
	struct domlock_target *targets =
		calloc((size_t)count + 1, sizeof(*targets) + sizeof(char *));

	if (!targets) {
		check(env, -ENOMEM);
		return (struct domlock_request){0};
	}

	const char **addresses = (const char **)(void *)(targets + count);

	for (jint i = 0; i < count; i++) {
		struct {
			uint32_t kind, length, address_size;
		} head;

		memcpy(&head, packed, sizeof(head));
		targets[i] = (struct domlock_target){packed + sizeof(head), head.length, head.kind};
		packed += sizeof(head) + head.length;
		addresses[i] = head.address_size ? packed : NULL;
		packed += head.address_size;
	}
	return (struct domlock_request){
		.size = sizeof(struct domlock_request),
		.targets = targets,
		.count = (size_t)count,
		.ttl_ns = ttl_ns,
		.flags = (uint64_t)flags,
		.priority = (uint64_t)priority,
		.cost = (uint64_t)cost,
		.addresses = addresses,
	};
}

NATIVE(void, tryAcquireAny, jlong dl, jbyteArray array, jint count, jint flags, jlong ttl_ns,
       jint priority, jlong cost, jlongArray out)
{
	BORROW(packed, array);
	struct domlock_request request =
		unpack_request(env, packed.data, count, flags, ttl_ns, priority, cost);
	struct domlock_result result = {.size = sizeof(result)};

	if (request.targets)
		store_or_throw(env, out, domlock_acquire_any(handle(dl), &request, &result),
		               &result);
	free((void *)request.targets);
}

NATIVE(void, peek, jlong dl, jbyteArray array, jint kind, jlongArray out)
{
	BORROW(bytes, array);
	struct domlock_target target = as_target(&bytes, kind);
	struct domlock_result result = {.size = sizeof(result)};

	if (!thrown(env))
		store_or_throw(env, out, domlock_peek(handle(dl), &target, &result), &result);
}

NATIVE(jlong, submit, jlong dl, jbyteArray array, jint count, jint flags, jlong ttl_ns,
       jint priority, jlong cost, jlong timeout_ns, jlong id)
{
	BORROW(packed, array);
	struct domlock_request request =
		unpack_request(env, packed.data, count, flags, ttl_ns, priority, cost);
	domlock_ticket ticket = 0;

	request.timeout_ns = timeout_ns;
	request.user_data = (uint64_t)id;
	/* If no descriptor can be had, this caller should hear of it, not the poller. */
	if (request.targets && check(env, domlock_fd(handle(dl))))
		check(env, domlock_submit(handle(dl), &request, &ticket));
	free((void *)request.targets);
	return (jlong)ticket;
}

NATIVE(void, charge, jlong dl, jbyteArray array, jint count, jlong cost)
{
	BORROW(packed, array);
	struct domlock_request request =
		unpack_request(env, packed.data, count, DOMLOCK_ALL, 0, 0, 0);

	if (request.targets)
		check(env, domlock_charge(handle(dl), &request, (uint64_t)cost));
	free((void *)request.targets);
}

NATIVE(void, cancel, jlong dl, jlong ticket)
{
	/* Too late is as good: the result is then on its way to whoever cancelled. */
	domlock_cancel(handle(dl), (domlock_ticket)ticket);
}

NATIVE(jthrowable, awaitResult, jlong dl, jlongArray out)
{
	struct pollfd ready = {.fd = domlock_fd(handle(dl)), .events = POLLIN};
	struct domlock_result result = {.size = sizeof(result)};
	int code;

	if (!check(env, ready.fd))
		return NULL;
	/* poll() fails only for a signal or want of memory; looking again serves both. */
	while ((code = domlock_next_result(handle(dl), &result)) == -EAGAIN)
		poll(&ready, 1, -1);
	if (!check(env, code))
		return NULL;
	store_result(env, out, &result);
	return is_failure(result.status) ? new_failure(env, result.status) : NULL;
}
