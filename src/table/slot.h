/* SPDX-License-Identifier: MIT */
/* Getting a member slot, which may mean waiting for one. */
#ifndef DOMLOCK_SLOT_H
#define DOMLOCK_SLOT_H

#include "table/table.h"

/* One open's search for a slot. It goes on if the table is replaced meanwhile. */
struct slot_search {
	int64_t since, timeout_ns;
	bool is_operator;
	bool is_counted; /* in the table's COUNT_FULL */
};

/*
 * Locks a slot, as member_reserve() does. Blocks for up to the search's timeout
 * while all are taken. -EAGAIN: the table has gone, so open it again.
 */
int slot_take(struct table *table, struct slot_search *search);

#endif
