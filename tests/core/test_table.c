/* SPDX-License-Identifier: MIT */
/* Creating, opening, checking and removing tables. */
#include "core/fixture.h"

#include "format/table.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

static int try_open(const char *table, struct domlock_options options)
{
	domlock *dl;

	options.size = sizeof(options);

	int error = domlock_open(table, &options, &dl);

	ck_assert((dl == NULL) == (error != 0));
	domlock_close(dl);
	return error;
}

#define TRY_OPEN(table, ...) try_open(table, (struct domlock_options){.size = 0, __VA_ARGS__})

static struct stat status_of(const char *path)
{
	struct stat status;

	ck_assert_int_eq(lstat(path, &status), 0);
	return status;
}

static void overwrite(off_t offset, const void *bytes, size_t size)
{
	int fd = open(test_table(), O_WRONLY | O_CREAT, 0600);

	ck_assert_int_eq(pwrite(fd, bytes, size, offset), (ssize_t)size);
	close(fd);
}

static void read_table(void *bytes, size_t size)
{
	int fd = open(test_table(), O_RDONLY);

	ck_assert_int_eq(read(fd, bytes, size), (ssize_t)size);
	close(fd);
}

static off_t section_offset(enum shm_section section)
{
	struct shm_constants constants;

	read_table(&constants, sizeof(constants));
	return (off_t)constants.sections[section].offset;
}

TEST(default_table_is_private_reserved_and_within_its_size)
{
	domlock *dl;

	assert_ok(domlock_open(NULL, NULL, &dl));

	struct domlock_stats stats = stats_of(dl);
	struct stat status = status_of(test_table());

	ck_assert_uint_eq(stats.max_keys, 100000);
	ck_assert_uint_eq(stats.members.max, 256);
	ck_assert_uint_eq(stats.leases.max, 16384);
	ck_assert_uint_eq(stats.rules.max, 10000);
	ck_assert_uint_eq(stats.values.max, 256);
	ck_assert_int_le(status.st_size, 320 * 100000L);
	ck_assert_int_ge(status.st_blocks * 512, status.st_size);
	ck_assert_uint_eq(status.st_mode & 0777, 0600);

	for (int i = 0; i < 100000; i++)
		assert_ok(domlock_pause(dl, SITE(numbered("site%d.example", i)), 3600 * SECOND));
	ck_assert_int_eq(count_keys(dl, 0), 100000);
	finish(dl);
}
END_TEST

static void race_to_create(int line, void *argument)
{
	const struct domlock_options options = {.size = sizeof(options), .max_keys = 1000};
	domlock_permit permit;
	domlock *dl;

	(void)argument;
	line_receive(line);
	REQUIRE(domlock_open(NULL, &options, &dl) == 0);
	line_send(line, domlock_acquire(dl, "example.com", 0, &permit));
	line_receive(line);
}

TEST(fifty_racing_creators_share_one_table)
{
	struct child racers[50];
	int granted = 0;

	for (int i = 0; i < 50; i++)
		racers[i] = child_start(race_to_create, NULL);
	for (int i = 0; i < 50; i++)
		line_send(racers[i].line, 0);
	for (int i = 0; i < 50; i++)
		granted += line_receive(racers[i].line) == 0;

	domlock *dl = OPEN(.flags = DOMLOCK_READ_ONLY);

	ck_assert_int_eq(granted, 2);
	ck_assert_uint_eq(stats_of(dl).members.used, 50);
	for (int i = 0; i < 50; i++)
		child_kill(&racers[i]);
	finish(dl);
}
END_TEST

TEST(flags_decide_whether_to_create)
{
	assert_cause(TRY_OPEN(NULL, .flags = DOMLOCK_EXISTING), -ENOENT, test_table());
	assert_code(TRY_OPEN(NULL, .flags = DOMLOCK_READ_ONLY), -ENOENT);
	assert_ok(TRY_OPEN(NULL, .flags = DOMLOCK_NO_TABLE));
	ck_assert_int_ne(access(test_table(), F_OK), 0);
	assert_ok(TRY_OPEN(NULL, .flags = DOMLOCK_EXCLUSIVE, .mode = 0660));
	ck_assert_uint_eq(status_of(test_table()).st_mode & 0777, 0660);
	assert_cause(TRY_OPEN(NULL, .flags = DOMLOCK_EXCLUSIVE), -EEXIST, "exists already");
}
END_TEST

