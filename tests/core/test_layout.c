/* SPDX-License-Identifier: MIT */
/* Pins the table format. A failure here means that released tables would be misread. */
#include "permit/lessons.h"
#include "rules/ruleset.h"
#include "sys/digest.h"

#include "core/fixture.h"

#include <stdlib.h>

#define assert_at(type, field, offset) ck_assert_uint_eq(offsetof(struct type, field), offset)

TEST(fields_stay_where_they_are)
{
	ck_assert_str_eq(SHM_MAGIC, "domlock\n");
	ck_assert(FORMAT_FIRST == 1 && FORMAT_EXTENDED == 2);
	assert_at(shm_constants, format, 8);
	assert_at(shm_constants, features, 12);
	assert_at(shm_constants, size, 16);
	assert_at(shm_constants, seed, 24);
	assert_at(shm_constants, digest_key, 32);
	assert_at(shm_constants, created_unix_ns, 48);
	assert_at(shm_constants, max_keys, 64);
	assert_at(shm_constants, max_values, 72);
	assert_at(shm_constants, spare_members, 76);
	assert_at(shm_constants, spare_places, 80);
	assert_at(shm_constants, clock_lead_ns, 88);
	assert_at(shm_constants, created_ns, 96);
	assert_at(shm_constants, sections, 120);
	assert_at(shm_header, rules_generation, 512);
	assert_at(shm_header, has_had_groups, 520);
	assert_at(shm_header, members_mark, 528);
	assert_at(shm_header, cells_mark, 540);
	assert_at(shm_header, lease_shortage, 544);
	assert_at(shm_header, lease_turn, 556);
	assert_at(shm_header, last_token, 640);
	assert_at(shm_header, events_head, 656);
	assert_at(shm_member, life, 8);
	assert_at(shm_member, watching, 12);
	assert_at(shm_member, pid, 16);
	assert_at(shm_member, edition, 32);
	assert_at(shm_member, departures, 40);
	assert_at(shm_member, wants_lease, 48);
	assert_at(shm_member, label, 64);
	assert_at(shm_member, bell, 128);
	assert_at(shm_member, claims, 132);
	assert_at(shm_member, rung, 136);
	assert_at(shm_member, heartbeat, 144);
	assert_at(shm_member, rung_places, 192);
	assert_at(shm_member, counters, 256);
	assert_at(shm_record, entry, 8);
	assert_at(shm_record, word, 12);
	assert_at(shm_lease, since, 16);
	assert_at(shm_lease, deadline, 24);
	assert_at(shm_lease, token, 32);
	assert_at(shm_lease, terms, 44);
	assert_at(shm_lease, instant_grants, 48);
	assert_at(shm_place, rank, 16);
	assert_at(shm_place, waiting, 24);
	assert_at(shm_place, notes, 28);
	assert_at(shm_cell, version, 16);
	assert_at(shm_cell, owner, 24);
	assert_at(shm_cell, length, 32);
	assert_at(shm_cell, name, 64);
	assert_at(shm_cell, data, 320);
	assert_at(shm_entry, identity, 8);
	assert_at(shm_entry, name, 16);
	assert_at(shm_entry, words[WORD_LINE], 88);
	assert_at(shm_entry, words[WORD_PAUSED], 104);
	assert_at(shm_entry, grants, 120);
	assert_at(shm_entry, reach, 126);
	assert_at(shm_entry, hints, 127);
	assert_at(shm_event, type, 36);
	assert_at(shm_event, label, 56);
	assert_at(shm_event, sequence, 376);
	ck_assert(LOCK_RULES == 0 && LOCK_REMOVAL == 2 && LOCK_MEMBERS == 4096);
	ck_assert(SECTION_KEYS == 3 && SECTION_SUFFIXES == 8);
	ck_assert(COUNT_TIMEOUTS == 8 && COUNT_ENDED == 16 && COUNT_HOLDS == 48);
}
END_TEST

TEST(words_keep_their_encodings)
{
	const struct record_ref record = {NULL, record_state(5, RECORD_SET, 7), 9};

	ck_assert_uint_eq(record.state, 0x5020007);
	ck_assert_uint_eq(word_of_record(TAG_LEASE, &record), 0x2000000000a00009);
	ck_assert_uint_eq(word_of_record(TAG_PLACE, &record), 0x4000000000a00009);
	ck_assert_uint_eq(word_of_time(0x100, DOMLOCK_EXPIRED), 0x6000000000000402);
	ck_assert_uint_eq(word_of_delay(3 * MS, 1 << 26), 0x8000000010000003);
	ck_assert_uint_eq(word_vacant(0x12340000), 0x1234);
	ck_assert_uint_eq(control_next(0x100000, ENTRY_LIVE, 0x101), 0x200407);
}
END_TEST

