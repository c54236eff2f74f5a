/* SPDX-License-Identifier: MIT */
/* The signals that end a wait and are passed on to a command, and what they mean for it. */
#ifndef TOOLS_ENDING_H
#define TOOLS_ENDING_H

#include <signal.h>
#include <stdbool.h>

/* Adds those that are not ignored. */
void ending_add_signals(sigset_t *set);

/* Whether one of them ended a command, given its status from waitpid() and those passed on. */
bool ending_was_by_signal(int wait_status, const sigset_t *passed_on);

#endif
