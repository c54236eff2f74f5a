/* SPDX-License-Identifier: MIT */
/* Signals as something to poll for, beside the table's descriptor. */
#ifndef TOOLS_SIGNALS_H
#define TOOLS_SIGNALS_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/signalfd.h>

/* Adds those of these signals that are not ignored, as nohup(1) has SIGHUP be. */
void signals_add(sigset_t *set, const int *numbers, size_t count);

/* Blocks the signals, and returns a descriptor that delivers them. */
int signals_open(const sigset_t *set);

/* Takes a signal from that descriptor, if one is waiting. */
bool signals_next(int fd, struct signalfd_siginfo *out);

/* Sleeps until either descriptor is readable, or for about timeout_ns if that is not negative. */
void await_either(int first, int second, int64_t timeout_ns);

int64_t monotonic_ns(void);

/* What is left of a timeout that began at since_ns. A wait never becomes a try, nor endless. */
int64_t timeout_left(int64_t timeout_ns, int64_t since_ns);

#endif
