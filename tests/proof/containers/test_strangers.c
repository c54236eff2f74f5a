/* SPDX-License-Identifier: MIT */
/* Members that differ in their PID namespace, their clock, their user or their libc. */
#include "format/table.h"

#include "proof/containers/host.h"

#include <fcntl.h>
#include <grp.h>
#include <pthread.h>
#include <sched.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifndef CLONE_NEWTIME
#define CLONE_NEWTIME 0x80
#endif

#define HOUR (3600 * SECOND)

/* ---- PIDs ---- */

typedef void init_program(int line);

static void run_as_init(int line, void *program)
{
	exit_if_refused(line, enter_namespaces(CLONE_NEWPID));
	go_inside(line, *(init_program **)program);
}

static struct guest start_init(init_program *program)
{
	return guest_start(run_as_init, &program, "make a PID namespace");
}

static struct guest start_container(void)
{
	struct guest guest = start_init(guest_serve);

	ck_assert_int_eq(guest_tell(&guest, GUEST_PID), 1);
	return guest;
}

static uint32_t life_word(uint32_t member)
{
	struct shm_constants constants;
	int fd = open(test_table(), O_RDONLY | O_CLOEXEC);
	uint32_t life;

	ck_assert_int_eq(pread(fd, &constants, sizeof(constants), 0), sizeof(constants));

	uint64_t offset = constants.sections[SECTION_MEMBERS].offset +
	                  member * sizeof(struct shm_member) + offsetof(struct shm_member, life);

	ck_assert_int_eq(pread(fd, &life, sizeof(life), (off_t)offset), sizeof(life));
	close(fd);
	return life;
}

TEST(death_in_one_container_spares_its_twin_with_equal_pid_and_tid)
{
	struct guest first = start_container(), second = start_container();
	domlock *dl = OPEN(.rules = "* limit=1");

	guest_tell(&first, GUEST_OPEN);
	guest_tell(&second, GUEST_OPEN);
	ck_assert_uint_ne(life_word(1), 0);
	ck_assert_uint_eq(life_word(1), life_word(2));
	assert_ok(guest_do(&second, GUEST_TRY, "twin.example", 0));
	assert_code(guest_do(&first, GUEST_RELEASE, "", 0), -ESTALE);

	assert_they_share_and_recover(dl, &first);
	ck_assert_int_eq(free_permits(dl, "twin.example"), 0);
	guest_tell(&second, GUEST_RELEASE);
	guest_finish(&second);
	finish(dl);
}
END_TEST

/* The kernel would mark the slot for either twin if its robust list still led there. */
TEST(twin_that_left_a_slot_or_was_refused_it_dies_without_harm_to_its_occupant)
{
	struct guest former = start_container(), refused = start_container();
	struct guest occupant = start_container();
	domlock *dl = OPEN(.rules = "* limit=1", .max_members = 2);

	guest_tell(&former, GUEST_OPEN);

	uint32_t tid = life_word(1);

	guest_tell(&former, GUEST_CLOSE);
	guest_tell(&occupant, GUEST_OPEN);
	ck_assert_uint_eq(life_word(1), tid);
	assert_code(guest_do(&refused, GUEST_OPEN, "", 0), -ENOSPC);
	assert_ok(guest_do(&occupant, GUEST_TRY, KEY, 0));

	guest_kill(&former);
	guest_kill(&refused);
	ck_assert_int_eq(free_permits(dl, KEY), 0);
	guest_tell(&occupant, GUEST_RELEASE);
	guest_finish(&occupant);
	finish(dl);
}
END_TEST

/* As init: one guest, and after its death another with the same PID. */
static void serve_twice(int line)
{
	line_receive(line); /* the greeting is out of the way */
	for (int turn = 0; turn < 2; turn++) {
		int error = write_file("/proc/sys/kernel/ns_last_pid", "99");

		line_send(line, error);

		pid_t pid = error ? -1 : fork();

		if (pid == 0)
			guest_serve(line);
		if (pid < 0 || waitpid(pid, NULL, 0) != pid)
			return;
	}
}

TEST(reused_pid_neither_keeps_a_dead_permit_nor_loses_a_live_one)
{
	struct guest guest = start_init(serve_twice);

	line_send(guest.child.line, 0);
	skip_if_refused((int)line_receive(guest.child.line), "choose the next PID");

	domlock *dl = OPEN(.rules = "* limit=1");
	int64_t pid = guest_tell(&guest, GUEST_PID);

	guest_tell(&guest, GUEST_OPEN);
	assert_ok(guest_do(&guest, GUEST_TRY, KEY, 0));
	guest_send(&guest, GUEST_DIE, "", 0);
	ck_assert_int_eq(line_receive(guest.child.line), 0);
	ck_assert_int_eq(guest_tell(&guest, GUEST_PID), pid);
	ck_assert_int_eq(free_permits(dl, KEY), 1);

	guest_tell(&guest, GUEST_OPEN);
	assert_ok(guest_do(&guest, GUEST_TRY, KEY, 0));
	assert_ok(domlock_sweep(dl, NULL));
	ck_assert_int_eq(free_permits(dl, KEY), 0);
	guest_finish(&guest);
	finish(dl);
}
END_TEST

