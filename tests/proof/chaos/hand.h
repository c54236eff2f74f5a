/* SPDX-License-Identifier: MIT */
/* A hand: one thread of a worker. */
#ifndef CHAOS_HAND_H
#define CHAOS_HAND_H

#include "proof/chaos/witness.h"
#include "support/runner.h"

#include <pthread.h>

struct hand {
	domlock *dl;
	struct post *post;
	int number;
	struct dice dice;
	pthread_t thread;
	_Atomic bool must_stop;
};

/* The targets of one request: any one of them, or all. */
struct order {
	struct wish wishes[DOMLOCK_ALL_MAX];
	size_t count;
	bool is_all;
};

struct held {
	domlock_permit permit;
	struct seat *seat;
	struct order order; /* just what was granted */
};

static inline bool one_in(struct hand *hand, uint32_t sides)
{
	return roll(&hand->dice, sides) == 0;
}

static inline struct stays *hand_stays(const struct hand *hand)
{
	return &hand->post->stays[hand->number];
}

/* Asks in any of the ways there are, and shows the witness what it gets. */
bool obtain(struct hand *hand, const struct order *order, int64_t timeout_ns, struct held *held);

/* G3: a call on a permit must give 0, or -ESTALE once the permit may have expired. */
void judge_loss(int status, int64_t sure_until);

/* Adds to the quotas that a granted order needed, and tells the witness. */
void charge(struct hand *hand, const struct order *order);

#endif
