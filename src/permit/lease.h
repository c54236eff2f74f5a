/* SPDX-License-Identifier: MIT */
/* Leases as others see them: whether one still stands, and ending one that does not. */
#ifndef DOMLOCK_LEASE_H
#define DOMLOCK_LEASE_H

#include "permit/shortage.h"
#include "permit/word.h"

/* A lease that a permit word names, as lease_judge() found it. */
struct holder {
	struct record_ref lease;
	int64_t since;     /* see lease_since() */
	uint64_t deadline; /* as read; of a tied lease, its lead's */
	bool is_tied;
	enum domlock_ending ending; /* DOMLOCK_RELEASED while the lease stands */
};

static inline struct shm_lease *lease_of(const struct record_ref *lease)
{
	return (struct shm_lease *)(void *)lease->shm;
}

/* For the thread that has the lease busy. */
static inline void lease_give_back(struct table *table, const struct record_ref *lease)
{
	pool_give_back(&table->leases, lease);
	shortage_relieve(table);
}

/* When it was granted. That may be by the coarse clock, and is no later than it really was. */
static inline int64_t lease_since(const struct record_ref *lease)
{
	return (int64_t)(atomic_load(&lease_of(lease)->since) & BITS(SINCE_BITS));
}

/* LEASE_IS_TIED, or one of the flags beside it. */
static inline bool lease_has_flag(const struct record_ref *lease, uint64_t flag)
{
	return atomic_load(&lease_of(lease)->since) & flag;
}

static inline uint32_t terms_make(uint64_t rules_generation, bool times_return)
{
	return (uint32_t)(rules_generation << TERMS_GENERATION_SHIFT) | times_return;
}

/* Whether it was granted under other rules than these. */
static inline bool lease_predates(const struct record_ref *lease, uint64_t rules_generation)
{
	return (atomic_load(&lease_of(lease)->terms) & ~(uint32_t)TERMS_TIMES_RETURN) !=
	       terms_make(rules_generation, false);
}

/* The tag keeps a swap that was prepared for one lease from succeeding on the record's next. */
uint64_t deadline_make(uint64_t lease_state, int64_t now, int64_t ttl_ns);

static inline int64_t deadline_time(uint64_t deadline)
{
	return deadline ? (int64_t)(deadline >> DEADLINE_TAG_BITS << DEADLINE_UNIT_SHIFT) : NEVER;
}

/* Looks at the lease that `value`, just read from `word`, names: 0, RETRY or -EUCLEAN. */
int lease_judge(const struct table *table, const shm_word *word, uint64_t value, int64_t *now,
                struct holder *out);

/*
 * Takes the permit from its holder for holder->ending, and starts the gap of each of
 * its keys. The records stay their owner's. False if the holder released or renewed it first.
 */
bool lease_end(struct table *table, const struct holder *holder);

static inline bool lease_is_named(const struct table *table, const struct record_ref *lease)
{
	return record_is_named(table, TAG_LEASE, lease);
}

/*
 * Ends a lease whose holder is dead or late; with DOMLOCK_REVOKED as `otherwise`, any
 * other too. Returns whether this call ended it, or -EUCLEAN.
 */
int lease_end_if_lost(struct table *table, const struct record_ref *lease,
                      enum domlock_ending otherwise);

/* Tells the watchers that something happened to a key. */
void announce(struct table *table, enum domlock_event_type type, const struct name *name,
              const struct domlock_member_info *who, uint64_t number);

#endif
