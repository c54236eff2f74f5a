/* SPDX-License-Identifier: MIT */
/* What libdomlock-zk does with no server: bad arguments, and an ensemble that is not there. */
#include "support/child.h"
#include "support/runner.h"

#include <arpa/inet.h>
#include <domlock-zk.h>
#include <errno.h>
#include <poll.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define assert_fails(call, code, words) \
	do { \
		ck_assert_int_eq(call, code); \
		ck_assert_msg(strstr(domlock_zk_explain(code), words), "the cause is: %s", \
		              domlock_zk_explain(code)); \
	} while (0)

static domlock *dl;
static domlock_zk *zk;
static char hosts[32]; /* a loopback port that is ours, and not listening */

static void set_up(void)
{
	struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
	socklen_t size = sizeof(address);
	int holder = socket(AF_INET, SOCK_STREAM, 0);

	ck_assert_int_eq(bind(holder, (struct sockaddr *)&address, size), 0);
	ck_assert_int_eq(getsockname(holder, (struct sockaddr *)&address, &size), 0);
	snprintf(hosts, sizeof(hosts), "127.0.0.1:%u", ntohs(address.sin_port));
	ck_assert_int_eq(domlock_open(test_table(), NULL, &dl), 0);
}

static void tear_down(void)
{
	domlock_zk_close(zk);
	domlock_close(dl);
}

static int open_with(struct domlock_zk_options options)
{
	options.size = sizeof(options);
	return domlock_zk_open(dl, hosts, &options, &zk);
}

TEST(malformed_host_lists_are_refused)
{
	/* Each goes after a good host, or after its address alone. */
	static const char *const after_host[] = {",", ",,", "x", " ", "0000", ":1", ",:1", "\n"};
	static const char *const after_address[] = {"", ":", ":0", ":65536", ":-1", ":0x10", "]:1"};
	char list[64];

	set_up();
	for (size_t i = 0; i < COUNT_OF(after_host); i++) {
		snprintf(list, sizeof(list), "%s%s", hosts, after_host[i]);
		assert_fails(domlock_zk_open(dl, list, NULL, &zk), -EINVAL, "is not HOST:PORT");
	}
	ck_assert_ptr_nonnull(strstr(domlock_zk_explain(-EINVAL), "\\x0a"));
	for (size_t i = 0; i < COUNT_OF(after_address); i++) {
		snprintf(list, sizeof(list), "127.0.0.1%s", after_address[i]);
		assert_fails(domlock_zk_open(dl, list, NULL, &zk), -EINVAL, list);
	}
	assert_fails(domlock_zk_open(dl, "", NULL, &zk), -EINVAL, "is not HOST:PORT");
	snprintf(list, sizeof(list), "%s/chroot", hosts);
	assert_fails(domlock_zk_open(dl, list, NULL, &zk), -EINVAL, "part of the root");
	ck_assert_ptr_null(zk);
	tear_down();
}
END_TEST

TEST(bad_roots_and_scopes_are_refused)
{
	char long_root[1026] = "/", long_scope[257] = "";
	const char *const roots[] = {"",   "a",       "/a/", "//",     "/a//b",
	                             "/.", "/a/../b", "/\t", long_root};
	const char *const scopes[] = {"", "a/b", "\x7f", "\xc3\xa9", long_scope};

	memset(long_root + 1, 'x', sizeof(long_root) - 2);
	memset(long_scope, 'x', sizeof(long_scope) - 1);
	set_up();
	for (size_t i = 0; i < COUNT_OF(roots); i++)
		assert_fails(open_with((struct domlock_zk_options){.root = roots[i]}), -EINVAL,
		             "the root");
	for (size_t i = 0; i < COUNT_OF(scopes); i++)
		assert_fails(open_with((struct domlock_zk_options){.scope = scopes[i]}), -EINVAL,
		             "the scope");
	tear_down();
}
END_TEST

TEST(session_timeouts_out_of_range_are_refused)
{
	static const int64_t timeouts[] = {-1, 100 * MS - 1, 3600 * SECOND + 1};

	set_up();
	for (size_t i = 0; i < COUNT_OF(timeouts); i++)
		assert_fails(
			open_with((struct domlock_zk_options){.session_timeout_ns = timeouts[i]}),
			-EINVAL, "100ms to 1h");
	tear_down();
}
END_TEST

TEST(unknown_flags_are_refused)
{
	set_up();
	assert_fails(open_with((struct domlock_zk_options){.flags = UINT64_C(1) << 40}), -EINVAL,
	             "flag");
	tear_down();
}
END_TEST

TEST(options_may_grow_only_by_zeros)
{
	struct {
		struct domlock_zk_options known;
		uint64_t newer;
	} options = {.newer = 1};

	set_up();
	assert_fails(domlock_zk_open(dl, hosts, &options.known, &zk), -EINVAL, "size");
	options.known.size = sizeof(options);
	assert_fails(domlock_zk_open(dl, hosts, &options.known, &zk), -EINVAL, "newer");
	options.newer = 0;
	ck_assert_int_eq(domlock_zk_open(dl, hosts, &options.known, &zk), 0);
	tear_down();
}
END_TEST

