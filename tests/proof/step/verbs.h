/* SPDX-License-Identifier: MIT */
/* What parties do, to the demand and one value. */
#ifndef STEP_VERBS_H
#define STEP_VERBS_H

#include "proof/step/party.h"

#define VALUE "leader"
#define MANY "many" /* a raw key */

#define TTL (60 * SECOND)
#define PATIENCE (600 * SECOND) /* of a waiter */
#define LONG_TIME (3600 * SECOND)
#define DELAY (10 * MS)

/* None of these blocks. */
verb take; /* by the shortest call, so of KEY alone and not in the ledger */
int ask_on_terms(struct party *self, uint64_t flags, int64_t ttl_ns);
verb ask, take_with_token, take_with_ttl, use_once, charge;
verb renew, give_back, give_back_and_pause, give_up_all;
verb give_back_too_late; /* it must be told so */
verb stand_in_line, wait_for_room, cancel;
verb take_every_lease; /* of MANY, which the rules must allow that often */
verb pause_key, resume_key, resume_every_site, learn_delay, revoke_key, sweep, watch;
verb leave_group;       /* removes the rule for KEY */
verb pause_every_site;  /* for TTL */
verb pause_another_key; /* for a moment, which takes an entry */

/* KEY or SECOND_KEY alone, whatever the demand. To free one that is not held is fine. */
verb hold_key, hold_second_key, free_key, free_second_key, free_those_held_alone;

/* Collects the party's grant, if it has come. Returns how many of its permits still stand. */
verb count_held;

/* A writer fills the value with a byte of its own. */
int write_value_as(struct party *self, uint64_t flags, domlock_permit fence);
verb write_value, write_ephemeral, delete_value;

/* Notes the version, which is 0 if there is no value. -EBADMSG: the value is torn. */
verb read_value;

#endif
