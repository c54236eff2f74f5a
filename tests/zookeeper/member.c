/* SPDX-License-Identifier: MIT */
/*
 * A process that uses libdomlock-zk as the tests tell it:
 *
 *	member TABLE RULES HOSTS SESSION_MS [ROOT [SCOPE]]
 *
 * If SESSION_MS ends in '?', the session is on demand.
 *
 * Each line "TAG VERB NUMBER [KIND HEX]" runs in a thread of its own, and is answered
 * by "TAG CODE NUMBER TEXT". At the end of the input it closes its handles.
 */
#include <domlock-zk.h>
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PREPARE_FIRST = 1 << 4 }; /* added to a KIND */

struct order {
	struct order *earlier;
	pthread_t thread;
	char *line;
};

static domlock *dl;
static domlock_zk *zk;

static void require(int code, const char *cause)
{
	if (code < 0) {
		fprintf(stderr, "member: %s\n", cause);
		exit(1);
	}
}

static struct domlock_target read_target(const char *kind, char *hex)
{
	size_t length = strlen(hex) / 2;

	for (size_t i = 0; i < length; i++)
		hex[i] = (char)strtol((char[]){hex[2 * i], hex[2 * i + 1], '\0'}, NULL, 16);
	return (struct domlock_target){hex, length, (uint32_t)strtoul(kind, NULL, 10)};
}

static int acquire(struct domlock_target target, int64_t timeout_ns, uint64_t *permit)
{
	struct domlock_target *prepared = NULL;

	if (!(target.kind & PREPARE_FIRST))
		return domlock_zk_acquire_target(zk, &target, timeout_ns, permit);
	target.kind &= ~PREPARE_FIRST;
	require(domlock_prepare(dl, &target, &prepared), "cannot prepare the target");

	int code = domlock_zk_acquire_target(zk, prepared, timeout_ns, permit);

	domlock_free(prepared);
	return code;
}

/* Learns of a state from the descriptor alone. Gives the number of losses. */
static int await_state(uint32_t state, uint64_t *losses)
{
	struct pollfd change = {.fd = domlock_zk_fd(zk), .events = POLLIN};
	struct domlock_zk_status status = {.size = sizeof(status)};
	int code;

	do
		code = poll(&change, 1, -1) < 0 ? -errno : domlock_zk_get_status(zk, &status);
	while (code == 0 && status.state != state);
	*losses = status.losses;
	return code;
}

/* Gives the error that a forked child gets when it releases, before it closes the handle. */
static int release_in_child(domlock_permit permit)
{
	int status = 0;
	pid_t child = fork();

	if (child == 0) {
		int code = domlock_zk_release(zk, permit);

		domlock_zk_close(zk);
		_exit(-code);
	}
	require(waitpid(child, &status, 0), "cannot wait for the child");
	return WIFEXITED(status) ? -WEXITSTATUS(status) : -EINTR;
}

static int count_holders(const struct domlock_key_info *key, void *count)
{
	*(uint64_t *)count = key->holder_count;
	return 0;
}

static int count_waiters(const struct domlock_key_info *key, void *count)
{
	*(uint64_t *)count = key->waiting;
	return 0;
}

static int perform(const char *verb, uint64_t number, struct domlock_target target, uint64_t *out)
{
	if (strcmp(verb, "acquire") == 0)
		return acquire(target, (int64_t)number, out);
	if (strcmp(verb, "release") == 0)
		return domlock_zk_release(zk, number);
	if (strcmp(verb, "holds") == 0)
		return domlock_zk_holds(zk, number, (int64_t *)out);
	if (strcmp(verb, "shutdown") == 0)
		return domlock_zk_shutdown(zk);
	if (strcmp(verb, "await") == 0)
		return await_state(number, out);
	if (strcmp(verb, "fork") == 0)
		return release_in_child(number);
	if (strcmp(verb, "revoke") == 0)
		return domlock_revoke(dl, &target, NULL);
	if (strcmp(verb, "holders") == 0)
		return domlock_list_keys(dl, &target, 0, count_holders, out);
	if (strcmp(verb, "waiters") == 0)
		return domlock_list_keys(dl, &target, 0, count_waiters, out);
	return -ENOSYS;
}

static void *obey(void *line)
{
	char *rest = line;
	const char *tag = strsep(&rest, " ");
	const char *verb = strsep(&rest, " ");
	uint64_t number = strtoull(strsep(&rest, " \n"), NULL, 10);
	const char *kind = strsep(&rest, " ");
	struct domlock_target target = {0};
	uint64_t out = 0;

	if (rest)
		target = read_target(kind, strsep(&rest, "\n"));

	int code = perform(verb, number, target, &out);

	printf("%s %d %" PRIu64 " %s\n", tag, code, out, domlock_zk_explain(code));
	return NULL;
}

static void serve(void)
{
	struct order *latest = NULL;
	char *line = NULL;

	for (size_t size = 0; getline(&line, &size, stdin) > 0; line = NULL, size = 0) {
		struct order *order = malloc(sizeof(*order));

		require(order ? 0 : -ENOMEM, "out of memory");
		*order = (struct order){.earlier = latest, .line = line};
		require(-pthread_create(&order->thread, NULL, obey, line), "cannot start a thread");
		latest = order;
	}
	free(line);

	domlock_zk_shutdown(zk);
	for (struct order *order = latest; order; order = latest) {
		latest = order->earlier;
		pthread_join(order->thread, NULL);
		free(order->line);
		free(order);
	}
}

int main(int argc, char **argv)
{
	require(argc - 5, "too few arguments");

	struct domlock_options table = {
		.size = sizeof(table), .rules = argv[2], .rules_length = strlen(argv[2])};
	struct domlock_zk_options options = {
		.size = sizeof(options),
		.session_timeout_ns = strtoll(argv[4], NULL, 10) * 1000000,
		.root = argc > 5 ? argv[5] : NULL,
		.scope = argc > 6 ? argv[6] : NULL,
		.flags = strchr(argv[4], '?') ? DOMLOCK_ZK_ON_DEMAND : 0,
	};
	int code = domlock_open(argv[1], &table, &dl);

	require(code, domlock_explain(code));
	code = domlock_zk_open(dl, argv[3], &options, &zk);
	require(code, domlock_zk_explain(code));

	setvbuf(stdout, NULL, _IOLBF, 0);
	serve();
	domlock_zk_close(zk);
	domlock_close(dl);
	return 0;
}