/* ---- Clocks ---- */

static int64_t host_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * SECOND + now.tv_nsec;
}

struct shifted {
	const char *offset;
	void (*serve)(int line);
};

static void serve_with_offset(int line, void *argument)
{
	const struct shifted *shifted = argument;

	exit_if_refused(line, enter_namespaces(CLONE_NEWTIME));
	exit_if_refused(line, write_file("/proc/self/timens_offsets", shifted->offset));
	go_inside(line, shifted->serve);
}

/* An hour began after `start`. Exact bounds, but for the rounding up of an expiry. */
static void assert_rest_of_an_hour(int64_t left_ns, int64_t start)
{
	ck_assert_int_le(left_ns, HOUR + (1 << DEADLINE_UNIT_SHIFT));
	ck_assert_int_ge(left_ns, HOUR - (host_now() - start));
}

static int note_time_left(const struct domlock_key_info *key, void *left_ns)
{
	ck_assert_uint_eq(key->holder_count, 1);
	*(int64_t *)left_ns = key->holders[0]->left_ns;
	return 0;
}

static void assert_times_agree(struct shifted shifted, int64_t offset_ns)
{
	struct guest guest = guest_start(serve_with_offset, &shifted, "make a time namespace");
	domlock *dl = OPEN(.rules = "* limit=1");
	int64_t start = host_now(), unshifted = guest_tell(&guest, GUEST_CLOCK) - offset_ns,
		left_ns;

	ck_assert(start <= unshifted && unshifted <= host_now());
	guest_tell(&guest, GUEST_OPEN);

	start = host_now();
	assert_ok(domlock_pause(dl, SITE("ours.example"), HOUR));
	guest_send(&guest, GUEST_PEEK, "ours.example", 0);
	assert_rest_of_an_hour(guest_receive(&guest).number, start);

	start = host_now();
	assert_ok(guest_do(&guest, GUEST_PAUSE, "theirs.example", HOUR));
	assert_rest_of_an_hour(peek(dl, "theirs.example").retry_ns, start);

	start = host_now();
	assert_ok(guest_do(&guest, GUEST_TRY, "expiring.example", HOUR));
	assert_ok(domlock_list_keys(dl, SITE("expiring.example"), 0, note_time_left, &left_ns));
	assert_rest_of_an_hour(left_ns, start);

	start = host_now();
	assert_ok(domlock_pause(dl, SITE("brief.example"), 20 * MS));
	assert_ok(guest_do(&guest, GUEST_WAIT, "brief.example", DOMLOCK_FOREVER));
	ck_assert_int_ge(host_now(), start + 20 * MS);

	assert_they_share_and_recover(dl, &guest);
	finish(dl);
}

TEST(clock_that_is_ahead_agrees_on_pauses_and_expiries)
{
	assert_times_agree((struct shifted){"monotonic 86400 250000000", guest_serve},
	                   24 * HOUR + 250 * MS);
}
END_TEST

TEST(clock_that_is_behind_agrees_on_pauses_and_expiries)
{
	assert_times_agree((struct shifted){"monotonic -3 250000000", guest_serve},
	                   -3 * SECOND + 250 * MS);
}
END_TEST

static void *serve_once_main_is_gone(void *line)
{
	while (access("/proc/self/ns/mnt", F_OK) == 0)
		sched_yield();
	guest_serve(*(int *)line);
}

static void serve_without_main_thread(int line)
{
	static int kept_line;
	pthread_t thread;

	kept_line = line;
	REQUIRE(pthread_create(&thread, NULL, serve_once_main_is_gone, &kept_line) == 0);
	pthread_exit(NULL);
}

TEST(clock_offset_is_found_after_the_main_thread_has_ended)
{
	assert_times_agree((struct shifted){"monotonic 86400 0", serve_without_main_thread},
	                   24 * HOUR);
}
END_TEST

static void greet_and_serve_without_main_thread(int line, void *argument)
{
	(void)argument;
	line_send(line, getpid());
	serve_without_main_thread(line);
}

TEST(table_can_be_created_after_the_main_thread_has_ended)
{
	struct guest guest = guest_start(greet_and_serve_without_main_thread, NULL, "start");

	assert_ok(guest_do(&guest, GUEST_CREATE, "", getegid()));
	guest_finish(&guest);
	finish(OPEN(.flags = DOMLOCK_EXISTING));
}
END_TEST

/* In a child, since older kernels then refuse the thread that a leak check needs at exit. */
static void open_after_unsharing(int line, void *argument)
{
	domlock *dl;

	(void)argument;
	exit_if_refused(line, enter_namespaces(CLONE_NEWTIME));
	line_send(line, getpid());
	REQUIRE(domlock_open(NULL, NULL, &dl) == -ETIME);
	REQUIRE(strstr(domlock_explain(-ETIME), "unshare(CLONE_NEWTIME)"));
}

