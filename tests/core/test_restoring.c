/* SPDX-License-Identifier: MIT */
/* Restoring where it is hard: into a crowded table or one of format 1, or from a bad file. */
#include "api/handle.h"
#include "format/saved.h"
#include "sys/digest.h"
#include "sys/whole_file.h"

#include "core/saved.h"

#include <endian.h>
#include <stdlib.h>
#include <unistd.h>

TEST(a_table_that_was_filled_to_the_brim_restores_whole)
{
	for (int round = 0; round < 10; round++) {
		domlock *dl = OPEN(.max_keys = 500);
		int count = 0;

		for (int i = 0; i < 5000; i++)
			count += domlock_pause(dl, RAW(numbered("%d", i)), DAY) == 0;
		ck_assert_int_gt(count, 990);
		dl = reboot(dl, HOUR);
		ck_assert_int_eq(count_keys(dl, 0), count);
		ck_assert_uint_lt(dl->limiter.table.constants.max_keys, 1200);
		finish(dl);
		assert_ok(domlock_remove(NULL, 0));
	}
}
END_TEST

static int count_lessons(const struct domlock_key_info *key, void *count)
{
	*(int *)count += key->learnt_interval_ns || key->allowance;
	return 0;
}

/* Teaches that many sites the same in a table for 2,000, and then loses none in five reboots. */
static void assert_lessons_last(int sites, unsigned status, const char *headers)
{
	domlock *dl = OPEN(.max_keys = 2000);
	int before = 0, after = 0;

	for (int i = 0; i < sites; i++)
		fetch(dl, numbered("site%d.example", i), status, headers);
	assert_ok(domlock_list_keys(dl, NULL, DOMLOCK_IDLE_TOO, count_lessons, &before));
	for (int boot = 0; boot < 5; boot++)
		dl = reboot(dl, MS);
	assert_ok(domlock_list_keys(dl, NULL, DOMLOCK_IDLE_TOO, count_lessons, &after));
	ck_assert_int_gt(before, sites * 9 / 10);
	ck_assert_int_eq(after, before);
	finish(dl);
}

/* In so full a table one insert in a billion finds no room, and one in 200 none nearby. */
TEST(a_crowded_table_keeps_its_lessons)
{
	assert_lessons_last(1450, 429, "");
}
END_TEST

TEST(a_full_table_keeps_every_announced_quota)
{
	assert_lessons_last(2000, 200, "RateLimit-Remaining: 2\nRateLimit-Reset: 900");
}
END_TEST

TEST(in_a_smaller_table_lessons_give_way_and_pauses_and_quotas_do_not)
{
	domlock *dl = OPEN(.max_keys = 5000, .rules = "raw:* rate=1/1d");

	for (int i = 0; i < 1000; i++)
		fetch(dl, numbered("site%d.example", i), 429, "");
	for (int i = 0; i < 10; i++) {
		assert_ok(domlock_pause(dl, SITE(numbered("paused%d.example", i)), DAY));
		visit(dl, RAW(numbered("%d", i)), 1);
	}
	save_and_remove(dl);
	assert_cause(RESTORE(&dl, .max_keys = 20), -ENOSPC, "do not fit in room for 20");
	ck_assert_int_eq(access(test_table(), F_OK), -1);

	assert_ok(RESTORE(&dl, .max_keys = 100));
	for (int i = 0; i < 10; i++) {
		ck_assert_int_eq(wait_for(dl, SITE(numbered("paused%d.example", i))), DAY);
		ck_assert_int_gt(wait_for(dl, RAW(numbered("%d", i))), DAY);
	}
	finish(dl);
}
END_TEST

TEST(format_1_restores_as_format_2_unless_it_is_asked_for)
{
	domlock *dl = OPEN(.format = 1, .rules = "slow.example interval=1d");

	assert_ok(domlock_pause(dl, SITE(HOST), DAY));
	visit(dl, SITE("slow.example"), 1);
	dl = reboot(dl, HOUR);
	ck_assert_int_eq(wait_for(dl, SITE("slow.example")), 23 * HOUR);
	assert_ok(domlock_pause(dl, SITE("*"), MINUTE));
	clock_advance(MINUTE);
	fetch(dl, "strict.example", 429, "");
	save_and_remove(dl);

	/* It has only the host's clock, so a grant from before the boot counts from the boot. */
	assert_ok(RESTORE(&dl, .format = 1));
	ck_assert_int_eq(dl->limiter.table.constants.clock_lead_ns, 0);
	assert_refused(dl, DOMLOCK_PAUSED, 23 * HOUR - MINUTE);
	ck_assert_int_eq(wait_for(dl, SITE("slow.example")), DAY - UPTIME - MINUTE + 1);
	ck_assert_int_eq(key_state(dl, "strict.example").learnt_interval_ns, 0);
	finish(dl);
}
END_TEST

