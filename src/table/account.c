/* SPDX-License-Identifier: MIT */
#include "table/account.h"

#include "table/member.h"

#include <string.h>

bool account_read(const struct table *table, uint32_t index, struct account *out)
{
	const struct shm_account *shm = account_at(table, index);

	/* A new label is written while the account is blank, and then the generation rises. */
	out->generation = atomic_load(&shm->generation);
	if (atomic_load(&shm->owner) & ACCOUNT_IS_BLANK || !out->generation)
		return false;
	shm_read(out->label, shm->label, sizeof(out->label));
	out->label[DOMLOCK_LABEL_MAX] = '\0';
	out->grants = atomic_load(&shm->grants) + atomic_load(&shm->openers_grants);
	out->refusals = atomic_load(&shm->refusals);
	out->failures = atomic_load(&shm->failures);
	return !(atomic_load(&shm->owner) & ACCOUNT_IS_BLANK) &&
	       atomic_load(&shm->generation) == out->generation;
}

uint32_t account_of(const struct table *table, uint64_t id)
{
	uint32_t member = member_by_id(table, id), none = accounts_count(table);
	uint32_t index =
		member == MEMBERS_MAX ? none : atomic_load(&table->members[member].account);

	return index < none && atomic_load(&account_at(table, index)->owner) == id ? index : none;
}

/* Whether its owner can write to it no more. */
static bool is_free(const struct table *table, uint64_t owner)
{
	uint64_t id = owner & ~ACCOUNT_IS_BLANK;
	uint32_t member = id & BITS(ID_INDEX_BITS);

	return member >= table->member_count || member_id(table, member) != id ||
	       member_is_gone(table, member);
}

struct vacancy {
	uint32_t index;
	uint64_t owner;
	bool has_label; /* ours */
};

/* A free one with our label, or else the one that was taken longest ago. */
static bool find_vacancy(const struct table *table, const char *label, struct vacancy *out)
{
	uint64_t oldest = UINT64_MAX;

	for (uint32_t index = 0; index < accounts_count(table) && oldest; index++) {
		const struct shm_account *shm = account_at(table, index);
		uint64_t owner = atomic_load(&shm->owner), taken_at = atomic_load(&shm->taken_at);
		struct account account;

		if (owner && !is_free(table, owner))
			continue;
		if (account_read(table, index, &account) && strcmp(account.label, label) == 0) {
			*out = (struct vacancy){index, owner, true};
			return true;
		}
		/* They are first used in order, so the scan ends at one that never was. */
		if (!owner || taken_at < oldest - 1) {
			*out = (struct vacancy){index, owner, false};
			oldest = owner ? taken_at + 1 : 0;
		}
	}
	return oldest != UINT64_MAX;
}

/* Dying in here leaves an account that is free once we are gone, and at worst blank. */
void account_take(struct table *table)
{
	struct domlock_member_info me;
	struct shm_account *shm;
	struct vacancy vacancy;

	table->opener = thread_identity();
	member_read(table, table->self, &me);
	do {
		/* There are more accounts than members, unless the table has none or is damaged. */
		if (!find_vacancy(table, me.label, &vacancy))
			return;
		shm = account_at(table, vacancy.index);
	} while (!shm_swap(&shm->owner, vacancy.owner,
	                   me.id | (vacancy.has_label ? 0 : ACCOUNT_IS_BLANK)));

	if (!vacancy.has_label) {
		shm_write(shm->label, me.label, sizeof(me.label));
		shm_put(&shm->grants, 0);
		shm_put(&shm->openers_grants, 0);
		shm_put(&shm->refusals, 0);
		shm_put(&shm->failures, 0);
		shm_put(&shm->generation, atomic_load(&shm->generation) + 1);
		shm_put(&shm->owner, me.id);
	}
	shm_put(&shm->taken_at, (uint64_t)table_now(table));
	shm_put(&table->me->account, vacancy.index);
	table->account = shm;
}
