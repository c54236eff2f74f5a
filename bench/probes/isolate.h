/* SPDX-License-Identifier: MIT */
/* Rounds that can be given up, even while a call into the library does not return. */
#ifndef BENCH_ISOLATE_H
#define BENCH_ISOLATE_H

/*
 * Runs a round in a process of its own, and then kills that process and all that it started, and
 * removes the table. So the round sets up afresh, and need not clean up. If it overruns its length
 * by more than settings.patience_ns it is "cut", and what it has reported so far stands.
 */
void isolate(void (*round)(void));

#endif