TEST(format_1_keeps_a_wait_that_was_learnt_as_a_pause)
{
	const char *const sites[] = {"spent.example", "strict.example", "dead.example", HOST};
	domlock *dl = OPEN();
	int64_t waits_ns[4];

	for (int i = 0; i < 3; i++)
		fetch(dl, sites[2], 502, "");
	fetch(dl, sites[0], 200, "RateLimit-Remaining: 0\nRateLimit-Reset: 900");
	fetch(dl, sites[1], 429, "");
	fetch(dl, sites[3], 200, "RateLimit-Remaining: 0\nRateLimit-Reset: 900");
	assert_ok(domlock_pause(dl, SITE(sites[3]), DAY));
	for (int i = 0; i < 4; i++)
		ck_assert_int_gt(waits_ns[i] = wait_for(dl, SITE(sites[i])), 0);
	save_and_remove(dl);
	assert_ok(RESTORE(&dl, .format = 1));
	for (int i = 0; i < 4; i++)
		ck_assert_int_eq(wait_for(dl, SITE(sites[i])), waits_ns[i]);
	finish(dl);
}
END_TEST

TEST(format_1_refuses_what_it_could_not_obey)
{
	static const char *const causes[] = {"the rule", "quotas", "a scope", "every site"};

	for (int i = 0; i < 4; i++) {
		domlock *dl = OPEN(.rules = "raw:api rate=5/1d\ntotal:* limit=9");

		if (i == 1)
			visit(dl, RAW("api"), 1);
		else if (i > 1)
			assert_ok(domlock_pause(dl, i == 2 ? TOTAL : SITE("*"), DAY));
		save_and_remove(dl);
		assert_cause(RESTORE(&dl, .format = 1, .rules = i ? "* limit=1" : NULL), -EINVAL,
		             causes[i]);
		ck_assert_int_eq(access(test_table(), F_OK), -1);
	}
}
END_TEST

TEST(a_file_that_is_cut_or_changed_anywhere_is_refused)
{
	static char bytes[1 << 20];
	domlock *dl = OPEN();

	assert_ok(domlock_pause(dl, SITE(HOST), DAY));
	save_and_remove(dl);

	FILE *file = fopen(state_path(), "r+");
	size_t size = fread(bytes, 1, sizeof(bytes), file);

	/* Every one of the last bytes, and fewer and fewer before them. */
	for (size_t back = 1; back <= size; back += 1 + back / 64) {
		off_t at = (off_t)(size - back);

		ck_assert(pwrite(fileno(file), &(char){(char)(bytes[at] ^ 4)}, 1, at) == 1);
		assert_code(RESTORE(&dl), -EBADMSG);
		ck_assert(ftruncate(fileno(file), at) == 0);
		assert_code(RESTORE(&dl), -EBADMSG);
		ck_assert(pwrite(fileno(file), bytes + at, back, at) == (ssize_t)back);
	}
	fclose(file);
	ck_assert_int_eq(access(test_table(), F_OK), -1);
	assert_ok(RESTORE(&dl));
	finish(dl);
}
END_TEST

TEST(a_file_of_a_table_with_a_later_feature_asks_for_an_upgrade)
{
	struct whole_file file;
	struct stat like;
	domlock *dl = OPEN();

	save_and_remove(dl);
	assert_ok(whole_file_read("", state_path(), SIZE_MAX, &file));
	/* After the version, and the first item's type and count. */
	file.bytes[strlen(SAVED_MAGIC) + 3 + TABLE_FEATURES] = 0x40;

	size_t length = file.size - SAVED_CHECKSUM_SIZE;
	uint64_t checksum = htole64(checksum_of(file.bytes, length));

	memcpy(file.bytes + length, &checksum, sizeof(checksum));
	ck_assert_int_eq(stat(state_path(), &like), 0);
	assert_ok(whole_file_replace(state_path(), &file, &like));
	assert_cause(RESTORE(&dl), -EBADMSG, "upgrade domlock");
	free(file.bytes);
}
END_TEST
