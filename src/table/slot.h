/* SPDX-License-Identifier: MIT */
/* Getting a member slot, which may mean waiting for one. */
#ifndef DOMLOCK_SLOT_H
#define DOMLOCK_SLOT_H

#include "table/table.h"

/*
 * Locks a slot, as member_reserve() does. Blocks for up to timeout_ns while all are
 * taken. -EAGAIN: the table went before any wait began, so open it again.
 */
int slot_take(struct table *table, bool is_operator, int64_t timeout_ns);

#endif
