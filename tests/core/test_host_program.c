/* SPDX-License-Identifier: MIT */
/* Programs that use liburcu themselves, or that close descriptors which are not theirs. */
#include "core/fixture.h"

#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <urcu/urcu-bp.h>

#define HOST "example.com"

/* ---- liburcu ---- */

/* Each change retires a copy of about 100 KB. */
static void change_rules(domlock *dl, int times)
{
	static char text[1000 * 64];
	size_t length = 0;
	domlock_permit permit;

	for (int i = 0; i < 1000; i++)
		length += (size_t)sprintf(text + length, "raw:a-fairly-long-name-%d limit=3\n", i);
	while (times--) {
		REQUIRE(domlock_rules_load(dl, text, length, NULL) == 0);
		REQUIRE(domlock_acquire(dl, HOST, 0, &permit) == 0);
		REQUIRE(domlock_release(dl, permit) == 0);
	}
}

static void join_and_change_rules(int line, void *argument)
{
	domlock *dl = child_open("child");

	(void)line, (void)argument;
	change_rules(dl, 30);
	domlock_close(dl);
}

TEST_WITHIN(program_with_liburcus_fork_hooks_can_fork, 20)
{
	pthread_atfork(urcu_bp_before_fork, urcu_bp_after_fork_parent, urcu_bp_after_fork_child);

	domlock *dl = OPEN();

	/* From inside a read section, which would hold up any grace period that we had begun. */
	urcu_bp_read_lock();
	change_rules(dl, 30);

	struct child child = child_start(join_and_change_rules, NULL);

	child_finish(&child);
	urcu_bp_read_unlock();
	finish(dl);
}
END_TEST

TEST_WITHIN(calls_inside_the_programs_read_section_do_not_wait_for_it, 20)
{
	domlock *dl = OPEN(), *other = OPEN();

	urcu_bp_read_lock();
	change_rules(dl, 30);

	/* Nor does a keeper, which reads the new rules too. */
	assert_ok(domlock_rules_set(dl, HOST " limit=0"));

	domlock_ticket waiter = queue_for(other, HOST);

	assert_ok(domlock_rules_set(dl, HOST " limit=1"));
	assert_ok(outcome(other, waiter, DOMLOCK_FOREVER).status);
	finish(other);
	finish(dl);
	urcu_bp_read_unlock();
}
END_TEST

static size_t heap_in_use(void)
{
	struct mallinfo2 heap = mallinfo2();

	return heap.uordblks + heap.hblkhd;
}

static void *read_rules_once(void *dl)
{
	change_rules(dl, 1);
	return NULL;
}

TEST(old_rules_are_freed_when_their_last_reader_moves_on_or_ends)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
	test_skip("a sanitizer's allocator keeps no such count");
#endif
	domlock *dl = OPEN();
	pthread_t thread;

	change_rules(dl, 1);

	size_t before = heap_in_use();

	for (int i = 0; i < 50; i++) {
		ck_assert_int_eq(pthread_create(&thread, NULL, read_rules_once, dl), 0);
		pthread_join(thread, NULL);
		change_rules(dl, 1);
	}
	ck_assert_uint_lt(heap_in_use(), before + 500000);
	finish(dl);
}
END_TEST

static void end_thread(int line, void *argument)
{
	(void)line, (void)argument;
	pthread_exit(NULL);
}

/* liburcu takes these locks as a reader's thread ends, and a child may inherit them held. */
TEST_WITHIN(forked_childs_thread_can_end_whatever_locks_liburcu_held, 20)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
	test_skip("a sanitizer's own threads outlive the child's");
#endif
	domlock *dl = OPEN();

	change_rules(dl, 1);
	urcu_bp_before_fork();

	struct child child = child_start(end_thread, NULL);

	urcu_bp_after_fork_parent();
	child_finish(&child);
	finish(dl);
}
END_TEST

/* ---- Descriptors ---- */

enum { DESCRIPTORS = 2 }; /* the table's, and domlock_fd() */

/* Opens a handle, and gives the numbers of its descriptors. */
static domlock *open_with_descriptors(int numbers[DESCRIPTORS])
{
	finish(OPEN(.rules = "* limit=1"));
	numbers[0] = dup(STDOUT_FILENO); /* the lowest free number, which the table gets next */
	close(numbers[0]);

	domlock *dl = OPEN();

	numbers[1] = domlock_fd(dl);
	return dl;
}

