/* SPDX-License-Identifier: MIT */
/* This program is not linked with the library, so dlclose() could unmap it. */
#include "support/child.h"
#include "support/runner.h"

#include <dlfcn.h>
#include <domlock.h>
#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#define CALL(name) ((__typeof__(name) *)dlsym(library, #name))

static void *library;
static domlock *dl;
static pthread_barrier_t meeting;

static void load(void)
{
	static const char rules[] = "* limit=1";
	const struct domlock_options options = {.size = sizeof(options),
	                                        .rules = rules,
	                                        .rules_length = sizeof(rules) - 1,
	                                        .max_keys = 100};

	REQUIRE((library = dlopen(LIBRARY, RTLD_NOW)));
	REQUIRE(CALL(domlock_open)(NULL, &options, &dl) == 0);
}

static int try_the_key(void)
{
	domlock_permit permit;

	return CALL(domlock_acquire)(dl, "a.example", 0, &permit);
}

/* Its first acquire takes a reference to the rules, which a destructor drops when it ends. */
static void *acquire_and_linger(void *argument)
{
	REQUIRE(try_the_key() == 0);
	pthread_barrier_wait(&meeting);
	pthread_barrier_wait(&meeting);
	return argument;
}

static void do_nothing(int line, void *argument)
{
	(void)line, (void)argument;
}

/* Afterwards a thread ends and the process forks. Both run code that the library registered. */
static void unload_under_a_thread(void (*before_unloading)(void))
{
	pthread_t thread;

	if (access(LIBRARY, F_OK) < 0)
		test_skip("the shared library was not built");
	ck_assert_ptr_null(dlopen(LIBRARY, RTLD_NOW | RTLD_NOLOAD));
	load();
	pthread_barrier_init(&meeting, NULL, 2);
	ck_assert_int_eq(pthread_create(&thread, NULL, acquire_and_linger, NULL), 0);
	pthread_barrier_wait(&meeting);

	before_unloading();
	ck_assert_int_eq(dlclose(library), 0);
	pthread_barrier_wait(&meeting);
	pthread_join(thread, NULL);

	struct child child = child_start(do_nothing, NULL);

	child_finish(&child);
}

static void close_the_handle(void)
{
	CALL(domlock_close)(dl);
}

TEST(threads_and_forks_outlive_a_dlclose)
{
	unload_under_a_thread(close_the_handle);
	load();
	ck_assert_int_eq(try_the_key(), 0);
	close_the_handle();
}
END_TEST

static domlock_ticket ticket;

static void start_a_timed_wait(void)
{
	const struct domlock_target target = {"a.example", sizeof("a.example") - 1, DOMLOCK_SITE};
	const struct domlock_request request = {.size = sizeof(request),
	                                        .targets = &target,
	                                        .count = 1,
	                                        .timeout_ns = 50 * MS,
	                                        .flags = DOMLOCK_BY_TICKET};

	ck_assert_int_eq(CALL(domlock_submit)(dl, &request, &ticket), 0);
}

TEST(open_handle_keeps_its_permit_and_its_thread_after_a_dlclose)
{
	struct domlock_result result = {.size = sizeof(result)};

	unload_under_a_thread(start_a_timed_wait);

	domlock *first = dl;

	load();
	ck_assert_int_eq(CALL(domlock_wait)(first, ticket, DOMLOCK_FOREVER, &result), -ETIMEDOUT);
	ck_assert_int_eq(try_the_key(), -EAGAIN);
	CALL(domlock_close)(first);
	ck_assert_int_eq(try_the_key(), 0);
	close_the_handle();
}
END_TEST
