/* SPDX-License-Identifier: MIT */
/*
 * Fencing. A writer that checks its permit and then commits can be stopped in
 * between and deposed, and would later overwrite what its successor has read.
 * So the writer reads the control word before it checks, and every read by a
 * member commits too. The late swap then fails, and the second check refuses.
 */
#include "value/value.h"

#include "permit/permit.h"
#include "permit/sweep.h"
#include "table/member.h"

static int judge(const struct entry_ref *ref, struct grounds *out, void *context)
{
	(void)out, (void)context;
	return control_detail(ref->control) ? VERDICT_IN_USE : VERDICT_IDLE;
}

/* A refusal tells of the value as a read does, so it commits too. */
static int refuse(const struct entry_ref *ref, int error)
{
	return !ref->entry || entry_commit(ref) ? error : RETRY;
}

/* 0 if the write may replace *old at this version; else RETRY or the refusal. */
static int check_write(struct table *table, const struct entry_ref *ref,
                       const struct domlock_write *how, struct record_ref *old, struct value *value)
{
	int result;

	*old = (struct record_ref){0};
	if ((ref->entry && (result = cell_current(table, ref, old))) ||
	    (result = cell_read(table, old, value, NULL)) ||
	    (how->fence && (result = permit_check(table, how->fence, NULL))))
		return result;
	if (how->flags & DOMLOCK_IF_VERSION && value->version != how->version)
		return refuse(ref, error_set(-EEXIST, "the value is at version %llu, not %llu",
		                             (unsigned long long)value->version,
		                             (unsigned long long)how->version));
	return 0;
}

/* Racing writers of new names may each pass this, and go a little over. */
static int check_room(struct table *table)
{
	uint32_t most = table->constants.max_values;

	if (pool_end(&table->cells) <= most || cells_named(table) < most)
		return 0;
	cells_sweep(table);
	return cells_named(table) < most ? 0 : table_lacks(table, ROOM_VALUES);
}

static int try_to_set(struct table *table, const char *text, const struct name *name,
                      const struct domlock_write *how, const struct record_ref *fresh,
                      bool *has_room)
{
	struct value value;
	struct entry_ref ref;
	struct record_ref old;
	int result =
		index_insert(table, &table->names, name, &(struct recycler){.judge = judge}, &ref);

	if (result)
		return result == -ENOSPC ? table_lacks(table, ROOM_VALUES) : result;
	if ((result = check_write(table, &ref, how, &old, &value)))
		return result;
	/* Once, because the count is long enough for a polling reader to come between each time. */
	if (!old.shm && !*has_room) {
		if ((result = check_room(table)))
			return control_detail(entry_read(ref.entry).control) ? RETRY : result;
		*has_room = true;
	}

	shm_put(&fresh->shm->entry, index_of(&table->names, ref.entry));
	shm_put(&cell_of(fresh)->version, atomic_fetch_add(&table->header->last_version, 1) + 1);
	return cell_replace(table, &ref, &old, fresh, text) ? 0 : RETRY;
}

static int take_cell(struct table *table, struct record_ref *out)
{
	struct pool *cells = &table->cells;

	if (pool_search(cells, table->self, out))
		return 0;

	int error = sweep(table, NULL);

	return error || pool_search(cells, table->self, out) ? error
	                                                     : table_lacks(table, ROOM_VALUES);
}

int value_set(struct table *table, const char *name, const void *data, size_t length,
              const struct domlock_write *how, uint64_t *out_version)
{
	struct name packed;
	struct record_ref fresh;
	bool has_room = false;
	int result = take_cell(table, &fresh);

	if (result)
		return result;

	struct shm_cell *cell = cell_of(&fresh);

	name_make(table, KIND_VALUE, name, strlen(name), &packed);
	shm_write(cell->name, name, strlen(name) + 1);
	shm_write(cell->data, data, length);
	shm_put(&cell->length, length);
	shm_put(&cell->owner, how->flags & DOMLOCK_EPHEMERAL ? member_id(table, table->self) : 0);
	do
		result = try_to_set(table, name, &packed, how, &fresh, &has_room);
	while (result == RETRY);

	if (result) {
		pool_give_back(&table->cells, &fresh);
		return result;
	}
	if (out_version)
		*out_version = atomic_load(&cell->version);
	pool_set(&fresh);
	return 0;
}

int value_delete(struct table *table, const char *name, const struct domlock_write *how)
{
	struct name packed;

	name_make(table, KIND_VALUE, name, strlen(name), &packed);
	for (;;) {
		struct value value;
		struct entry_ref ref;
		struct record_ref old;

		if (!index_find(&table->names, &packed, &ref))
			ref.entry = NULL;

		int result = check_write(table, &ref, how, &old, &value);

		if (result == 0 && !value.version)
			result = refuse(&ref, -ENOENT);
		if (result < 0)
			return result;
		if (result == 0 && cell_replace(table, &ref, &old, NULL, name))
			return 0;
	}
}

static int read_at(struct table *table, const struct entry_ref *ref, struct value *out, void *data)
{
	struct record_ref record;
	int result = cell_current(table, ref, &record);

	if (result)
		return result;
	if (table->me && !entry_commit(ref))
		return RETRY;
	return cell_read(table, &record, out, data);
}

int value_get(struct table *table, const char *name, struct value *out, void *data)
{
	struct name packed;
	struct entry_ref ref;
	int result = RETRY;

	name_make(table, KIND_VALUE, name, strlen(name), &packed);
	while (result == RETRY && index_find(&table->names, &packed, &ref))
		result = read_at(table, &ref, out, data);
	if (result != RETRY)
		return result;
	out->version = 0;
	return 0;
}

int value_get_at(struct table *table, struct shm_entry *entry, struct value *out, void *data)
{
	int result;

	do {
		struct entry_ref ref = entry_read(entry);

		out->version = 0;
		result = control_state(ref.control) == ENTRY_LIVE ? read_at(table, &ref, out, data)
		                                                  : 0;
	} while (result == RETRY);
	return result;
}