TEST(bad_options_make_no_table)
{
	static const char rules[] = "* limit=2\n* limit=lots\n";
	struct {
		struct domlock_options known;
		uint64_t unknown;
	} newer = {{.size = sizeof(newer)}, 1};
	domlock *dl;

	assert_cause(domlock_open(NULL, &newer.known, &dl), -EINVAL, "does not know");
	assert_cause(domlock_open(NULL, &(struct domlock_options){0}, &dl), -EINVAL, "size");
	assert_cause(TRY_OPEN(NULL, .flags = 1 << 20), -EINVAL, "flags");
	assert_cause(TRY_OPEN(NULL, .max_members = 5000), -EINVAL, "4096 members");
	assert_cause(TRY_OPEN(NULL, .mode = 04755), -EINVAL, "mode");
	assert_cause(TRY_OPEN(NULL, .label = numbered("%064d", 0)), -EINVAL, "label");
	assert_cause(TRY_OPEN(NULL, .rules = rules, .rules_length = strlen(rules),
	                      .rules_origin = "my.rules"),
	             -EINVAL, "my.rules:2");
	assert_cause(TRY_OPEN("", .flags = 0), -EINVAL, "name");
	ck_assert_int_ne(access(test_table(), F_OK), 0);

	newer.unknown = 0;
	assert_ok(domlock_open(NULL, &newer.known, &dl));
	finish(dl);
}
END_TEST

TEST(foreign_files_are_refused_and_left_alone)
{
	static char text[8192], after[sizeof(text)];

	overwrite(0, "", 0);
	assert_cause(TRY_OPEN(NULL, .flags = 0), -EPROTO, "not a domlock table");
	memset(text, 'x', sizeof(text));
	overwrite(0, text, sizeof(text));
	assert_cause(TRY_OPEN(NULL, .flags = 0), -EPROTO, "not a domlock table");
	assert_code(domlock_remove(NULL, DOMLOCK_FORCE), -EPROTO);
	read_table(after, sizeof(after));
	ck_assert_mem_eq(text, after, sizeof(text));

	unlink(test_table());
	ck_assert_int_eq(mkfifo(test_table(), 0600), 0);
	assert_code(TRY_OPEN(NULL, .flags = DOMLOCK_READ_ONLY), -EPROTO);
	assert_code(TRY_OPEN(test_directory(), .flags = 0), -EPROTO);

	unlink(test_table());
	ck_assert_int_eq(symlink("elsewhere", test_table()), 0);
	assert_cause(TRY_OPEN(NULL, .flags = 0), -ELOOP, "symbolic link");
}
END_TEST

TEST(path_off_a_tmpfs_is_refused)
{
	struct statfs system;

	if (statfs(".", &system) < 0 || system.f_type == TMPFS_MAGIC)
		test_skip("the build directory is on a tmpfs");
	assert_cause(TRY_OPEN("./not-a-table", .flags = 0), -EMEDIUMTYPE, "not on a tmpfs");
	ck_assert_int_ne(access("not-a-table", F_OK), 0);
}
END_TEST

static void open_unprivileged(int line, void *argument)
{
	domlock *dl;

	(void)argument;
	REQUIRE(geteuid() != 0 || setuid(65534) == 0);
	line_send(line, domlock_open(NULL, NULL, &dl));
	REQUIRE(strstr(domlock_explain(-EACCES), "no permission"));
}

TEST(lack_of_permission_is_named)
{
	finish(OPEN());
	ck_assert_int_eq(chmod(test_table(), 0), 0);

	struct child stranger = child_start(open_unprivileged, NULL);

	ck_assert_int_eq(line_receive(stranger.line), -EACCES);
	child_finish(&stranger);
}
END_TEST

TEST(another_users_table_by_name_needs_opting_in)
{
	char name[64], path[96];

	if (geteuid() != 0)
		test_skip("only root can give a file away");
	snprintf(name, sizeof(name), "test-%d", getpid());
	snprintf(path, sizeof(path), "/dev/shm/domlock.%s", name);
	assert_ok(TRY_OPEN(name, .max_keys = 10));

	int given = chown(path, 65534, 65534);
	int plain = TRY_OPEN(name, .flags = 0);
	int trusting = TRY_OPEN(name, .flags = DOMLOCK_ANY_OWNER);

	assert_ok(domlock_remove(name, DOMLOCK_ANY_OWNER));
	assert_ok(given);
	assert_code(plain, -EACCES);
	assert_ok(trusting);
}
END_TEST

TEST(newer_format_is_refused)
{
	finish(OPEN());
	overwrite(offsetof(struct shm_constants, format), &(uint32_t){FORMAT_LATEST + 1}, 4);
	assert_cause(TRY_OPEN(NULL, .flags = 0), -EPROTO, "upgrade domlock");
	assert_code(domlock_remove(NULL, 0), -EPROTO);
	assert_ok(domlock_remove(NULL, DOMLOCK_FORCE));
}
END_TEST

TEST(truncated_table_is_refused_and_can_be_removed)
{
	finish(OPEN());
	ck_assert_int_eq(truncate(test_table(), 8192), 0);
	assert_cause(TRY_OPEN(NULL, .flags = 0), -EUCLEAN, "damaged");
	assert_ok(domlock_remove(NULL, 0));
}
END_TEST

static void note_problem(const char *problem, const char *cure, void *text)
{
	snprintf(text, 256, "%s: %s", problem, cure);
}

