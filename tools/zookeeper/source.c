/* SPDX-License-Identifier: MIT */
/* domlockctl-zookeeper: `run`, with its permit from libdomlock-zk. */
#include "zookeeper/source.h"

#include "commands/commands.h"
#include "common/signals.h"
#include "common/text.h"

#include <domlock-zk.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* New descriptors take the lowest free numbers, so the client's are among these. */
enum { LOW_DESCRIPTORS = 1024 };

/* What the library gives ZooKeeper to answer a try. */
#define TIME_TO_CONNECT_NS (2 * NS_PER_SECOND)

static struct zookeeper_settings settings;
static domlock *dl;
static domlock_zk *zk;
static domlock_permit held;

static void close_session(void)
{
	domlock_zk_close(zk);
}

static void open_session(void)
{
	struct domlock_zk_options options = {
		.size = sizeof(options),
		.root = settings.root,
		.scope = settings.scope,
		.session_timeout_ns = settings.session_timeout_ns,
		.flags = DOMLOCK_ZK_ON_DEMAND,
	};
	int code = domlock_zk_open(dl, settings.hosts, &options, &zk);

	if (code == -EINVAL)
		fail_usage("%s", domlock_zk_explain(code));
	if (code < 0)
		fail(EXIT_FAILURE, "%s", domlock_zk_explain(code));
	/* Exit handlers run in reverse, so this comes before the table's. */
	atexit(close_session);
}

struct interrupt {
	int signals;
	int done;
};

/* The acquire blocks, so it takes another thread to end it on a signal. */
static void *await_interrupt(void *context)
{
	const struct interrupt *interrupt = context;

	await_either(interrupt->signals, interrupt->done, -1);
	domlock_zk_shutdown(zk); /* harmless once the acquire is over */
	return NULL;
}

static int acquire(const struct permit_request *request, int64_t timeout_ns)
{
	struct interrupt interrupt = {request->interrupt_fd, eventfd(0, EFD_CLOEXEC)};
	pthread_t thread;

	if (interrupt.done < 0 ||
	    (errno = pthread_create(&thread, NULL, await_interrupt, &interrupt)))
		fail_errno("watch for signals", errno, NULL);

	int code = domlock_zk_acquire_target(zk, request->demand->targets, timeout_ns, &held);

	eventfd_write(interrupt.done, 1);
	pthread_join(thread, NULL);
	close(interrupt.done);
	return code;
}

/* Apache's client would leave its socket and pipe to the command. */
static int connect_and_acquire(const struct permit_request *request, int64_t timeout_ns)
{
	bool was_open[LOW_DESCRIPTORS];

	for (int fd = 0; fd < LOW_DESCRIPTORS; fd++)
		was_open[fd] = fcntl(fd, F_GETFD) >= 0;
	open_session();

	int code = acquire(request, timeout_ns);

	for (int fd = 0; fd < LOW_DESCRIPTORS; fd++)
		if (!was_open[fd])
			fcntl(fd, F_SETFD, FD_CLOEXEC);
	return code;
}

static bool lose(struct permit *permit, const char *why, const char *cause)
{
	snprintf(permit->why, sizeof(permit->why), "%s: %s", why, cause);
	return false;
}

static bool holds(struct permit *permit, int64_t *look_again_ns)
{
	struct domlock_zk_status status = {.size = sizeof(status)};
	int64_t now = monotonic_ns(), left_ns = 0;
	int code = domlock_zk_get_status(zk, &status);

	if (code == 0)
		code = domlock_zk_holds(zk, held, &left_ns);
	if (code < 0) {
		/* If it is only the table's half that is lost, the lease leaves time for grace. */
		if (domlock_holds(dl, held, NULL) != -ESTALE)
			permit->kill_at_ns = now;
		return lose(permit, "is lost", domlock_zk_explain(code));
	}
	if (permit->kill_at_ns && now >= permit->kill_at_ns)
		return lose(permit, "is in doubt", "this process was stopped for too long");

	/* The last part of the lease is the command's, to end in. */
	int64_t notice_ns = status.session_timeout_ns / 6;

	permit->kill_at_ns = now + left_ns;
	if (left_ns <= notice_ns)
		return lose(permit, "is in doubt", "ZooKeeper does not answer");
	if (left_ns - notice_ns < *look_again_ns)
		*look_again_ns = left_ns - notice_ns;
	return true;
}

/*
 * Whether the wait for a member slot has left too little time to count on connecting, so that
 * silence is no fault of ZooKeeper's. The library judges the wait in the table likewise.
 */
static bool is_too_late(int64_t timeout_ns, int64_t left_ns)
{
	return timeout_ns > 0 && left_ns < timeout_ns / 2 && left_ns < TIME_TO_CONNECT_NS;
}

static enum permit_outcome take(const struct permit_request *request, struct permit *permit)
{
	dl = request->member;

	int64_t left_ns = timeout_left(request->timeout_ns, request->since_ns);
	int code = connect_and_acquire(request, left_ns);

	if (code == -ECANCELED)
		return PERMIT_INTERRUPTED;
	if (code == -EAGAIN || code == -ETIMEDOUT) {
		snprintf(permit->why, sizeof(permit->why), "was refused: %s",
		         domlock_zk_explain(code));
		return PERMIT_REFUSED;
	}
	if (code == -EHOSTUNREACH && is_too_late(request->timeout_ns, left_ns)) {
		snprintf(permit->why, sizeof(permit->why),
		         "was refused: the wait for a member slot left no time for ZooKeeper");
		return PERMIT_REFUSED;
	}
	if (code == -EHOSTUNREACH)
		fail(EXIT_FAILURE,
		     "%s; check the ensemble, its maxClientCnxns and the --zookeeper options",
		     domlock_zk_explain(code));
	if (code == -EINVAL)
		fail_usage("%s", domlock_zk_explain(code));
	if (code == -EACCES || code == -EREMOTEIO)
		fail(EXIT_FAILURE, "%s; check the ensemble and the --zookeeper options",
		     domlock_zk_explain(code));
	if (code < 0)
		fail(EXIT_FAILURE, "%s; 'domlockctl status' shows the table",
		     domlock_zk_explain(code));
	permit->fd = domlock_zk_fd(zk);
	/* The command needs its kill time from the start. A loss shows at the next look. */
	holds(permit, &(int64_t){0});
	return PERMIT_GRANTED;
}

static void give_back(void)
{
	/* It may have been lost, which leaves nothing more to do. */
	domlock_zk_release(zk, held);
}

const struct permit_source *zookeeper_permits(const struct zookeeper_settings *chosen)
{
	static const struct permit_source source = {take, holds, give_back};

	settings = *chosen;
	return &source;
}

int main(int argc, char **argv)
{
	return command_main((const struct command *const[]){&run_command, NULL}, argc, argv);
}
