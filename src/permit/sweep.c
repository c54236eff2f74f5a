/* SPDX-License-Identifier: MIT */
/* Every step is a swap on what was just read, so sweeps may overlap, stop or die anywhere. */
#include "permit/sweep.h"

#include "permit/lease.h"
#include "permit/ring.h"
#include "permit/shortage.h"
#include "table/cell.h"
#include "table/membership.h"

#include <stdlib.h>

static bool owner_is_gone(const struct table *table, const struct record_ref *record)
{
	uint32_t owner = record_owner(record->state);

	return owner >= table->member_count || member_is_gone(table, owner);
}

int sweep_leases(struct table *table, struct domlock_swept *swept)
{
	for (uint32_t index = 0, end = pool_end(&table->leases); index < end; index++) {
		struct record_ref record = pool_read(&table->leases, index);

		if (record_phase(record.state) == RECORD_FREE)
			continue;

		/* First, because a busy record's owner may yet put it in a word. */
		bool is_at_rest =
			record_phase(record.state) == RECORD_SET || owner_is_gone(table, &record);
		int ended = lease_end_if_lost(table, &record, DOMLOCK_RELEASED);

		if (ended < 0)
			return ended;
		swept->permits += ended;
		if (is_at_rest && !lease_is_named(table, &record) &&
		    pool_free(&table->leases, &record))
			shortage_relieve(table);
	}
	return 0;
}

static void sweep_places(struct table *table, struct domlock_swept *swept)
{
	for (uint32_t index = 0, end = pool_end(&table->places); index < end; index++) {
		struct record_ref record = pool_read(&table->places, index);

		if (record_phase(record.state) == RECORD_FREE || !owner_is_gone(table, &record))
			continue;
		if (word_clear(table, record_word(table, &record),
		               word_of_record(TAG_PLACE, &record)))
			line_ring(table, record_entry(table, &record));
		swept->places += pool_free(&table->places, &record);
	}
}

int sweep(struct table *table, struct domlock_swept *swept)
{
	struct domlock_swept ignored = {0};
	uint32_t end = members_end(table);
	uint64_t *states = calloc(end + 1, sizeof(*states));

	if (!states)
		return error_plain(-ENOMEM);
	if (!swept)
		swept = &ignored;
	for (uint32_t member = 0; member < end; member++)
		states[member] = member_mark_if_gone(table, member);

	int error = sweep_leases(table, swept);

	sweep_places(table, swept);
	swept->values += cells_sweep(table);
	for (uint32_t member = 0; !error && member < end; member++)
		swept->members += member_vacate(table, member, states[member]);
	free(states);
	return error;
}
