/* SPDX-License-Identifier: MIT */
/*
 * The ledger: each grant of the demand and each further charge, in memory that the
 * library does not know of. It knows their times only to within their calls, so it
 * gives bounds that hold wherever in those calls the times were.
 */
#ifndef STEP_LEDGER_H
#define STEP_LEDGER_H

#include <stdint.h>

/* Before any party's process starts. */
void ledger_reset(void);

/* For a call that began at `since` and has just succeeded. */
enum spending { BY_GRANT, BY_CHARGE };
void ledger_note(enum spending how, int64_t since);

/* How many of them there are sure to have been in the last span, and may have been. */
uint64_t ledger_least_in_last(int64_t span_ns);
uint64_t ledger_most_in_last(int64_t span_ns);

/* The most that any one span is sure to have held just after a grant, that grant included. */
uint64_t ledger_busiest(int64_t span_ns);

#endif
