/* SPDX-License-Identifier: MIT */
/*
 * Accounts: counts by label, which outlast the members. Each member has one to itself, so
 * counting contends with nobody, and a reader adds up those of a label. In a table of
 * format 1 a member counts in private, for nobody.
 */
#ifndef DOMLOCK_ACCOUNT_H
#define DOMLOCK_ACCOUNT_H

#include "sys/thread.h"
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

/*
 * A locked add can be a tenth of a pair, so the thread that opened the handle has a count to
 * itself. If it ends, a later thread may get its identity, and is then the only one that has it.
 */
static inline void account_count_grant(const struct table *table)
{
	struct shm_account *account = table->account;

	if (thread_identity() == table->opener)
		shm_put(&account->openers_grants, atomic_load(&account->openers_grants) + 1);
	else
		atomic_fetch_add(&account->grants, 1);
}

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