TEST(clock_offset_that_cannot_be_found_refuses_the_open)
{
	struct guest guest = guest_start(open_after_unsharing, NULL, "make a time namespace");

	child_finish(&guest.child);
	ck_assert_int_eq(access(test_table(), F_OK), -1);
}
END_TEST

/* ---- Users ---- */

enum { CRAWLERS = 60000 };

struct identity {
	uid_t user;
	gid_t extra_group;
};

static void serve_as_user(int line, void *argument)
{
	const struct identity *who = argument;
	bool is_changed = setgroups(1, &who->extra_group) == 0 && setgid(who->user) == 0 &&
	                  setuid(who->user) == 0;

	exit_if_refused(line, is_changed ? 0 : errno);
	line_send(line, getpid());
	guest_serve(line);
}

static struct guest start_user(uid_t user, gid_t extra_group)
{
	return guest_start(serve_as_user, &(struct identity){user, extra_group},
	                   "become another user");
}

TEST(users_of_one_group_share_a_table_and_others_are_kept_out)
{
	struct guest creator = start_user(60001, CRAWLERS), fellow = start_user(60002, CRAWLERS);
	struct guest outsider = start_user(60003, 60003);

	ck_assert_int_eq(chmod(test_directory(), S_ISVTX | 0777), 0);
	assert_ok(guest_do(&creator, GUEST_CREATE, "", CRAWLERS));
	guest_tell(&fellow, GUEST_OPEN);
	assert_code(guest_do(&outsider, GUEST_OPEN, "", 0), -EACCES);

	assert_ok(guest_do(&fellow, GUEST_SET_RULE, KEY " limit=1", 0));
	assert_ok(guest_do(&creator, GUEST_TRY, KEY, 0));
	assert_code(guest_do(&fellow, GUEST_TRY, KEY, 0), -EAGAIN);
	guest_send(&fellow, GUEST_WAIT, KEY, DOMLOCK_FOREVER);
	guest_kill(&creator);

	struct reply grant = guest_receive(&fellow);

	ck_assert_int_eq(grant.status, 0);
	ck_assert_int_eq(grant.number, DOMLOCK_DIED);
	guest_finish(&fellow);
	guest_finish(&outsider);
}
END_TEST

/* ---- C libraries ---- */

static void serve_on_musl(int line, void *argument)
{
	(void)argument;
	line_send(line, getpid());
	REQUIRE(dup2(line, STDIN_FILENO) == STDIN_FILENO);
	REQUIRE(execl(MUSL_GUEST, MUSL_GUEST, (char *)NULL) == 0);
}

static struct guest start_on_musl(void)
{
	if (!*MUSL_GUEST)
		test_skip("configure found no musl-gcc (Debian: musl-tools)");
	return guest_start(serve_on_musl, NULL, "start the musl build");
}

TEST(musl_and_glibc_share_permits_and_recover_from_each_others_deaths)
{
	struct guest guest = start_on_musl();

	finish(OPEN(.rules = "* limit=1"));

	struct child holder = start_holder(KEY);
	domlock *dl = OPEN();

	guest_tell(&guest, GUEST_OPEN);
	guest_send(&guest, GUEST_WAIT, KEY, DOMLOCK_FOREVER);
	await_waiting(dl, KEY, 1);
	child_kill(&holder);
	ck_assert_int_eq(guest_receive(&guest).number, DOMLOCK_DIED);
	guest_tell(&guest, GUEST_CLOSE);
	ck_assert_int_eq(free_permits(dl, KEY), 1);

	guest_tell(&guest, GUEST_OPEN);
	assert_they_share_and_recover(dl, &guest);
	finish(dl);
}
END_TEST

TEST(musl_and_glibc_agree_on_long_keys_rules_and_values)
{
#define LONG_KEY "a/raw/key/so/long/that/the/table/keeps/only/a/digest/of/it"
	struct guest guest = start_on_musl();
	domlock *dl = OPEN();
	domlock_permit permit;
	int64_t number = 41;

	guest_tell(&guest, GUEST_OPEN);
	assert_ok(guest_do(&guest, GUEST_TRY, "raw:" LONG_KEY, 0));
	assert_code(domlock_acquire_target(dl, RAW(LONG_KEY), 0, &permit), -EAGAIN);

	assert_ok(guest_do(&guest, GUEST_SET_RULE, KEY " limit=5", 0));
	assert_ok(guest_do(&guest, GUEST_TRY, KEY, 0));
	ck_assert_int_eq(free_permits(dl, KEY), 4);

	assert_ok(domlock_value_set(dl, "count", &number, sizeof(number), NULL, NULL));
	assert_ok(guest_do(&guest, GUEST_INCREMENT, "count", 0));
	assert_ok(domlock_value_get(dl, "count", &number, &(size_t){sizeof(number)}, NULL));
	ck_assert_int_eq(number, 42);
	guest_finish(&guest);
	finish(dl);
}
END_TEST
