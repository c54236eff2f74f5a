/* SPDX-License-Identifier: MIT */
/* What parties report of KEY's site. */
#ifndef STEP_ANSWERS_H
#define STEP_ANSWERS_H

#include "proof/step/party.h"

/* What a first refusal teaches, to within 1%. */
#define FIRST_INTERVAL (15 * MS)
#define STATED_WAIT (30 * SECOND)
#define RESET (600 * SECOND) /* of an allowance */

/* Each is on the party's latest permit or, if it has none, on KEY by name. */
verb report_success, report_refusal, report_failure;
verb report_wait;                                        /* a refusal that states STATED_WAIT */
verb report_outage;                                      /* three failures */
verb report_none_left, report_one_left, report_two_left; /* successes that announce a quota */

verb forget_key;

#endif
