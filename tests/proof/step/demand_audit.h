/* SPDX-License-Identifier: MIT */
/* The part of the audit that is about all keys of the demand. */
#ifndef STEP_DEMAND_AUDIT_H
#define STEP_DEMAND_AUDIT_H

#include "proof/step/scenario.h"

/* G11: each key is held by the permits that stand and by nothing else, and is within its limit. */
void audit_all_or_nothing(void);

/*
 * G11 and G12: the grants obey each key's interval and quota, also once the rival has
 * recycled what it can and taken what is left. Each quota counts all that was spent,
 * and no more besides than the victim's one cost. No time passes.
 */
void audit_spending(const struct trial *trial);

/* Whether some key of the demand has waiters; is at its limit; would refuse a try. */
bool demand_has_waiters(void);
bool demand_is_full(void);
bool demand_is_refused(void);

/* The rival takes a permit and gives it back, until it is refused. */
void spend_the_rest(void);

#endif
