/* SPDX-License-Identifier: MIT */
#include "wait/awaited.h"

#include "table/membership.h"

#define FOR_EACH_MEMBER(member, set) \
	for (uint32_t member = member_set_next(set, 0); (member) < MEMBERS_MAX; \
	     (member) = member_set_next(set, (member) + 1))

bool awaited_has_grown(const struct awaited *awaited)
{
	uint64_t unarmed = 0;

	for (size_t i = 0; i < awaited->named.words; i++)
		unarmed |= awaited->named.bits[i] & ~awaited->armed.bits[i];
	return unarmed;
}

void awaited_prune(struct awaited *awaited)
{
	awaited->armed = awaited->named;
	awaited->named = (struct member_set){0};
}

static void merge(struct awaited *awaited)
{
	for (size_t i = 0; i < awaited->named.words; i++)
		awaited->armed.bits[i] |= awaited->named.bits[i];
	if (awaited->armed.words < awaited->named.words)
		awaited->armed.words = awaited->named.words;
}

bool awaited_notice_deaths(struct awaited *awaited, struct table *table)
{
	bool has_noticed = false;

	merge(awaited);
	FOR_EACH_MEMBER (member, &awaited->armed) {
		if (member != table->self && !member_is_alive(table, member)) {
			member_mark_if_dead(table, member);
			member_set_remove(&awaited->named, member);
			member_set_remove(&awaited->armed, member);
			has_noticed = true;
		}
	}
	return has_noticed;
}

static bool listen_to(const struct table *table, uint32_t member, struct futex_watch *out)
{
	_Atomic uint32_t *word = &table->members[member].life;
	uint32_t life = atomic_load(word);

	while (life & ROBUST_TID && !(life & ROBUST_WAITERS) &&
	       !atomic_compare_exchange_weak(word, &life, life | ROBUST_WAITERS))
		;
	*out = futex_watch(word, life | ROBUST_WAITERS);
	return member_is_alive(table, member);
}

bool awaited_arm(struct awaited *awaited, const struct table *table, struct vigil *vigil)
{
	merge(awaited);
	vigil->count = 1;
	vigil->has_left_some_out = false;
	FOR_EACH_MEMBER (member, &awaited->armed) {
		if (member == table->self)
			continue;
		vigil->has_left_some_out = vigil->count == FUTEX_SET_MAX;
		if (vigil->has_left_some_out)
			break;
		if (!listen_to(table, member, &vigil->watches[vigil->count++]))
			return false;
	}
	return true;
}
