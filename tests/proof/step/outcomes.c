/* SPDX-License-Identifier: MIT */
#include "proof/step/outcomes.h"

#include "proof/step/audit.h"

#include <errno.h>

bool has_succeeded(const struct trial *trial)
{
	return !trial->is_killed && trial->status == 0;
}

void token_is_the_latest(const struct trial *trial)
{
	(void)trial;
	EXPECT(!parties[VICTIM].count || parties[VICTIM].token > rival()->token,
	       "a later holder has an earlier token");
}

void death_is_counted_once(const struct trial *trial)
{
	struct domlock_stats stats = {.size = sizeof(stats)};

	EXPECT_OK(domlock_get_stats(rival()->dl, &stats));
	EXPECT(trial->is_killed || stats.reclaimed == 1, "one permit was reclaimed %d times",
	       (int)stats.reclaimed);
}

void neighbour_has_lost(const struct trial *trial)
{
	EXPECT(trial->is_killed || act(NEIGHBOUR, count_held) == 0, "a revoked permit stands");
}

void renewal_is_honest(const struct trial *trial)
{
	EXPECT(trial->is_killed || act(VICTIM, count_held) == (trial->status == 0),
	       "the renewal gave %d, which is not so", trial->status);
}

void no_grant_came_between(const struct trial *trial)
{
	struct party *self = rival();

	EXPECT(!self->token, "the key was granted between the release and the pause");
	EXPECT(take_with_token(self) == -EAGAIN ||
	               (trial->is_killed && self->result.previous == DOMLOCK_DIED),
	       "the permit was released with no pause");
}

void neighbour_was_woken(const struct trial *trial)
{
	EXPECT(trial->is_killed || act(NEIGHBOUR, count_held) == 1, "the waiter was not woken");
}
