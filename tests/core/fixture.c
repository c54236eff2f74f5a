/* SPDX-License-Identifier: MIT */
#include "core/fixture.h"

#include <dirent.h>
#include <poll.h>
#include <sched.h>

void check_code(int code, int expected, const char *call, const char *file, int line)
{
	/* Not through ck_assert_msg(), which makes a system call each time it passes. */
	if (code != expected)
		ck_abort_msg("%s:%d: %s gave %d (%s), not %d", file, line, call, code,
		             domlock_explain(code), expected);
}

void check_cause(int code, const char *words, const char *file, int line)
{
	ck_assert_msg(strstr(domlock_explain(code), words), "%s:%d: no \"%s\" in \"%s\"", file,
	              line, words, domlock_explain(code));
}

domlock *open_with(struct domlock_options options)
{
	domlock *dl;

	options.size = sizeof(options);
	options.rules_length = options.rules ? strlen(options.rules) : 0;
	options.max_keys = options.max_keys ? options.max_keys : 1000;
	assert_ok(domlock_open(NULL, &options, &dl));
	return dl;
}

domlock *child_open(const char *label)
{
	const struct domlock_options options = {.size = sizeof(options), .label = label};
	domlock *dl;

	REQUIRE(domlock_open(NULL, &options, &dl) == 0);
	return dl;
}

const char *numbered(const char *format, int number)
{
	static _Thread_local char text[128];

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
	snprintf(text, sizeof(text), format, number);
#pragma GCC diagnostic pop
	return text;
}

domlock_permit take(domlock *dl, const char *site)
{
	domlock_permit permit;

	assert_ok(domlock_acquire(dl, site, 0, &permit));
	return permit;
}

int free_permits(domlock *dl, const char *site)
{
	domlock_permit permits[DOMLOCK_LIMIT_MAX + 2];
	int count = 0, error;

	while (!(error = domlock_acquire(dl, site, 0, &permits[count])) &&
	       count <= DOMLOCK_LIMIT_MAX)
		count++;
	assert_code(error, -EAGAIN);
	for (int i = 0; i < count; i++)
		assert_ok(domlock_release(dl, permits[i]));
	return count;
}

struct domlock_result ask(domlock *dl, const struct domlock_request *request)
{
	struct domlock_result result = {.size = sizeof(result)};
	int status = domlock_acquire_any(dl, request, &result);

	assert_code(result.status, status);
	return result;
}

struct domlock_request *spell(const char *letters, uint64_t flags, struct domlock_request *request)
{
	struct domlock_target *targets = (struct domlock_target *)request->targets;

	request->count = strlen(letters);
	request->flags |= flags;
	for (size_t i = 0; i < request->count; i++)
		targets[i] = (struct domlock_target){&letters[i], 1, DOMLOCK_RAW};
	return request;
}

domlock_permit granted(domlock *dl, const struct domlock_request *request)
{
	struct domlock_result result = ask(dl, request);

	assert_ok(result.status);
	return result.permit;
}

struct domlock_result peek(domlock *dl, const char *site)
{
	struct domlock_result result = {.size = sizeof(result)};
	int status = domlock_peek(dl, SITE(site), &result);

	assert_code(status, result.reason == DOMLOCK_READY ? 0 : -EAGAIN);
	return result;
}

domlock_ticket queue_request(domlock *dl, struct domlock_request *request)
{
	domlock_ticket ticket;

	request->timeout_ns = DOMLOCK_FOREVER;
	request->flags |= DOMLOCK_BY_TICKET;
	assert_ok(domlock_submit(dl, request, &ticket));
	return ticket;
}

domlock_ticket queue_for(domlock *dl, const char *site)
{
	return queue_request(dl, REQUEST(SITE(site)));
}

struct domlock_result outcome(domlock *dl, domlock_ticket ticket, int64_t timeout_ns)
{
	struct domlock_result result = {.size = sizeof(result)};
	int status = domlock_wait(dl, ticket, timeout_ns, &result);

	assert_code(result.status, status);
	return result;
}

struct domlock_result next_result(domlock *dl)
{
	struct domlock_result result = {.size = sizeof(result)};

	assert_code(poll(&(struct pollfd){domlock_fd(dl), POLLIN, 0}, 1, -1), 1);
	assert_ok(domlock_next_result(dl, &result));
	return result;
}

