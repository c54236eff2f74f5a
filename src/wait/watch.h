/* SPDX-License-Identifier: MIT */
/* Delivering events, and waiting for a label. */
#ifndef DOMLOCK_WATCH_H
#define DOMLOCK_WATCH_H

#include "wait/state.h"

void watch_set(struct wait_state *waits, uint32_t types);
int watch_next(struct wait_state *waits, struct domlock_event *out);
int watch_label(struct wait_state *waits, const char *label, bool present, int64_t timeout_ns);

/* The rest need the lock. */

/* The keeper's part. Deaths and expiries become events only when someone looks, so it does. */
void watch_round(struct wait_state *waits, bool looks_for_expiry);

void watch_wake_label_waiters(struct wait_state *waits);

#endif