TEST(options_end_where_their_size_says)
{
	struct domlock_zk_options options = {
		.size = offsetof(struct domlock_zk_options, scope),
		.root = "relative",
		.scope = "a/b",
		.session_timeout_ns = -1,
		.flags = UINT64_MAX,
	};
	struct domlock_zk_status status = {.size = sizeof(status)};

	set_up();
	assert_fails(domlock_zk_open(dl, hosts, &options, &zk), -EINVAL, "the root");
	options.root = "/absolute";
	ck_assert_int_eq(domlock_zk_open(dl, hosts, &options, &zk), 0);
	ck_assert_int_eq(domlock_zk_get_status(zk, &status), 0);
	ck_assert_int_eq(status.session_timeout_ns, 15 * SECOND);
	tear_down();
}
END_TEST

TEST(status_is_filled_in_as_far_as_its_size_says)
{
	struct {
		struct domlock_zk_status known;
		uint64_t newer;
	} status = {{offsetof(struct domlock_zk_status, state), 7, 7, 7}, 7};

	set_up();
	ck_assert_int_eq(domlock_zk_open(dl, hosts, NULL, &zk), 0);
	ck_assert_int_eq(domlock_zk_get_status(zk, &status.known), 0);
	ck_assert_uint_eq(status.known.size, offsetof(struct domlock_zk_status, state));
	ck_assert_int_eq(status.known.session_timeout_ns, 15 * SECOND);
	ck_assert_uint_eq(status.known.state, 7);

	status.known.size = sizeof(status);
	ck_assert_int_eq(domlock_zk_get_status(zk, &status.known), 0);
	ck_assert_uint_eq(status.known.state, DOMLOCK_ZK_CONNECTING);
	ck_assert_uint_eq(status.newer, 0);

	status.known.size = SIZE_MAX;
	assert_fails(domlock_zk_get_status(zk, &status.known), -EINVAL, "size");
	tear_down();
}
END_TEST

TEST(bad_calls_are_refused_and_hold_nothing)
{
	struct domlock_target raw = {"job", 3, DOMLOCK_RAW};
	domlock_permit permit = 1;

	set_up();
	assert_fails(domlock_zk_open(NULL, hosts, NULL, &zk), -EINVAL, "NULL");
	assert_fails(domlock_zk_acquire(NULL, "example.com", 0, &permit), -EINVAL, "NULL");
	ck_assert_uint_eq(permit, 0);
	ck_assert_int_eq(domlock_zk_open(dl, hosts, NULL, &zk), 0);
	assert_fails(domlock_zk_acquire(zk, NULL, 0, &permit), -EINVAL, "NULL");
	assert_fails(domlock_zk_acquire(zk, "example.com", -2, &permit), -EINVAL, "negative");
	assert_fails(domlock_zk_acquire(zk, "no such host", 0, &permit), -EINVAL, "no such host");
	assert_fails(domlock_zk_get_status(zk, &(struct domlock_zk_status){0}), -EINVAL, "size");

	ck_assert_int_eq(domlock_acquire_target(dl, &raw, 0, &permit), 0);
	assert_fails(domlock_zk_release(zk, permit), -ESTALE, "not this handle's");
	ck_assert_int_eq(domlock_release(dl, permit), 0);
	tear_down();
}
END_TEST

TEST(unreachable_ensemble_is_an_error_and_the_local_permit_goes_back)
{
	static const int64_t timeouts[] = {0, 20 * MS, DOMLOCK_FOREVER, INT64_MAX};
	struct domlock_zk_status status = {.size = sizeof(status)};
	domlock_permit permit;

	set_up();
	ck_assert_int_eq(domlock_rules_set(dl, "example.com limit=1"), 0);
	ck_assert_int_eq(open_with((struct domlock_zk_options){.session_timeout_ns = 100 * MS}), 0);
	for (size_t i = 0; i < COUNT_OF(timeouts); i++) {
		assert_fails(domlock_zk_acquire(zk, "example.com", timeouts[i], &permit),
		             -EHOSTUNREACH, hosts);
		ck_assert_uint_eq(permit, 0);
		ck_assert_int_eq(domlock_acquire(dl, "example.com", 0, &permit), 0);
		ck_assert_int_eq(domlock_release(dl, permit), 0);
	}
	ck_assert_int_eq(poll(&(struct pollfd){.fd = domlock_zk_fd(zk), .events = POLLIN}, 1, 0),
	                 0);
	ck_assert_int_eq(domlock_zk_get_status(zk, &status), 0);
	ck_assert_uint_eq(status.state, DOMLOCK_ZK_CONNECTING);
	ck_assert_int_eq(status.session_timeout_ns, 100 * MS);
	tear_down();
}
END_TEST

TEST(wait_that_leaves_no_time_to_connect_on_demand_has_timed_out)
{
	struct domlock_target site = {"example.com", strlen("example.com"), DOMLOCK_SITE};
	domlock_permit permit;

	set_up();
	ck_assert_int_eq(open_with((struct domlock_zk_options){.flags = DOMLOCK_ZK_ON_DEMAND}), 0);
	ck_assert_int_eq(domlock_pause(dl, &site, SECOND), 0);
	assert_fails(domlock_zk_acquire_target(zk, &site, SECOND + 20 * MS, &permit), -ETIMEDOUT,
	             "this host's table");
	tear_down();
}
END_TEST
