/* SPDX-License-Identifier: MIT */
/* How `run` becomes a member, which it may have to wait for. */
#ifndef TOOLS_JOIN_H
#define TOOLS_JOIN_H

#include <domlock.h>
#include <signal.h>

/*
 * table_try_open(), during which any of `endings` ends the process as it would end
 * a wait for a permit. Returns with them blocked, and with their default actions.
 */
int join_unless_signalled(struct domlock_options options, const sigset_t *endings, domlock **out);

#endif