bool is_readable(domlock *dl)
{
	return poll(&(struct pollfd){domlock_fd(dl), POLLIN, 0}, 1, 0) == 1;
}

static int copy_key(const struct domlock_key_info *key, void *out)
{
	*(struct domlock_key_info *)out = *key;
	return 0;
}

struct domlock_key_info state_of(domlock *dl, const struct domlock_target *target)
{
	struct domlock_key_info info;

	assert_ok(domlock_list_keys(dl, target, 0, copy_key, &info));
	return info;
}

struct domlock_key_info key_state(domlock *dl, const char *site)
{
	return state_of(dl, SITE(site));
}

void await_waiting_for(domlock *dl, const struct domlock_target *target, uint32_t count)
{
	while (state_of(dl, target).waiting != count)
		sched_yield();
}

void await_waiting(domlock *dl, const char *site, uint32_t count)
{
	await_waiting_for(dl, SITE(site), count);
}

static int count_key(const struct domlock_key_info *key, void *count)
{
	(void)key;
	++*(int *)count;
	return 0;
}

int count_keys(domlock *dl, uint64_t flags)
{
	int count = 0;

	assert_ok(domlock_list_keys(dl, NULL, flags, count_key, &count));
	return count;
}

struct domlock_stats stats_of(domlock *dl)
{
	struct domlock_stats stats = {.size = sizeof(stats)};

	assert_ok(domlock_get_stats(dl, &stats));
	return stats;
}

struct job {
	const char *site;
	int count;
};

static void hold(int line, void *argument)
{
	const struct job *job = argument;
	domlock *dl = child_open("holder");
	domlock_permit permit;

	REQUIRE(domlock_acquire(dl, job->site, 0, &permit) == 0);
	line_send(line, 0);
	line_receive(line);
	line_send(line, domlock_release(dl, permit));
	domlock_close(dl);
}

static void stand_in_line(int line, void *argument)
{
	const struct job *job = argument;
	domlock *dl = child_open("waiter");
	domlock_ticket ticket;

	for (int i = 0; i < job->count; i++)
		REQUIRE(domlock_submit(dl, REQUEST(SITE(job->site), .timeout_ns = DOMLOCK_FOREVER),
		                       &ticket) == 0);
	line_send(line, 0);
	line_receive(line);
}

static struct child start(void (*body)(int, void *), struct job job)
{
	struct child child = child_start(body, &job);

	line_receive(child.line);
	return child;
}

struct child start_holder(const char *site)
{
	return start(hold, (struct job){site, 1});
}

static void hold_request(int line, void *request)
{
	struct domlock_result result = {.size = sizeof(result)};

	REQUIRE(domlock_acquire_any(child_open("holder"), request, &result) == 0);
	line_send(line, 0);
	line_receive(line);
}

struct child start_holder_of(const struct domlock_request *request)
{
	struct child child = child_start(hold_request, (void *)request);

	line_receive(child.line);
	return child;
}

struct child start_waiters(const char *site, int count)
{
	return start(stand_in_line, (struct job){site, count});
}

static bool first_line_of(const char *thread, const char *name, char *out, int size)
{
	char path[300];

	snprintf(path, sizeof(path), "/proc/self/task/%s/%s", thread, name);

	FILE *file = fopen(path, "r");
	bool has_line = file && fgets(out, size, file);

	if (file)
		fclose(file);
	return has_line;
}

/* While the test's thread is here, a keeper has no mutex to sleep on: only its bell. */
static bool is_awake_keeper(const char *thread)
{
	char line[256];

	return first_line_of(thread, "comm", line, sizeof(line)) && !strcmp(line, "domlock\n") &&
	       first_line_of(thread, "stat", line, sizeof(line)) && !strstr(line, ") S ");
}

void await_keepers_asleep(void)
{
	DIR *threads = opendir("/proc/self/task");

	ck_assert_ptr_nonnull(threads);
	for (const struct dirent *entry; (entry = readdir(threads));)
		while (is_awake_keeper(entry->d_name))
			sched_yield();
	closedir(threads);
}

static void fail_on_problem(const char *problem, const char *cure, void *context)
{
	(void)cure, (void)context;
	ck_abort_msg("%s", problem);
}

void finish(domlock *dl)
{
	assert_ok(domlock_check(dl, fail_on_problem, NULL));
	domlock_close(dl);
}
