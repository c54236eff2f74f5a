/* SPDX-License-Identifier: MIT */
/* Scenarios: revoking the permits of a key, and of a member. */
#include "proof/step/audit.h"
#include "proof/step/meddlings.h"
#include "proof/step/outcomes.h"

#include <errno.h>

/* ---- Of a key ---- */

SCENARIO(revoke, .before = {{NEIGHBOUR, take}}, .operation = revoke_key, .revokes = true,
         .expect = neighbour_has_lost)

/* So that the successor's lease is one that a scan of the pool has yet to reach. */
static int use_the_next_lease(struct party *self)
{
	(void)self;
	hold_another_key();
	empty_table();
	return 0;
}

static void do_nothing(const struct trial *trial)
{
	(void)trial;
}

static const struct meddling let_keepers_run = {"let their keepers run", do_nothing};

static void successor_holds(const struct trial *trial)
{
	EXPECT(trial->is_killed || held_from(RIVAL) == 1, "the successor was revoked too");
}

SCENARIO(revoke_for_a_successor, .rules = "* limit=1",
         .before = {{NEIGHBOUR, take}, {RIVAL, use_the_next_lease}, {RIVAL, stand_in_line}},
         .operation = revoke_key, .revokes = true, .meddlings = {&let_keepers_run},
         .expect = successor_holds)

/* ---- Of a member: the neighbour ---- */

static int note_holder(const struct domlock_key_info *info, void *id)
{
	*(uint64_t *)id = info->holders[0]->member->id;
	return 0;
}

static int find_holder(struct party *self)
{
	return domlock_list_keys(self->dl, &key, 0, note_holder, &self->holder);
}

static int revoke_holder(struct party *self)
{
	return domlock_revoke_member(self->dl, self->holder, &self->revoked);
}

SCENARIO(revoke_a_member_that_waits_too, .rules = "* limit=1",
         .before = {{NEIGHBOUR, take},
                    {RIVAL, use_the_next_lease},
                    {NEIGHBOUR, stand_in_line},
                    {VICTIM, find_holder}},
         .operation = revoke_holder, .revokes = true, .meddlings = {&let_keepers_run},
         .expect = successor_holds)

static void come_back_as_another(const struct trial *trial)
{
	(void)trial;
	EXPECT_OK(act(NEIGHBOUR, leave));
	EXPECT_OK(act(NEIGHBOUR, join));
	EXPECT_OK(act(NEIGHBOUR, take));
	EXPECT_OK(act(NEIGHBOUR, take));
}

static const struct meddling reuse_the_slot = {"left, and took the key as a new member",
                                               come_back_as_another, NULL, -ESRCH};

static void only_that_member_has_lost(const struct trial *trial)
{
	EXPECT(count_held(rival()) == rival()->count, "a bystander's permit was revoked");
	if (trial->meddling == &reuse_the_slot) {
		EXPECT(act(NEIGHBOUR, count_held) == 2, "the slot's next member was revoked");
		return;
	}
	neighbour_has_lost(trial);
	EXPECT(trial->is_killed || parties[VICTIM].revoked == (size_t)parties[NEIGHBOUR].count,
	       "it counted %zu permits", parties[VICTIM].revoked);
}

SCENARIO(revoke_a_member_beside_another, .rules = "* limit=3",
         .before = {{NEIGHBOUR, take}, {VICTIM, find_holder}, {RIVAL, take}, {NEIGHBOUR, take}},
         .operation = revoke_holder, .meddlings = {&reuse_records, &reuse_the_slot},
         .expect = only_that_member_has_lost)

LONG_SCENARIO(revoke_a_member_with_two_keys, PAIR_WITH("limit=2"),
              .before = {{NEIGHBOUR, ask}, {VICTIM, find_holder}, {RIVAL, ask}},
              .operation = revoke_holder, .meddlings = {&reuse_records, &recycle_key},
              .expect = neighbour_has_lost)
