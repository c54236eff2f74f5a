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

#define HOUR (3600 * SECOND)
#define OWNER_DIED (UINT32_C(1) << 30)

enum { HOLDER, WAITER, DEAD, RESIDENTS };
enum {
	PART_CONSTANTS = SECTIONS_KNOWN,
	PART_HEADER,
	PARTS,
	PART_WORDS_MAX = 1024,
	RULES_HEAD = 512
};

static const char rules[] = "* limit=2\n"
			    "raw:wide limit=12\n"
			    "raw:rest gap=1h interval=1h\n"
			    "raw:shut limit=0\n"
			    "raw:kin/* group=kin limit=4\n"
			    "raw:metered limit=4 rate=8/1h,20/1d\n"
			    "raw:spent rate=1/1d\n"
			    "host:*.b.example limit=4\n"
			    "ip:192.0.2.0/24 rate=50/1h\n"
			    "total:* limit=8\n";

enum { SITE, WIDE, REST, SHUT, KIN, OTHER_KIN, BRIEF, LONG, PAUSED, SLOW, IDLE, LOST };
enum { SCOPED = LOST + 1, METERED, SPENT, TIED, LATE, FIRST_SCOPE = SPECIMEN_TARGETS - 3 };

#define ADDRESS "192.0.2.7"

static const char *const keys[SPECIMEN_TARGETS] = {
	"a.example",     "wide",
	"rest",          "shut",
	"kin/1",         "kin/2",
	"brief",         "a/key/so/long/that/the/table/keeps/only/a/digest/of/it",
	"paused",        "slow",
	"idle",          "lost",
	"www.b.example", "metered",
	"spent",         "tied",
	"late",          "new/1",
	"new/2",         "new/3",
	"new/4",         "www.b.example",
	ADDRESS,         "*",
};

static char path[64];
static char *table, *original;
static size_t table_size;

/* Most of a table is blank, so damage is aimed at the words that are in use. */
static struct part {
	size_t offsets[PART_WORDS_MAX];
	size_t count;
} parts[PARTS];

static enum domlock_kind kind_of(unsigned key)
{
	if (key >= FIRST_SCOPE)
		return DOMLOCK_HOST + key - FIRST_SCOPE;
	return key == SITE || key == SCOPED ? DOMLOCK_SITE : DOMLOCK_RAW;
}

const struct domlock_target *specimen_target(unsigned number)
{
	static struct domlock_target targets[SPECIMEN_TARGETS];

	number %= SPECIMEN_TARGETS;
	targets[number] =
		(struct domlock_target){keys[number], strlen(keys[number]), kind_of(number)};
	return &targets[number];
}

const char *specimen_address(unsigned number)
{
	return number % SPECIMEN_TARGETS == SCOPED ? ADDRESS : NULL;
}

const char *specimen_value_name(unsigned number)
{
	static const char *const names[SPECIMEN_VALUES] = {"lasting", "holder's", "dead's", "new"};

	return names[number % SPECIMEN_VALUES];
}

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
		.rules = rules,
		.rules_length = sizeof(rules) - 1,
		.max_keys = 20,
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

/* The request is granted if it can be, and else stands in line. */
static void ask_for_both(domlock *dl, unsigned key, unsigned other, int64_t ttl_ns)
{
	const struct domlock_target targets[] = {*specimen_target(key), *specimen_target(other)};
	const struct domlock_request request = {
		.size = sizeof(request),
		.targets = targets,
		.count = key == other ? 1 : 2,
		.timeout_ns = DOMLOCK_FOREVER,
		.ttl_ns = ttl_ns,
		.flags = DOMLOCK_TOKEN | DOMLOCK_ALL,
		.addresses = (const char *[]){specimen_address(key), specimen_address(other)},
	};
	domlock_ticket ticket;

	HOLDS(domlock_submit(dl, &request, &ticket) == 0);
}

static void ask(domlock *dl, unsigned key, int64_t ttl_ns)
{
	ask_for_both(dl, key, key, ttl_ns);
}

static void use_once(domlock *dl, unsigned key)
{
	domlock_permit permit;

	HOLDS(domlock_acquire_target(dl, specimen_target(key), 0, &permit) == 0);
	HOLDS(domlock_release(dl, permit) == 0);
}

/* Tied leases that stand, that are a dead member's and that have expired; scopes; quotas. */
static void populate_format_2(domlock *const dl[RESIDENTS])
{
	ask_for_both(dl[HOLDER], SCOPED, METERED, HOUR);
	ask_for_both(dl[DEAD], TIED, SCOPED, 0);
	ask_for_both(dl[HOLDER], LATE, METERED, 1);
	use_once(dl[HOLDER], SPENT);
	ask_for_both(dl[WAITER], WIDE, SPENT, 0);
}

static void populate(domlock *const dl[RESIDENTS])
{
	const struct domlock_write ephemeral = {.size = sizeof(ephemeral),
	                                        .flags = DOMLOCK_EPHEMERAL};

	HOLDS(domlock_watch(dl[WAITER], DOMLOCK_EVENT_PAUSED | DOMLOCK_EVENT_RULES) == 0);
	for (int i = 0; i < 5; i++)
		ask(dl[i % 2 ? DEAD : HOLDER], WIDE, 0);
	ask(dl[HOLDER], SITE, 0);
	ask(dl[HOLDER], SITE, HOUR);
	ask(dl[HOLDER], KIN, 0);
	ask(dl[HOLDER], BRIEF, 1);
	ask(dl[HOLDER], LONG, 0);
	ask(dl[DEAD], OTHER_KIN, 0);
	ask(dl[DEAD], LOST, 0);
	for (int i = 0; i < RESIDENTS; i++)
		ask(dl[i], SITE, 0);
	ask(dl[WAITER], SHUT, 0);
	use_once(dl[HOLDER], REST);
	use_once(dl[HOLDER], IDLE);
	HOLDS(domlock_pause(dl[HOLDER], specimen_target(PAUSED), DAY) == 0);
	HOLDS(domlock_learn_delay(dl[HOLDER], specimen_target(SLOW), SECOND, DAY) == 0);
	HOLDS(domlock_value_set(dl[HOLDER], specimen_value_name(0), "0", 1, NULL, NULL) == 0);
	HOLDS(domlock_value_set(dl[HOLDER], specimen_value_name(1), "1", 1, &ephemeral, NULL) == 0);
	HOLDS(domlock_value_set(dl[DEAD], specimen_value_name(2), "2", 1, &ephemeral, NULL) == 0);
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
	add_words(&parts[PART_HEADER], offsetof(struct shm_header, rules_generation), 32);
	add_words(&parts[PART_HEADER], offsetof(struct shm_header, last_token), 24);
}

/* In the copy, two residents are as good as stopped, since we keep their locks. One is dead. */
static void make(void)
{
	int fd = create_and_map();
	domlock *dl[RESIDENTS];

	for (int i = 0; i < RESIDENTS; i++)
		HOLDS(domlock_open(path, NULL, &dl[i]) == 0);
	populate(dl);
	populate_format_2(dl);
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
