/* SPDX-License-Identifier: MIT */
#include "proof/step/view.h"

#include "format/table.h"
#include "proof/step/expect.h"
#include "support/runner.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* All tables of one test have one size. */
static size_t size;
static char *table, *saved, *last_seen;
static ino_t inode;

/* Out of the children, whose every fork would otherwise copy its page tables. */
static char *map(int flags, int fd)
{
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, fd, 0);

	EXPECT(memory != MAP_FAILED && madvise(memory, size, MADV_DONTFORK) == 0, "cannot map");
	return memory;
}

bool view_follow(void)
{
	struct stat status = {0};
	int fd = open(test_table(), O_RDWR | O_CLOEXEC);

	EXPECT(fd < 0 || fstat(fd, &status) == 0, "cannot examine the table");

	bool has_moved = status.st_ino != inode;

	inode = status.st_ino;
	if (fd < 0)
		return has_moved;
	if (has_moved) {
		if (table)
			munmap(table, size);
		size = (size_t)status.st_size;
		table = map(MAP_SHARED, fd);
	}
	close(fd);
	return has_moved;
}

void view_save(void)
{
	view_follow();
	saved = memcpy(map(MAP_PRIVATE | MAP_ANONYMOUS, -1), table, size);
	last_seen = map(MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

void view_restore(void)
{
	int fd = open(test_table(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);

	EXPECT(write(fd, saved, size) == (ssize_t)size, "cannot restore the table");
	close(fd);
	view_follow();
}

bool view_has_changed(void)
{
	if (memcmp(table, last_seen, size) == 0)
		return false;
	memcpy(last_seen, table, size);
	return true;
}

void view_unmap_everywhere(void)
{
	EXPECT(madvise(table, size, MADV_REMOVE) == 0, "cannot punch a hole in the table");
	memcpy(table, last_seen, size);
}

static const struct shm_extent *extent_of(enum shm_section section)
{
	return &((const struct shm_header *)(void *)table)->constants.sections[section];
}

static void *item(enum shm_section section, size_t index)
{
	return table + extent_of(section)->offset + index * extent_of(section)->stride;
}

/* Brings that part of last_seen up to date, and says whether it was not. */
static bool catch_up(const void *start, size_t length)
{
	char *seen = last_seen + ((const char *)start - table);

	if (memcmp(start, seen, length) == 0)
		return false;
	memcpy(seen, start, length);
	return true;
}

/* A cell is taken, and an event is counted, before either is written. */
static bool catch_up_on(enum shm_section section)
{
	const struct shm_extent *extent = extent_of(section);
	uint64_t count = extent->count, events = ((struct shm_header *)(void *)table)->events_head;
	bool has_changed = false;

	if (section == SECTION_EVENTS && events < count)
		count = events;
	if (section != SECTION_CELLS)
		return section != SECTION_SUFFIXES &&
		       catch_up(item(section, 0), count * extent->stride);
	for (uint32_t i = 0; i < count; i++) {
		const struct shm_record *cell = item(section, i);

		has_changed |= cell->state && catch_up(cell, extent->stride);
	}
	return has_changed;
}

bool view_was_written(void)
{
	bool has_changed = catch_up(table, sizeof(struct shm_header));

	for (enum shm_section section = 0; section < SECTIONS_KNOWN; section++)
		has_changed |= catch_up_on(section);
	if (has_changed)
		view_expect_no_change();
	return has_changed;
}

void view_expect_no_change(void)
{
	EXPECT(!view_has_changed(), "a part of the table that is not in use was written");
}

void view_wake_keepers(void)
{
	view_follow();
	for (uint32_t i = 0; i < extent_of(SECTION_MEMBERS)->count; i++) {
		struct shm_member *member = item(SECTION_MEMBERS, i);

		member->bell++;
		syscall(SYS_futex, &member->bell, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
	}
}

void view_make_dozers(void)
{
	for (uint32_t i = 0; i < extent_of(SECTION_MEMBERS)->count; i++) {
		struct shm_member *member = item(SECTION_MEMBERS, i);

		if (member->heartbeat)
			member->heartbeat |= HEARTBEAT_DOZING;
	}
}

uint32_t view_key_entries(void)
{
	return extent_of(SECTION_KEYS)->count;
}

uint32_t view_accounts(void)
{
	view_follow();
	return extent_of(SECTION_ACCOUNTS)->count;
}

uint32_t view_slots_taken(void)
{
	uint32_t taken = 0;

	for (uint32_t i = 0; i < extent_of(SECTION_MEMBERS)->count; i++) {
		const struct shm_member *member = item(SECTION_MEMBERS, i);

		taken += (member->state & BITS(MEMBER_PHASE_BITS)) != MEMBER_VACANT;
	}
	return taken;
}

static uint32_t records_taken(enum shm_section pool)
{
	uint32_t taken = 0;

	for (uint32_t i = 0; i < extent_of(pool)->count; i++) {
		const struct shm_record *record = item(pool, i);
		uint64_t phase =
			(record->state & BITS(RECORD_GENERATION_SHIFT)) >> RECORD_PHASE_SHIFT;

		taken += phase != RECORD_FREE;
	}
	return taken;
}

uint32_t view_cells_taken(void)
{
	return records_taken(SECTION_CELLS);
}

uint32_t view_leases_taken(void)
{
	return records_taken(SECTION_LEASES);
}

static bool has_entry(enum entry_state state)
{
	for (uint32_t i = 0; i < view_key_entries(); i++) {
		const struct shm_entry *entry = item(SECTION_KEYS, i);

		if ((entry->control & BITS(CONTROL_DETAIL_SHIFT)) == state)
			return true;
	}
	return false;
}

bool view_has_claimed_entry(void)
{
	return has_entry(ENTRY_CLAIMED);
}

bool view_has_candidate(void)
{
	return has_entry(ENTRY_CANDIDATE);
}
