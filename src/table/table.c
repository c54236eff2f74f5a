/* SPDX-License-Identifier: MIT */
#include "table/table.h"

#include "table/plan.h"

#include <string.h>
#include <sys/stat.h>

void shm_write(shm_word *to, const void *from, size_t size)
{
	const char *bytes = from;
	uint64_t word;

	for (; size >= sizeof(word); size -= sizeof(word), bytes += sizeof(word)) {
		memcpy(&word, bytes, sizeof(word));
		shm_put(to++, word);
	}
	if (size) {
		word = 0;
		memcpy(&word, bytes, size);
		shm_put(to, word);
	}
}

void shm_read(void *to, const shm_word *from, size_t size)
{
	char *bytes = to;
	uint64_t word;

	for (; size >= sizeof(word); size -= sizeof(word), bytes += sizeof(word)) {
		word = atomic_load(from++);
		memcpy(bytes, &word, sizeof(word));
	}
	if (size) {
		word = atomic_load(from);
		memcpy(bytes, &word, size);
	}
}

bool table_has_magic(const struct file *file)
{
	return memcmp(file->base, SHM_MAGIC, strlen(SHM_MAGIC)) == 0;
}

static int check_constants(const struct table *table)
{
	const struct shm_constants *constants = &table->constants;
	const char *path = table->file.path;

	if (!table_has_magic(&table->file))
		return error_set(-EPROTO, "%.300s is not a domlock table", path);
	if (constants->format < FORMAT_FIRST || constants->format > FORMAT_LATEST ||
	    constants->features & ~(uint32_t)FEATURES_KNOWN)
		return error_set(-EPROTO,
		                 "%.300s has format %u with features %#x, and this library knows "
		                 "formats up to %d; upgrade domlock",
		                 path, constants->format, constants->features, FORMAT_LATEST);
	if (constants->size != table->file.size || !plan_is_sound(constants))
		return error_set(-EUCLEAN,
		                 "%.300s is damaged (its header or its size); remove it and create "
		                 "it again",
		                 path);
	return 0;
}

static void attach_index(struct table *table, struct index *index, enum shm_section section)
{
	index->entries = table_item(table, section, 0);
	index->count = table->constants.sections[section].count;
}

static void attach_pool(struct table *table, struct pool *pool, enum shm_section section,
                        _Atomic uint32_t *mark)
{
	pool->records = table_item(table, section, 0);
	pool->count = table->constants.sections[section].count;
	pool->stride = table->constants.sections[section].stride;
	pool->mark = mark;
	pool->last_freed = pool->lowest_free = 0;
}

int table_attach(struct table *table)
{
	struct shm_header *header = table->file.base;
	const struct file *file = &table->file;
	struct stat status;

	table->constants = header->constants;

	int error = check_constants(table);

	if (error)
		return error;
	/* A copy may have holes where the original had none. */
	if (file->descriptor.fd >= 0 && fstat(file->descriptor.fd, &status) == 0 &&
	    status.st_blocks * 512 < status.st_size)
		return error_set(-EUCLEAN, "%.300s has holes; copy a table with cp --sparse=never",
		                 file->path);

	table->header = header;
	table->members = table_item(table, SECTION_MEMBERS, 0);
	table->member_count = table->constants.sections[SECTION_MEMBERS].count;
	table->self = MEMBERS_MAX;
	table->permit_mask = table->constants.checksum & BITS(TAG_SHIFT);
	attach_index(table, &table->keys, SECTION_KEYS);
	attach_index(table, &table->names, SECTION_NAMES);
	attach_pool(table, &table->leases, SECTION_LEASES, &header->leases_mark);
	attach_pool(table, &table->places, SECTION_PLACES, &header->places_mark);
	attach_pool(table, &table->cells, SECTION_CELLS, &header->cells_mark);
	table->ties = table_is_extended(table) ? table_item(table, SECTION_TIES, 0) : NULL;
	table->account = &table->unshared_account;
	return 0;
}

int table_set_clock(struct table *table, int64_t namespace_offset_ns)
{
	int64_t lead_ns = table->constants.clock_lead_ns, most = (int64_t)BITS(TIME_BITS);

	table->clock_offset = namespace_offset_ns;
	if (lead_ns < -table_now(table) || lead_ns > most - table_now(table))
		return table_damaged(table, "its clock");
	table->clock_offset -= lead_ns;
	return 0;
}

int format_refuse(const char *what)
{
	return error_set(-EINVAL,
	                 "a table of format 1 cannot hold %.200s; create it without --format 1 (to "
	                 "replace one: domlockctl save, then remove, then create --from)",
	                 what);
}

/* Programs and operators both create tables, so a cure names the option of each. */
#define LARGER(field, option) "create it with a larger " field " (domlockctl create " option ")"

static const struct {
	const char *item, *cure;
} rooms[] = {
	[ROOM_KEYS] = {"key", LARGER("max_keys", "--keys")},
	[ROOM_MEMBERS] = {"member", LARGER("max_members", "--members")},
	[ROOM_LEASES] = {"lease", LARGER("max_leases", "--leases")},
	[ROOM_RULES] = {"rule", LARGER("max_rules", "--max-rules")},
	[ROOM_VALUES] = {"value", LARGER("max_values", "--values")},
};

const char *room_item(enum room_kind room)
{
	return rooms[room].item;
}

const char *room_cure(enum room_kind room)
{
	return rooms[room].cure;
}
