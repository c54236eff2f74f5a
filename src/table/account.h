/* SPDX-License-Identifier: MIT */
/*
 * Accounts: counts by label, which outlast the members. Each member has one to itself, so
 * counting contends with nobody, and a reader adds up those of a label. In a table of
 * format 1 a member counts in private, for nobody.
 */
#ifndef DOMLOCK_ACCOUNT_H
#define DOMLOCK_ACCOUNT_H

#include "table/table.h"

static inline uint32_t accounts_count(const struct table *table)
{
	return table_is_extended(table) ? table->constants.sections[SECTION_ACCOUNTS].count : 0;
}

static inline struct shm_account *account_at(const struct table *table, uint32_t index)
{
	return table_item(table, SECTION_ACCOUNTS, index);
}

/* For a member that has just joined: sets table->account. */
void account_take(struct table *table);

/* The index of a member's, or accounts_count() if it has none. */
uint32_t account_of(const struct table *table, uint64_t member_id);

struct account {
	uint64_t generation;
	uint64_t grants, refusals, failures;
	char label[DOMLOCK_LABEL_MAX + 1];
};

/* False if it has no label just now. */
bool account_read(const struct table *table, uint32_t index, struct account *out);

#endif
