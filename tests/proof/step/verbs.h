/* SPDX-License-Identifier: MIT */
/* What parties do, to one key and one value. */
#ifndef STEP_VERBS_H
#define STEP_VERBS_H

#include "proof/step/party.h"

#define KEY "example.org"
#define VALUE "leader"
#define MANY "many" /* a raw key */

#define TTL (60 * SECOND)
#define PATIENCE (600 * SECOND) /* of a waiter */
#define LONG_TIME (3600 * SECOND)
#define DELAY (10 * MS)

extern const struct domlock_target key;

/* None of these blocks. */
verb take, take_with_token, take_with_ttl, give_back, give_up_all;
verb stand_in_line, wait_for_room, cancel;
verb take_every_lease; /* of MANY, which the rules must allow that often */
verb pause_key, resume_key, learn_delay, revoke_key, sweep, watch;

/* Collects the party's grant, if it has come. Returns how many of its permits still stand. */
verb count_held;

/* A writer fills the value with a byte of its own. */
int write_value_as(struct party *self, uint64_t flags, domlock_permit fence);
verb write_value, write_ephemeral, delete_value;

/* Notes the version, which is 0 if there is no value. -EBADMSG: the value is torn. */
verb read_value;

#endif
