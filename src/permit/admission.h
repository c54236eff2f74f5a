/* SPDX-License-Identifier: MIT */
/* Deciding whether a caller may have a permit now, and if not, why and until when. */
#ifndef DOMLOCK_ADMISSION_H
#define DOMLOCK_ADMISSION_H

#include "permit/key_state.h"
#include "permit/policy.h"
#include "permit/quota.h"
#include "table/member.h"

/* One of the lines that a request can wait in, named so that a change of rules leaves it good. */
struct line_id {
	uint8_t target; /* among the request's */
	uint8_t scope;  /* of that target: enum domlock_kind, or 0 for its own key */
	bool is_own;    /* the key's own line, although the key is in a group */
};

/* A caller that waits, as its member's queues know it. */
struct waiting {
	struct line_id line; /* where it stands */
	/* Its member's rank in a line, as it is or would be with this caller there. */
	int64_t (*rank_in)(const struct waiting *waiting, const struct name *line);
};

/* Who asks. For a member's plain call that has not waited, all but the priority is zero. */
struct caller {
	enum domlock_priority priority;
	bool is_read_only; /* it ends no lost lease and rings nobody */
	uint32_t cost;     /* see caller_cost() */
	int64_t since;     /* when it began to wait */
	const struct waiting *waiting;
	struct member_set *awaited; /* if not NULL, gains the members whose death would help it */
};

static inline uint32_t caller_cost(const struct caller *caller)
{
	return caller->cost ? caller->cost : 1;
}

struct refusal {
	enum domlock_reason reason;
	struct line_id line;   /* where to wait; also after -ENOSPC, for a grant of several keys */
	uint8_t leases_wanted; /* if all else allows the grant; it is also set after -ENOSPC */
	int64_t retry_at;      /* no grant is possible before this time; 0 if that is unknown */
	int64_t look_at;       /* when the refusal may lapse with nobody ringing, or NEVER */
	int64_t window_ns;     /* if it is a quota's */
	int64_t interval_ns;   /* of the key that refused, if its entry did */
};

/* How soon it might lapse: for a busy key at any moment, for a blocked one not by itself. */
static inline int64_t refusal_earliest_end(const struct refusal *refusal)
{
	return refusal->reason == DOMLOCK_BLOCKED ? NEVER : refusal->retry_at;
}

/* The stragglers that count against a key. */
struct held_elsewhere {
	uint32_t count;
	int64_t first_expiry; /* or NEVER */
};

/* A free permit, and the rest of what a grant must find unchanged in the key's entry. */
struct opening {
	struct entry_ref ref;
	shm_word *word; /* NULL if the limit has room but the entry has no free word */
	uint64_t value;
	uint64_t granted_value;  /* of WORD_GRANTED */
	bool is_timed;           /* a grant must write its time there */
	bool is_dated;           /* its lease needs the precise time */
	uint32_t surplus_blocks; /* see key_state.h */
	struct quota *quota;     /* the caller's room for it; NULL if the key has no rate */
	shm_word *allowance;     /* NULL if the key has no lessons */
	uint64_t allowance_value;
};

/*
 * With nothing but a limit in force, a blank entry has nothing to check. Field by field,
 * because a literal is built on the stack and copied in wider loads, which stall.
 */
static inline void opening_of_blank(const struct entry_ref *ref, struct opening *out)
{
	out->ref.entry = ref->entry;
	out->ref.control = ref->control;
	out->ref.identity = ref->identity;
	out->word = &ref->entry->words[WORD_PERMITS];
	out->value = word_vacant(ref->identity);
	out->granted_value = out->surplus_blocks = 0;
	out->is_timed = out->is_dated = false;
	out->quota = NULL;
	out->allowance = NULL;
}

int admission_check_terms_in_full(const struct key *key, const struct policy *policy,
                                  const struct caller *caller);

/* -EINVAL if no wait would help: the key is uncovered, or the cost is above a window's count. */
static inline int admission_check_terms(const struct key *key, const struct policy *policy,
                                        const struct caller *caller)
{
	return caller->cost > 1 || policy->is_uncovered
	               ? admission_check_terms_in_full(key, policy, caller)
	               : 0;
}

/* -EAGAIN if the key is a site's or a scope's, and all sites are paused. */
int admission_check_sites(const struct table *table, const struct key *key,
                          const struct policy *policy, struct refusal *refusal);

/* A spent quota outranks a busy key, because it can say for how long. */
void admission_apply_quota(const struct quota *quota, struct key_state *state);

/*
 * The two halves of the decision: what holds before the entry is looked at, and
 * then what the entry says. Each gives 0 if the caller may go
 * on, -EAGAIN with *refusal set, RETRY or an error.
 */
int admission_check_key(struct limiter *limiter, const struct key *key, const struct policy *policy,
                        const struct caller *caller, struct held_elsewhere *out,
                        struct refusal *refusal);
int admission_check_entry(struct table *table, const struct entry_ref *ref, const struct key *key,
                          const struct policy *policy, const struct caller *caller,
                          const struct held_elsewhere *elsewhere, struct quota *room,
                          struct opening *opening, struct refusal *refusal);

#endif
