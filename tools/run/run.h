/* SPDX-License-Identifier: MIT */
#ifndef TOOLS_RUN_H
#define TOOLS_RUN_H

#include "run/permit.h"

struct run_settings {
	const char *label; /* NULL: the command's name */
	struct demand *demand;
	uint64_t cost; /* 0: the default */
	int64_t timeout_ns;
	int64_t ttl_ns;
	int64_t grace_ns;
	enum domlock_priority priority;
	int refused_status;
	bool waits_for_room;
	bool is_quiet;
};

/* Takes a permit, runs the command while it lasts, gives it back, and returns the exit status. */
int run_with_permit(const struct permit_source *source, const struct run_settings *settings,
                    const char *target, char **command);

#endif
