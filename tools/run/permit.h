/* SPDX-License-Identifier: MIT */
/*
 * Where `run` gets its permit. Running the command knows nothing else about it,
 * so another source can stand in for the table, or build on it.
 */
#ifndef TOOLS_PERMIT_H
#define TOOLS_PERMIT_H

#include "common/demand.h"

#include <domlock.h>
#include <stdbool.h>

struct permit_request {
	domlock *member;
	const struct demand *demand;
	uint64_t cost;
	int64_t since_ns;   /* when `run` began to wait, at first for a member slot */
	int64_t timeout_ns; /* counts from then */
	int64_t ttl_ns;
	int64_t grace_ns; /* what the command gets once the permit is lost */
	bool waits_for_room;
	int interrupt_fd; /* readable once the wait should end; poll it, do not read it */
};

struct permit {
	char subject[384];  /* for messages: the keys asked for, or the one that refused */
	uint64_t token;     /* 0 if it has none */
	int64_t kill_at_ns; /* if not 0, when the command must be dead unless holds() moves this */
	int fd;             /* readable when it is worth calling holds() early */
	char why[256];      /* it was refused or lost: words to follow the subject */
};

enum permit_outcome { PERMIT_GRANTED, PERMIT_REFUSED, PERMIT_INTERRUPTED };

/* A process takes one permit, so a source keeps its state to itself. */
struct permit_source {
	/* Blocks. Holds nothing unless it grants, and ends in fail() on any other trouble. */
	enum permit_outcome (*take)(const struct permit_request *request, struct permit *permit);

	/* Empties permit->fd. Lowers *look_again_ns if the permit may be lost sooner than that. */
	bool (*holds)(struct permit *permit, int64_t *look_again_ns);

	/* Called once after a grant, also if the permit was lost. */
	void (*give_back)(void);
};

extern const struct permit_source table_permits;

#endif
