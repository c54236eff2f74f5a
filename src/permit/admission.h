/* SPDX-License-Identifier: MIT */
/* Deciding whether a caller may have a permit now, and if not, why and until when. */
#ifndef DOMLOCK_ADMISSION_H
#define DOMLOCK_ADMISSION_H

#include "permit/policy.h"
#include "table/index.h"
#include "table/member.h"

/* Who asks. For a member's call that has not waited, all but the priority is zero. */
struct caller {
	enum domlock_priority priority;
	bool is_read_only;          /* it ends no lost lease and rings nobody */
	int64_t since;              /* when it began to wait */
	int64_t rank;               /* its member's, in the line where it stands */
	int64_t own_line_rank;      /* the same in its key's own line, if the key is in a group */
	struct member_set *awaited; /* if not NULL, gains the members whose death would help it */
};

struct refusal {
	enum domlock_reason reason;
	int64_t retry_at;     /* no grant is possible before this time; 0 if that is unknown */
	int64_t look_at;      /* when the refusal may lapse with nobody ringing, or NEVER */
	bool binds_key_alone; /* the other keys of its group may still go */
	bool lacks_lease;     /* all else allows the grant; it is also set after -ENOSPC */
};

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
	uint32_t surplus_blocks; /* see key_state.h */
};

/*
 * The two halves of the decision: what holds before the entry is looked at, and
 * then what the entry says. Each gives 0 if the caller may go
 * on, -EAGAIN with *refusal set, RETRY or an error.
 */
int admission_check_key(struct limiter *limiter, const struct key *key, const struct policy *policy,
                        const struct caller *caller, struct held_elsewhere *out,
                        struct refusal *refusal);
int admission_check_entry(struct table *table, const struct entry_ref *ref,
                          const struct policy *policy, const struct caller *caller,
                          const struct held_elsewhere *elsewhere, struct opening *opening,
                          struct refusal *refusal);

/* Both halves: 0, -EAGAIN or an error. It makes no entry. */
int admission_peek(struct limiter *limiter, const struct key *key, const struct caller *caller,
                   struct refusal *refusal);

#endif
