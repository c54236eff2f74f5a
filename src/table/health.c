/* SPDX-License-Identifier: MIT */
#include "table/health.h"

#include "table/member.h"

#include <string.h>

static int find_fault(const struct table *table)
{
	if (file_verify(&table->file) != 0)
		return -EIDRM;
	if (memcmp(&table->constants, &table->header->constants, sizeof(table->constants)) != 0)
		return -EUCLEAN;
	/* Others would take our permits for a dead member's. */
	if (atomic_load(&table->has_joined) && !member_is_alive(table, table->self))
		return -EUCLEAN;
	return 0;
}

int health_verify(struct table *table)
{
	int64_t now = table_now(table);
	int fault = atomic_load(&table->fault);

	if (!fault)
		fault = find_fault(table);
	if (fault)
		atomic_store(&table->fault, fault);
	else
		atomic_store(&table->healthy_until, now + HEALTH_TERM);
	/* After the store, so that a slower thread's good news cannot hide a fault. */
	fault = atomic_load(&table->fault);
	if (!fault)
		return 0;

	atomic_store(&table->healthy_until, 0);
	if (fault == -EUCLEAN)
		return table_damaged(table, "its header, or this member's slot");
	return error_set(-EIDRM, "%.300s was removed or replaced; open it again", table->file.path);
}
