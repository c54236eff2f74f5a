/* SPDX-License-Identifier: MIT */
#include "table/cell.h"

#include "table/events.h"
#include "table/member.h"

int cell_current(const struct table *table, const struct entry_ref *ref, struct record_ref *out)
{
	uint32_t number = control_detail(ref->control);
	bool is_sound = number <= table->cells.count;

	*out = (struct record_ref){0};
	if (number && is_sound) {
		*out = pool_read(&table->cells, number - 1);
		is_sound = record_phase(out->state) != RECORD_FREE;
	}
	if (!entry_is_current(ref))
		return RETRY;
	return is_sound ? 0 : table_damaged(table, "a value has lost its cell");
}

int cell_read(const struct table *table, const struct record_ref *record, struct value *out,
              void *data)
{
	const struct shm_cell *cell = cell_of(record);

	*out = (struct value){0};
	if (!cell)
		return 0;

	uint64_t length = atomic_load(&cell->length);

	out->version = atomic_load(&cell->version);
	out->owner = atomic_load(&cell->owner);
	shm_read(out->name, cell->name, DOMLOCK_NAME_MAX);
	if (data && length <= DOMLOCK_VALUE_MAX)
		shm_read(data, cell->data, length);

	if (record_generation(atomic_load(&cell->record.state)) != record_generation(record->state))
		return RETRY;
	if (length > DOMLOCK_VALUE_MAX)
		return table_damaged(table, "a value's length");
	out->length = length;
	if (out->owner && member_by_id(table, out->owner) == MEMBERS_MAX)
		out->version = 0;
	return 0;
}

/* Does nothing while its writer has yet to set it; a sweep then frees it. */
static void free_unnamed(struct table *table, const struct record_ref *record)
{
	struct record_ref set = *record;

	set.state = record_with_phase(record->state, RECORD_SET);
	pool_free(&table->cells, &set);
}

bool cell_replace(struct table *table, const struct entry_ref *ref, const struct record_ref *old,
                  const struct record_ref *fresh, const char *name)
{
	uint64_t version = fresh ? atomic_load(&cell_of(fresh)->version) : 0;

	if (!entry_commit_detail(ref, fresh ? fresh->index + 1 : 0))
		return false;
	/* Dying here leaves the old cell for a sweep. */
	if (old->shm)
		free_unnamed(table, old);
	events_emit(table, &(struct event){.type = DOMLOCK_EVENT_VALUE,
	                                   .number = version,
	                                   .name = name,
	                                   .name_length = strlen(name),
	                                   .full_length = strlen(name)});
	return true;
}

static bool names_a_cell(const struct entry_ref *ref)
{
	return control_state(ref->control) == ENTRY_LIVE && control_detail(ref->control);
}

uint32_t cells_named(const struct table *table)
{
	uint32_t count = 0;

	for (uint32_t index = 0; index < table->names.count; index++) {
		struct entry_ref ref = entry_read(&table->names.entries[index]);

		count += names_a_cell(&ref);
	}
	return count;
}

/* Whether it deleted the cell's value. */
static bool sweep_cell(struct table *table, uint32_t index)
{
	for (;;) {
		struct record_ref record = pool_read(&table->cells, index);
		uint32_t owner = record_owner(record.state);
		struct value value;

		if (record_phase(record.state) == RECORD_BUSY) {
			if (owner < table->member_count && !member_is_gone(table, owner))
				return false;
			shm_swap(&record.shm->state, record.state,
			         record_with_phase(record.state, RECORD_SET));
			continue;
		}
		if (record_phase(record.state) != RECORD_SET)
			return false;

		uint32_t entry = atomic_load(&record.shm->entry) % table->names.count;
		struct entry_ref ref = entry_read(&table->names.entries[entry]);

		if (!names_a_cell(&ref) || control_detail(ref.control) != index + 1) {
			free_unnamed(table, &record);
			return false;
		}
		if (cell_read(table, &record, &value, NULL) != 0 || value.version)
			return false;
		if (cell_replace(table, &ref, &record, NULL, value.name))
			return true;
	}
}

uint64_t cells_sweep(struct table *table)
{
	uint64_t deleted = 0;

	for (uint32_t index = 0, end = pool_end(&table->cells); index < end; index++)
		deleted += sweep_cell(table, index);
	return deleted;
}
