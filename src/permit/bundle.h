/* SPDX-License-Identifier: MIT */
/*
 * A bundle: all the keys that one grant needs. They are those that the caller
 * named, and for each site those that the rules' scopes add, and its host if that has
 * learnt a delay. Each is a part.
 */
#ifndef DOMLOCK_BUNDLE_H
#define DOMLOCK_BUNDLE_H

#include "permit/admission.h"
#include "permit/entry.h"

#include <alloca.h>

struct part {
	const struct key *key;
	const struct policy *policy;
	struct line_id id;
	struct opening opening; /* once it has been admitted */
};

/* The name of its entry. */
static inline const struct name *part_name(const struct part *part)
{
	return policy_name(part->policy, part->key);
}

/* What the rules can make a target need: its own key, its host, its address and the total. */
enum { NEEDS_PER_TARGET = 4 };

/* Whether it is there only for its host's delay. It has the host's own entry, and takes no word. */
static inline bool part_is_delay(const struct part *part)
{
	return part->id.is_own;
}

/* What a part may point to. */
struct part_room {
	struct key key;
	struct policy policy;
	struct quota quota;
};

struct bundle {
	struct part *parts; /* the named keys in the caller's order, and then the scopes' */
	struct part_room *rooms;
	size_t count;
	const struct key *hearer; /* the one that a report is about: see TIE_HEARS */
	struct spared spared;     /* the entries of those admitted */
};

/* Each target has its own key, host, delay and address, and they share the total. */
#define PARTS_MOST(targets) (NEEDS_PER_TARGET * (targets) + 1)
static_assert(PARTS_MOST(DOMLOCK_ALL_MAX) == PARTS_MAX && PARTS_MAX - DOMLOCK_ALL_MAX == TIED_MAX,
              "each part but a delay can have a lease");

/*
 * Declares a bundle for up to DOMLOCK_ALL_MAX targets, with no more room than they can need:
 * a scope in the rules must not overflow the stack of a program that knows nothing of it.
 */
#define BUNDLE(name, targets) \
	struct bundle name; \
	(name).parts = alloca(PARTS_MOST(targets) * sizeof(struct part)); \
	(name).rooms = alloca(PARTS_MOST(targets) * sizeof(struct part_room))

/* The parts that have an entry each, in the order in which every member takes them. */
struct lineup {
	const struct part *const *parts;
	size_t count;
	size_t without_words; /* the first so many have no limit, and so take no permit word */
	const struct shm_entry *first_key; /* the first target's entry */
	const struct key *hearer;
};

/*
 * Finds the parts under one generation of the rules: 0, RETRY or an error. `known`
 * is NULL, or the first key's policy. Both it and the keys must outlast the bundle.
 */
int bundle_make(struct limiter *limiter, const struct key *keys, size_t count,
                const struct policy *known, struct bundle *out);

/* The same with no delays, under one copy of the rules, from which `known` must have come. */
void bundle_make_in(const struct table *table, const struct rules_copy *rules,
                    const struct key *keys, size_t count, const struct policy *known,
                    struct bundle *out);

/*
 * 0 if every part allows a grant, -EAGAIN with *refusal set, RETRY or an error. A
 * waiter stays refused by its own line for as long as that refuses it, unless
 * for a quota. Otherwise the refusal is the one that ends last.
 */
int bundle_admit(struct limiter *limiter, struct bundle *bundle, const struct caller *caller,
                 struct refusal *refusal);

/* After bundle_admit(): 0, RETRY or an error. The lineup points into `order`. */
int bundle_line_up(struct limiter *limiter, struct bundle *bundle,
                   const struct part *order[static PARTS_MAX], struct lineup *out,
                   struct refusal *refusal);

/* Would a try succeed? 0, -EAGAIN or an error. It makes no entry. */
int bundle_peek(struct limiter *limiter, const struct key *keys, size_t count,
                const struct caller *caller, struct refusal *refusal);

/* The entry that one of a request's lines has under the rules in force. */
int bundle_line_name(struct limiter *limiter, const struct key *keys, struct line_id line,
                     struct name *out);

struct lines {
	struct name names[PARTS_MAX];
	size_t count;
};

/* The entries of all the parts. One may come twice. */
int bundle_lines(struct limiter *limiter, const struct key *keys, size_t count, struct lines *out);

#endif
