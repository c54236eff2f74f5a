/* SPDX-License-Identifier: MIT */
/*
 * The keeper: a member's one thread. Its death is the member's, as the kernel
 * reports it. It sleeps on the member's bell and on the life words of those
 * whom the member waits for, and then serves the member's queues.
 */
#ifndef DOMLOCK_KEEPER_H
#define DOMLOCK_KEEPER_H

#include "table/census.h"
#include "wait/state.h"

struct keeper {
	struct wait_state *waits;
	pthread_t thread;
	struct robust *robust;
	_Atomic bool is_closing;

	/* The rest is the thread's own. */
	int64_t verify_at;
	int64_t patrolled_at;
	uint64_t rules_generation; /* the one by which waiters were put in queues */
	uint64_t deaths;           /* at the latest census */
	struct silences silences;
	int64_t spun_at;
	bool has_queues, is_dozing;
	bool is_deaf; /* futex_waitv() is refused */
};

/* Returns once the life word of the reserved slot is armed. *keeper starts zeroed. */
int keeper_start(struct keeper *keeper, struct wait_state *waits);

/* Returns once the kernel has no more to write in the slot. */
void keeper_stop(struct keeper *keeper);

#endif
