/* SPDX-License-Identifier: MIT */
/* fork() and exec() while other threads are inside the library. */
#include "core/fixture.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <unistd.h>

enum { FORKS = 100 };

static domlock *shared;
static atomic_bool must_stop, is_in_exec;

/* Between them these take every lock that the library has. */
static void wait_for_a_permit(void)
{
	domlock_permit permit;

	REQUIRE(domlock_acquire(shared, "busy.example", DOMLOCK_FOREVER, &permit) == 0);
	REQUIRE(domlock_release(shared, permit) == 0);
}

static void change_the_rules(void)
{
	REQUIRE(domlock_rules_set(shared, "other.example limit=3") == 0);
}

static void open_and_close(void)
{
	domlock *dl;
	int error = domlock_open(NULL, NULL, &dl);

	/* The kernel starts no thread for a process that is in exec(). */
	REQUIRE(error ? error == -ENOMEM && is_in_exec : domlock_fd(dl) >= 0);
	domlock_close(dl);
}

static struct chore {
	void (*run)(void);
	pthread_t thread;
	sem_t has_run;
} chores[] = {{.run = wait_for_a_permit},
              {.run = wait_for_a_permit},
              {.run = change_the_rules},
              {.run = open_and_close}};

enum { CHORES = sizeof(chores) / sizeof(*chores) };

static void *repeat(void *argument)
{
	struct chore *chore = argument;

	chore->run();
	sem_post(&chore->has_run);
	while (!must_stop) {
		chore->run();
		sched_yield();
	}
	return NULL;
}

static void start_chores(void)
{
	for (int i = 0; i < CHORES; i++) {
		REQUIRE(sem_init(&chores[i].has_run, 0, 0) == 0);
		REQUIRE(pthread_create(&chores[i].thread, NULL, repeat, &chores[i]) == 0);
		REQUIRE(sem_wait(&chores[i].has_run) == 0);
	}
}

static void start_afresh(int line, void *inherited)
{
	domlock_permit permit;

	(void)line;
	REQUIRE(domlock_release(shared, *(domlock_permit *)inherited) == -ECHILD);
	domlock_close(shared);
	shared = child_open("child");
	REQUIRE(domlock_acquire(shared, "held.example", 0, &permit) == -EAGAIN);
	change_the_rules();
	wait_for_a_permit();
	domlock_close(shared);
}

TEST(child_forked_among_busy_threads_owns_nothing_and_can_join)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
	test_skip("a sanitizer's allocator may stay locked in such a child");
#endif
	shared = OPEN(.rules = "* limit=1");

	domlock_permit permit = take(shared, "held.example");

	start_chores();
	for (int i = 0; i < FORKS; i++) {
		struct child child = child_start(start_afresh, &permit);

		child_finish(&child);
	}
	must_stop = true;
	for (int i = 0; i < CHORES; i++)
		pthread_join(chores[i].thread, NULL);
	assert_ok(domlock_release(shared, permit));
	finish(shared);
}
END_TEST

/* cat then echoes the line, which shows that the process lives on. */
static void *become_cat(void *argument)
{
	int line = *(int *)argument;

	REQUIRE(dup2(line, STDIN_FILENO) >= 0 && dup2(line, STDOUT_FILENO) >= 0);
	is_in_exec = true;
	REQUIRE(execlp("cat", "cat", (char *)NULL) == 0);
	return NULL;
}

static void hold_and_exec(int line, void *is_from_main)
{
	domlock_permit permit;
	pthread_t thread;

	shared = child_open("holder");
	REQUIRE(domlock_acquire(shared, "held.example", 0, &permit) == 0);
	start_chores();
	line_send(line, 0);
	line_receive(line);
	if (*(bool *)is_from_main)
		become_cat(&line);
	REQUIRE(pthread_create(&thread, NULL, become_cat, &line) == 0);
	pthread_join(thread, NULL);
}

static void assert_exec_gives_all_back(bool is_from_main)
{
	finish(OPEN(.rules = "* limit=1", .max_members = 3));

	struct child child = child_start(hold_and_exec, &is_from_main);

	line_receive(child.line);

	domlock *dl = OPEN();
	domlock_ticket ticket = queue_for(dl, "held.example");

	ck_assert_int_eq(free_permits(dl, "held.example"), 0);
	line_send(child.line, 0);
	ck_assert_int_eq(outcome(dl, ticket, DOMLOCK_FOREVER).previous, DOMLOCK_DIED);
	line_send(child.line, 7);
	ck_assert_int_eq(line_receive(child.line), 7);

	/* Its member slots and the rules' lock did not pass to the new program. */
	domlock *second = OPEN(), *third = OPEN();

	assert_ok(domlock_rules_set(dl, "* limit=1"));
	ck_assert_int_eq(free_permits(dl, "busy.example"), 1);
	child_kill(&child);
	domlock_close(second);
	domlock_close(third);
	finish(dl);
}

TEST(exec_among_busy_threads_gives_everything_back)
{
	assert_exec_gives_all_back(true);
}
END_TEST

TEST(exec_from_another_thread_than_main_gives_everything_back)
{
	assert_exec_gives_all_back(false);
}
END_TEST
