/* SPDX-License-Identifier: MIT */
/*
 * The keeper: a member's one thread. Its death is the member's, as the kernel
 * reports it. It sleeps on the member's bell and on the life words of those
 * whom the member waits for, and then serves the member's queues.
 */
#ifndef DOMLOCK_KEEPER_H
#define DOMLOCK_KEEPER_H

#include "wait/state.h"

/* Returns once the life word of the reserved slot is armed. */
int keeper_start(struct wait_state *waits);

/* Returns once the kernel has no more to write in the slot. */
void keeper_stop(struct wait_state *waits);

#endif
