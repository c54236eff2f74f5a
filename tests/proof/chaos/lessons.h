/* SPDX-License-Identifier: MIT */
/*
 * Teaching the table, in an extended run. Whatever it learns, the witness holds each
 * grant to the rules (G13).
 */
#ifndef CHAOS_LESSONS_H
#define CHAOS_LESSONS_H

#include "proof/chaos/hand.h"

/* Reports some answer on the permit, and tells the witness of any wait that it states. */
void report_an_answer(struct hand *hand, const struct held *held);

void learn_a_hosts_delay(struct hand *hand);
int forget_key(domlock *dl, int key);

#endif
