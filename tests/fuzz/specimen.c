/* SPDX-License-Identifier: MIT */
#include "fuzz/specimen.h"

#include "fuzz/fuzz.h"
#include "sys/digest.h"
#include "table/member.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define OWNER_DIED (UINT32_C(1) << 30)

enum {
	PART_CONSTANTS = SECTIONS_KNOWN,
	PART_HEADER,
	PARTS,
	PART_WORDS_MAX = 1024,
	RULES_HEAD = 512
};

static char path[64];
static char *table, *original;
static size_t table_size;

/* Most of a table is blank, so damage is aimed at the words that are in use. */
static struct part {
	size_t offsets[PART_WORDS_MAX];
	size_t count;
} parts[PARTS];

static struct shm_constants *constants_of(char *base)
{
	return (struct shm_constants *)(void *)base;
}

void specimen_reseal(void)
{
	constants_of(table)->checksum =
		checksum_of(table, offsetof(struct shm_constants, checksum));
}

static void remove_table(void)
{
	unlink(path);
}

/* With fixed secrets, so that an input meets the same entries in every run. */
static int create_and_map(void)
{
	const struct domlock_options options = {
		.size = sizeof(options),
		.flags = DOMLOCK_EXCLUSIVE,
		.rules = contents_rules,
		.rules_length = strlen(contents_rules),
		.max_keys = 25,
		.max_members = RESIDENTS + 2,
		.max_leases = 40,
		.max_places = 8,
		.max_rules = 16,
		.max_values = SPECIMEN_VALUES,
	};
	struct stat status;
	domlock *dl;

	snprintf(path, sizeof(path), "/dev/shm/domlock-fuzz.%d", getpid());
	HOLDS(domlock_open(path, &options, &dl) == 0 && atexit(remove_table) == 0);
	domlock_close(dl);

	int fd = open(path, O_RDWR | O_CLOEXEC);

	HOLDS(fd >= 0 && fstat(fd, &status) == 0);
	table_size = (size_t)status.st_size;
	table = mmap(NULL, table_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	HOLDS(table != MAP_FAILED);

	struct shm_constants *constants = constants_of(table);

	constants->seed = constants->digest_key[0] = constants->digest_key[1] = 1;
	specimen_reseal();
	return fd;
}

static void add_words(struct part *part, size_t offset, size_t bytes)
{
	for (size_t at = 0; at < bytes && part->count < PART_WORDS_MAX; at += sizeof(uint64_t))
		part->offsets[part->count++] = offset + at;
}

/* The start of each item that is in use, and of two more that soon may be. */
static void find_words(void)
{
	static const size_t heads[SECTIONS_KNOWN] = {
		[SECTION_MEMBERS] = offsetof(struct shm_member, reserved2),
		[SECTION_LEASES] = sizeof(struct shm_lease),
		[SECTION_PLACES] = sizeof(struct shm_place),
		[SECTION_KEYS] = sizeof(struct shm_entry),
		[SECTION_NAMES] = sizeof(struct shm_entry),
		[SECTION_CELLS] = offsetof(struct shm_cell, name[2]),
		[SECTION_EVENTS] = sizeof(struct shm_event),
		[SECTION_RULES] = RULES_HEAD,
		[SECTION_TIES] = sizeof(struct shm_tie),
		[SECTION_ACCOUNTS] = sizeof(struct shm_account),
	};
	const struct shm_extent *sections = constants_of(original)->sections;

	for (int section = 0; section < SECTIONS_KNOWN; section++) {
		for (size_t item = 0, spare = 2; heads[section] && item < sections[section].count;
		     item++) {
			size_t offset = sections[section].offset + item * sections[section].stride;
			bool is_blank = *(uint64_t *)(void *)(original + offset) == 0;

			if (is_blank && !spare)
				continue;
			spare -= is_blank;
			add_words(&parts[section], offset, heads[section]);
		}
	}
	add_words(&parts[SECTION_SUFFIXES], sections[SECTION_SUFFIXES].offset, 64);
	add_words(&parts[PART_CONSTANTS], 0,
	          offsetof(struct shm_constants, sections[SECTIONS_KNOWN]));
	add_words(&parts[PART_HEADER], offsetof(struct shm_header, rules_generation),
	          offsetof(struct shm_header, reserved1) -
	                  offsetof(struct shm_header, rules_generation));
	add_words(&parts[PART_HEADER], offsetof(struct shm_header, last_token), 24);
}

/* In the copy, two residents are as good as stopped, since we keep their locks. One is dead. */
static void make(void)
{
	static const char *const labels[RESIDENTS] = {"holder", "waiter", "dead"};
	int fd = create_and_map();
	domlock *dl[RESIDENTS];

	for (int i = 0; i < RESIDENTS; i++) {
		const struct domlock_options options = {.size = sizeof(options),
		                                        .label = labels[i]};

		HOLDS(domlock_open(path, &options, &dl[i]) == 0);
	}
	contents_add(dl);
	HOLDS(domlock_check(dl[HOLDER], NULL, NULL) == 0);
	HOLDS((original = malloc(table_size)));
	memcpy(original, table, table_size);
	for (int i = 0; i < RESIDENTS; i++)
		domlock_close(dl[i]);

	struct shm_member *members =
		(void *)(original + constants_of(original)->sections[SECTION_MEMBERS].offset);
	struct flock lock = {.l_type = F_WRLCK, .l_start = LOCK_MEMBERS, .l_len = DEAD};

	members[DEAD].life = OWNER_DIED;
	HOLDS(fcntl(fd, F_OFD_SETLK, &lock) == 0);
	find_words();
}

const char *specimen_restore(void)
{
	if (!original)
		make();
	memcpy(table, original, table_size);
	return path;
}

size_t specimen_words(unsigned section)
{
	specimen_restore();
	return parts[section].count;
}

static shm_word *word_of(const struct part *part, size_t number)
{
	return (void *)(table + part->offsets[number % part->count]);
}

void specimen_damage(uint8_t part_number, uint16_t word_number, uint8_t manner, uint8_t detail)
{
	const struct part *part = &parts[part_number % PARTS];
	shm_word *word = word_of(part, word_number);
	uint64_t value = *word;
	unsigned shift = manner / 8 % 8 * 8;

	switch (manner % 8) {
	case 0:
		*word = value ^ UINT64_C(1) << detail % 64;
		break;
	case 1:
		*word = (value & ~(UINT64_C(0xff) << shift)) | (uint64_t)detail << shift;
		break;
	case 2:
		*word = value + (uint64_t)(int8_t)detail * (UINT64_C(1) << shift);
		break;
	case 3:
		*word = value | BITS(detail % 64);
		break;
	case 4:
		*word = detail % 2 ? UINT64_MAX << detail / 2 % 64 : BITS(detail / 2 % 64);
		break;
	case 5: /* well-formed, but another's */
		*word = *word_of(part, detail);
		break;
	case 6: /* the same word of a neighbouring entry or lease */
		*word = *word_of(part, word_number + (size_t)detail * 8);
		break;
	default:
		*word = (value & BITS(TAG_SHIFT)) | (uint64_t)detail << TAG_SHIFT;
	}
}
