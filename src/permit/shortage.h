/* SPDX-License-Identifier: MIT */
/*
 * Telling members when a shortage of leases may be over. Whoever finds no lease
 * makes the header's lease_shortage odd. Whoever then frees one makes it even
 * again, and rings a member that wants one. With no shortage that is one load.
 */
#ifndef DOMLOCK_SHORTAGE_H
#define DOMLOCK_SHORTAGE_H

#include "table/table.h"

static inline uint64_t shortage_read(const struct table *table)
{
	return atomic_load(&table->header->lease_shortage);
}

/* Returns the word. It keeps that value until shortage_relieve(). */
static inline uint64_t shortage_declare(const struct table *table)
{
	return atomic_fetch_or(&table->header->lease_shortage, 1) | 1;
}

void shortage_end(const struct table *table, uint64_t word);

/*
 * Follows whatever frees a lease, or lets a sweep free it sooner. Dying before it
 * shows in the census, which waiters take at their next heartbeat.
 */
static inline void shortage_relieve(const struct table *table)
{
	uint64_t word = shortage_read(table);

	if (word & 1)
		shortage_end(table, word);
}

/* Whether this member waits for a lease. Say so before declaring the shortage, and each time. */
void shortage_listen(const struct table *table, bool is_wanted);

static inline bool shortage_may_have_waiters(const struct table *table)
{
	return atomic_load(&table->header->is_lease_wanted);
}

/* Whether a running member waits for a lease. Like a line, this is only advice. */
bool shortage_has_waiters(const struct table *table);

#endif
