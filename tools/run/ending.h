/* SPDX-License-Identifier: MIT */
/* The signals that end a wait and are passed on to a command, and what they mean for it. */
#ifndef TOOLS_ENDING_H
#define TOOLS_ENDING_H

#include <signal.h>
#include <stdbool.h>

/* Adds those that are not ignored. */
void ending_add_signals(sigset_t *set);

/* Whether a signal with this si_code came from the terminal's keys, and so to the whole job. */
bool ending_is_typed(int number, int code);

/*
 * For after Ctrl-C: a shell abandons a script only if its child died of that.
 * SIGINT must have its default action. Safe in a signal handler.
 */
void ending_die_of_interrupt(void);

/* Whether one of them ended a command, given its status from waitpid() and those passed on. */
bool ending_was_by_signal(int wait_status, const sigset_t *passed_on);

#endif
