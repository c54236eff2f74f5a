/* SPDX-License-Identifier: MIT */
/* Short ways to say what the library's tests keep saying. All use the test's own table. */
#ifndef TESTS_FIXTURE_H
#define TESTS_FIXTURE_H

#include "support/child.h"
#include "support/runner.h"

#include <domlock.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define TARGET(kind, text) (&(struct domlock_target){text, strlen(text), kind})
#define SITE(text) TARGET(DOMLOCK_SITE, text)
#define RAW(text) TARGET(DOMLOCK_RAW, text)
#define TOTAL TARGET(DOMLOCK_TOTAL, "*")

#define assert_ok(call) assert_code(call, 0)
#define assert_code(call, expected) check_code(call, expected, #call, __FILE__, __LINE__)
void check_code(int code, int expected, const char *call, const char *file, int line);

/* The call fails with `expected`, and its explanation has these words. */
#define assert_cause(call, expected, words) \
	(assert_code(call, expected), check_cause(expected, words, __FILE__, __LINE__))
void check_cause(int code, const char *words, const char *file, int line);

/* Opens with these fields of domlock_options. A table that this makes is small unless they say. */
#define OPEN(...) open_with((struct domlock_options){.size = 0, __VA_ARGS__})
domlock *open_with(struct domlock_options options);

/* For a child, which cannot use libcheck's assertions. */
domlock *child_open(const char *label);

const char *numbered(const char *format, int number) __attribute__((format(printf, 1, 0)));

domlock_permit take(domlock *dl, const char *site);

/* How many tries succeed in a row. They are all given back. */
int free_permits(domlock *dl, const char *site);

/* One target, with these fields of domlock_request. */
#define REQUEST(target, ...) \
	(&(struct domlock_request){.size = sizeof(struct domlock_request), \
	                           .targets = target, \
	                           .count = 1, \
	                           __VA_ARGS__})

/* A request with these fields, for all or any of the raw keys that the letters name. */
#define ALL_OF(letters, ...) \
	spell(letters, DOMLOCK_ALL, REQUEST((struct domlock_target[16]){{0}}, __VA_ARGS__))
#define ANY_OF(letters, ...) \
	spell(letters, 0, REQUEST((struct domlock_target[16]){{0}}, __VA_ARGS__))
struct domlock_request *spell(const char *letters, uint64_t flags, struct domlock_request *request);

#define AT(address) .addresses = ((const char *const[]){address})

/* The request must be granted at once. */
domlock_permit granted(domlock *dl, const struct domlock_request *request);
struct domlock_result ask(domlock *dl, const struct domlock_request *request);
struct domlock_result peek(domlock *dl, const char *site);

/* Both a peek and a try for the test's HOST give this reason and this retry_ns. */
#define assert_refused(dl, why, wait_ns) \
	do { \
		struct domlock_result looked = peek(dl, HOST), \
				      tried = ask(dl, REQUEST(SITE(HOST))); \
		ck_assert(looked.reason == (why) && tried.reason == (why)); \
		ck_assert(looked.retry_ns == (wait_ns) && tried.retry_ns == (wait_ns)); \
	} while (0)

/* Each stands in line for good, to be collected by outcome(). */
domlock_ticket queue_for(domlock *dl, const char *site);
domlock_ticket queue_request(domlock *dl, struct domlock_request *request);
struct domlock_result outcome(domlock *dl, domlock_ticket ticket, int64_t timeout_ns);

/* Blocks on the descriptor. */
struct domlock_result next_result(domlock *dl);
bool is_readable(domlock *dl);

/* Its pointers are not kept. */
struct domlock_key_info key_state(domlock *dl, const char *site);
struct domlock_key_info state_of(domlock *dl, const struct domlock_target *target);
void await_waiting(domlock *dl, const char *site, uint32_t count);
void await_waiting_for(domlock *dl, const struct domlock_target *target, uint32_t count);
int count_keys(domlock *dl, uint64_t flags);
struct domlock_stats stats_of(domlock *dl);

/* A process that holds one permit until it is killed, or told to release and leave. */
struct child start_holder(const char *site);

/* A process that holds what the request asks for until it is killed. */
struct child start_holder_of(const struct domlock_request *request);

/* A process that stands in line `count` times until it is killed. */
struct child start_waiters(const char *site, int count);

/* Returns once each keeper in this process has been seen asleep. */
void await_keepers_asleep(void);

/* Checks the table, and closes the handle. */
void finish(domlock *dl);

/* In tests linked with fake_clock.c, time stands still in every process but for this. */
void clock_advance(int64_t ns);

/* There too: the monotonic clock starts again, and the wall clock moves by `wall_ns`. */
void clock_reboot(int64_t uptime_ns, int64_t wall_ns);

/* There too, this thread makes the call before each read of the clock. NULL stops that. */
void clock_on_read(void (*call)(void *context), void *context);

#endif
