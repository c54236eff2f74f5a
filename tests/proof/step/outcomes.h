/* SPDX-License-Identifier: MIT */
/* What several kinds of scenario expect alike. */
#ifndef STEP_OUTCOMES_H
#define STEP_OUTCOMES_H

#include "proof/step/scenario.h"

bool has_succeeded(const struct trial *trial);

void token_is_the_latest(const struct trial *trial);
void death_is_counted_once(const struct trial *trial);
void neighbour_has_lost(const struct trial *trial);
void renewal_is_honest(const struct trial *trial);

/* Between the victim's release and its pause. */
void no_grant_came_between(const struct trial *trial);

/* No time has passed, so only a wake can have served it. */
void neighbour_was_woken(const struct trial *trial);

#endif