TEST(extension_stays_where_it_is)
{
	assert_at(shm_tie, next, 8);
	assert_at(ruleset, extension, 240);
	assert_at(ruleset_extension, all_rules, 352);
	assert_at(ruleset_extension, columns, 400);
	assert_at(column_cell, own, 4);
	assert_at(rate, counts, 24);
	ck_assert(SECTION_TIES == 9 && TAG_SUM == 5 && SUM_BITS == 34 && WINDOW_MARKS == 13);
	ck_assert(KIND_HOST == 3 && KIND_ADDRESS == 6 && KIND_TOTAL == 7);
	ck_assert(ROLE_ANNEX == 1 && ROLE_WINDOW == 2 && HINT_HAS_QUOTA == 2);
	ck_assert_uint_eq(LEASE_IS_TIED, 0x8000000000000000);
	ck_assert_uint_eq(LEASE_OF_FIRST_KEY, 0x4000000000000000);
	ck_assert_uint_eq(LEASE_AFTER_LOSS, 0x2000000000000000);
}
END_TEST

TEST(lessons_and_accounts_keep_their_encodings)
{
	const int64_t time = INT64_C(1) << 40;

	assert_at(shm_header, sites_paused_until, 560);
	assert_at(shm_header, has_had_host_delays, 568);
	assert_at(shm_member, account, 52);
	assert_at(shm_account, grants, 24);
	assert_at(shm_account, openers_grants, 48);
	assert_at(shm_account, label, 64);
	ck_assert(SECTION_ACCOUNTS == 10 && ANNEX_PACE == 2 && ANNEX_CULPRIT == 6);
	ck_assert(HINT_HAS_HOSTS == 4 && HINT_HAS_LESSONS == 8 && SETTING_MAX_PAUSE == 6);
	ck_assert_uint_eq(LEASE_TIMES_HOLD | LEASE_IS_ANSWERED, 0x1800000000000000);
	ck_assert_int_eq(level_ns(0x123), (128 + 0x23) << 8);
	ck_assert_uint_eq(word_of_hold(time, level_ns(0x123)), 0xc000040000000123);
	ck_assert_uint_eq(word_of_pace((struct pace){time, 0x123, 2, 5}), 0xe000040000048c85);
	ck_assert_uint_eq(word_of_outage((struct outage){time, 4}), 0xe000040000000004);
	ck_assert_uint_eq(word_of_allowance((struct allowance){time, 8, true, 5}),
	                  0xe000040000140011);
}
END_TEST

TEST(digest_is_siphash)
{
	/* The first vector of the reference implementation, with 128 bits of output. */
	const uint64_t key[2] = {0x0706050403020100, 0x0f0e0d0c0b0a0908};
	uint64_t out[2];

	digest(key, "", 0, out);
	ck_assert_uint_eq(out[0], 0xe6a825ba047f81a3);
	ck_assert_uint_eq(out[1], 0x930255c71472f66d);
}
END_TEST

TEST(names_keep_their_hashes_and_homes)
{
	static const char long_key[] = "https://example.com/a/path/that/is/too/long/to/keep/whole";
	static const struct table table = {.constants = {.seed = 1, .digest_key = {2, 3}}};
	const struct index index = {NULL, 200003};
	struct name name;

	name_make(&table, DOMLOCK_SITE, "example.com", 11, &name);
	ck_assert_uint_eq(name.hash, 0x9c71d12dbd3fcbc4);
	ck_assert_uint_eq(index_home(&index, &name), 147853);
	name_make(&table, DOMLOCK_RAW, long_key, strlen(long_key), &name);
	ck_assert_uint_eq(name.shape, 0x2000 + strlen(long_key));
	ck_assert_uint_eq(name.hash, 0x64aae277e98114e1);
}
END_TEST

static uint64_t compiled_checksum(const char *text)
{
	struct ruleset *set;
	struct sites *sites;

	assert_ok(sites_new("", 1, true, 1, &sites));
	assert_ok(ruleset_parse(sites, text, strlen(text), NULL, &set));

	uint64_t checksum = checksum_of(set, ruleset_size(set));

	free(set);
	sites_free(sites);
	return checksum;
}

TEST(rules_keep_their_compiled_form)
{
	static const char first[] = "* limit=3 gap=1s\n*.edu interval=2m\nraw:job/* limit=4\n"
				    "a.example group=farm\nraw:one limit=0";
	static const char extended[] = "* rate=1/s\nhost:*.edu rate=2/m,3/h\nhost:a.edu limit=4\n"
				       "ip:10.0.0.0/8 group=rack\nip:::1 limit=5\ntotal:* limit=6";

	ck_assert_uint_eq(compiled_checksum(first), 0xd75b1b5e8856227c);
	ck_assert_uint_eq(compiled_checksum(extended), 0x6050cf27899752e3);
}
END_TEST