static void reuse_number(int number, int fd)
{
	ck_assert_int_eq(dup2(fd, number), number);
	close(fd);
}

static int open_own_file(void)
{
	char path[256];

	snprintf(path, sizeof(path), "%s/own", test_directory());
	return open(path, O_RDWR | O_CREAT, 0600);
}

static void require_open(int line, void *numbers)
{
	(void)line;
	for (int i = 0; i < DESCRIPTORS; i++)
		REQUIRE(fcntl(((int *)numbers)[i], F_GETFD) >= 0);
}

TEST(reused_descriptors_survive_a_fork_and_the_close)
{
	int numbers[DESCRIPTORS];
	domlock *dl = open_with_descriptors(numbers);

	reuse_number(numbers[0], open(test_table(), O_RDWR));
	reuse_number(numbers[1], eventfd(0, 0));

	struct child child = child_start(require_open, numbers);

	child_finish(&child);
	domlock_close(dl);
	require_open(-1, numbers);
	assert_ok(domlock_remove(NULL, 0));
}
END_TEST

TEST_WITHIN(programs_file_is_neither_locked_nor_written_under_a_reused_number, 20)
{
	struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
	int numbers[DESCRIPTORS];
	domlock *dl = open_with_descriptors(numbers);
	int locked = open_own_file();
	domlock_ticket ticket;

	ck_assert_int_eq(fcntl(locked, F_OFD_SETLK, &lock), 0);
	for (int i = 0; i < DESCRIPTORS; i++)
		reuse_number(numbers[i], open_own_file());
	assert_cause(domlock_rules_set(dl, "* limit=3"), -EBADF, "closed");
	assert_ok(domlock_submit(dl, REQUEST(SITE(HOST)), &ticket));
	ck_assert_int_eq(lseek(locked, 0, SEEK_END), 0);

	/* Asking again gives a new descriptor, which tells of the result. */
	ck_assert_int_ne(domlock_fd(dl), numbers[1]);
	assert_ok(next_result(dl).status);
	domlock_close(dl);
}
END_TEST

TEST(handle_whose_descriptors_were_closed_leaves_a_later_handle_its_own)
{
	int numbers[DESCRIPTORS];
	domlock *first = open_with_descriptors(numbers);

	for (int i = 0; i < DESCRIPTORS; i++)
		close(numbers[i]);

	domlock *second = OPEN();

	ck_assert_int_eq(domlock_fd(second), numbers[1]);
	domlock_close(first);
	require_open(-1, numbers);
	assert_ok(domlock_rules_set(second, "* limit=3"));
	finish(second);
}
END_TEST

/* ---- Small stacks ---- */

static void *acquire_and_peek(void *dl)
{
	domlock_permit permit;

	REQUIRE(domlock_acquire(dl, HOST, 0, &permit) == 0);
	REQUIRE(domlock_peek(dl, SITE(HOST), NULL) == -EAGAIN);
	REQUIRE(domlock_release(dl, permit) == 0);
	return NULL;
}

/* How many bytes of a new thread's stack those calls reach. */
static size_t stack_used(const char *rules)
{
	static _Alignas(4096) char stack[1 << 22];
	domlock *dl = OPEN();
	pthread_attr_t attributes;
	pthread_t thread;
	size_t untouched = 0;

	assert_ok(domlock_rules_load(dl, rules, strlen(rules), NULL));
	acquire_and_peek(dl); /* so that the dynamic linker's work is done */
	memset(stack, 1, sizeof(stack));
	pthread_attr_init(&attributes);
	pthread_attr_setstack(&attributes, stack, sizeof(stack));
	assert_ok(pthread_create(&thread, &attributes, acquire_and_peek, dl));
	pthread_join(thread, NULL);
	pthread_attr_destroy(&attributes);
	while (stack[untouched] == 1)
		untouched++;
	finish(dl);
	return sizeof(stack) - untouched;
}

TEST(scopes_in_the_rules_need_little_more_stack)
{
#ifdef __SANITIZE_ADDRESS__
	test_skip("the sanitizer pads every variable on the stack");
#endif
	size_t plain = stack_used("* limit=1");

	ck_assert_uint_lt(stack_used("host:* limit=1\ntotal:* limit=5 rate=9/s"), plain + 4096);
}
END_TEST