TEST(lost_lease_is_loud)
{
	domlock *dl = OPEN();
	domlock_permit permit = take(dl, "example.com");
	char problem[256] = "";

	overwrite(section_offset(SECTION_LEASES), &(uint64_t){0}, 8);
	assert_cause(domlock_acquire(dl, "example.com", DOMLOCK_FOREVER, &permit), -EUCLEAN,
	             "damaged");
	assert_code(domlock_check(dl, note_problem, problem), -EUCLEAN);
	ck_assert_ptr_nonnull(strstr(problem, "has a bad word"));
	domlock_close(dl);
}
END_TEST

TEST(damaged_rules_are_loud_until_loaded_again)
{
	domlock *dl = OPEN();
	domlock_permit permit;
	struct shm_constants constants;

	read_table(&constants, sizeof(constants));
	overwrite(section_offset(SECTION_RULES) + constants.sections[SECTION_RULES].stride + 100,
	          "damage", 6);
	assert_cause(domlock_acquire(dl, "example.com", 0, &permit), -EUCLEAN, "its rules");
	assert_code(domlock_check(dl, NULL, NULL), -EUCLEAN);
	assert_ok(domlock_rules_load(dl, "* limit=1", 9, NULL));
	ck_assert_int_eq(free_permits(dl, "example.com"), 1);
	finish(dl);
}
END_TEST

TEST(copy_of_a_busy_table_opens_with_its_permits_free)
{
	finish(OPEN());

	struct child holder = start_holder("substack.com");
	size_t size = (size_t)status_of(test_table()).st_size;
	void *image = malloc(size);

	read_table(image, size);
	child_kill(&holder);
	unlink(test_table());
	overwrite(0, image, size);
	free(image);

	domlock *dl = OPEN();

	ck_assert_int_eq(free_permits(dl, "substack.com"), 1);
	finish(dl);
}
END_TEST

TEST(member_slots_run_out_and_come_back_from_the_dead)
{
	domlock *dl = OPEN(.max_members = 2);

	for (int i = 0; i < 5; i++) {
		struct child holder = start_holder("substack.com");

		assert_cause(TRY_OPEN(NULL, .flags = 0), -ENOSPC, "another member");
		assert_ok(TRY_OPEN(NULL, .flags = DOMLOCK_READ_ONLY));
		child_kill(&holder);
	}
	finish(dl);
}
END_TEST

TEST(remove_refuses_members_unless_forced)
{
	domlock *dl = OPEN();
	domlock_permit permit = take(dl, "substack.com"), other;
	domlock_ticket waiter = queue_for(dl, "substack.com");

	assert_cause(domlock_remove(NULL, 0), -EBUSY, "has members");
	assert_ok(domlock_remove(NULL, DOMLOCK_FORCE));
	assert_cause(outcome(dl, waiter, DOMLOCK_FOREVER).status, -EIDRM, test_table());
	assert_code(domlock_acquire(dl, "example.com", 0, &other), -EIDRM);
	assert_ok(domlock_release(dl, permit));
	assert_code(domlock_remove(NULL, 0), -ENOENT);
	domlock_close(dl);
}
END_TEST

TEST(replaced_table_stops_granting_within_a_second)
{
	domlock *old = OPEN();
	domlock_permit permit = take(old, "example.com"), other;

	unlink(test_table());

	domlock *new = OPEN();

	clock_advance(SECOND - 20 * MS);
	assert_cause(domlock_acquire(old, "example.org", 0, &other), -EIDRM, "replaced");
	assert_code(domlock_holds(old, permit, NULL), -EIDRM);
	assert_code(domlock_release(new, permit), -ESTALE);
	assert_ok(domlock_release(old, permit));
	domlock_close(old);
	finish(new);
}
END_TEST

TEST(overwritten_header_stops_granting_within_a_second)
{
	domlock *dl = OPEN();
	domlock_permit permit;

	overwrite(0, "garbage", 7);
	clock_advance(SECOND);
	assert_code(domlock_acquire(dl, "example.com", 0, &permit), -EUCLEAN);
	domlock_close(dl);
}
END_TEST

static void print_with_stdout_closed(int line, void *argument)
{
	(void)line, (void)argument;
	close(STDOUT_FILENO);

	domlock *dl = child_open(NULL);

	REQUIRE(write(STDOUT_FILENO, "a log line", 10) < 0);
	domlock_close(dl);
}

TEST(table_never_takes_the_place_of_stdout)
{
	struct child child = child_start(print_with_stdout_closed, NULL);

	child_finish(&child);
	finish(OPEN());
}
END_TEST

static void sweep_with_a_stolen_descriptor(int line, void *argument)
{
	int table_fd = dup(line);

	(void)argument;
	close(table_fd); /* the lowest free number, which the table gets next */

	domlock *dl = child_open(NULL);

	REQUIRE(dup2(open("/dev/null", O_RDWR), table_fd) == table_fd);
	REQUIRE(domlock_sweep(dl, NULL) == 0);
}

TEST(member_whose_descriptor_was_reused_buries_nobody)
{
	domlock *dl = OPEN();
	domlock_permit permit = take(dl, "example.com");
	struct child careless = child_start(sweep_with_a_stolen_descriptor, NULL);

	child_finish(&careless);
	assert_ok(domlock_release(dl, permit));
	finish(dl);
}
END_TEST
