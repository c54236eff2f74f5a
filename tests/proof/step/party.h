/* SPDX-License-Identifier: MIT */
/* The members that take part in a trial. What each of them holds is in memory that all share. */
#ifndef STEP_PARTY_H
#define STEP_PARTY_H

#include "proof/step/demand.h"
#include "support/child.h"

#include <domlock.h>
#include <stdbool.h>

enum role {
	VICTIM,    /* the process that is stepped */
	DOOMED,    /* another process, for scenarios that need a death */
	RIVAL,     /* in the tracer: works while the victim is stopped, and audits */
	NEIGHBOUR, /* in the tracer: holds or waits */
	ROLES,
};

enum { LEASES = 16 };

struct party {
	domlock *dl; /* good in the party's own process */
	struct child child;
	domlock_permit permits[LEASES]; /* of KEY, and of the rest of the demand */
	int count;
	domlock_permit alone[DEMAND_KEYS_MAX]; /* of just KEY or SECOND_KEY, or 0 */
	int64_t asked_at;                      /* when its latest request began */
	domlock_ticket ticket;                 /* while it waits for KEY */
	domlock_ticket second_ticket;          /* of a further request, which it never collects */
	struct domlock_result result;          /* of its latest request */
	uint64_t token;                        /* of its latest grant */
	uint64_t version;                      /* of VALUE, as it last wrote or read it */
	uint64_t holder;                       /* of KEY, as it last looked */
	size_t revoked;                        /* permits, by its latest revocation of a member */
	struct domlock_target *prepared;
};

/* Something that a party does, in its own process. Returns the library's status. */
typedef int verb(struct party *self);

extern struct party *parties;

/* The rules that whoever creates the table gives it. */
void parties_init(const char *rules);

/* Has a party do something, and returns the status. All but join() need the table open. */
int act(enum role role, verb *what);

/* The two halves of act(), for a party with a process of its own. */
void party_order(enum role role, verb *what);
int party_answer(enum role role);

/* Starts the party's process, if it has one. */
void party_start(enum role role);

/* Kills its process, or closes its handle. */
void party_end(enum role role);

/* Waits until no thread of any party has anything left to do. */
void parties_settle(void);

void time_pass(int64_t span_ns);

verb join, leave;
int join_as(struct party *self, const char *label);
int join_with(struct party *self, uint64_t flags, const char *saved_state);

#endif
