/* SPDX-License-Identifier: MIT */
/* A policy: what one generation of the rules says about one key. */
#ifndef DOMLOCK_POLICY_H
#define DOMLOCK_POLICY_H

#include "permit/key.h"
#include "permit/limiter.h"
#include "permit/rules.h"
#include "table/pool.h"

struct policy {
	uint64_t generation;
	struct settings settings; /* `group` is NULL: it would not outlast the copy */
	const struct name *name;  /* of the key's entry: the key's own, or `group` */
	bool has_stragglers;      /* permits in other entries may count against the limit */
	struct name group;
};

/* A memo: generation << 12 | limit << 1 | 1. */
enum { MEMO_VALID = 1, MEMO_LIMIT_SHIFT = 1, MEMO_LIMIT_BITS = 11, MEMO_GENERATION_SHIFT = 12 };

int policy_match(struct limiter *limiter, const struct key *key, struct policy *out);

/* At least as new as the rules were when the call began. */
static inline int policy_get(struct limiter *limiter, const struct key *key, struct policy *out)
{
	uint64_t memo = key->memo ? atomic_load(key->memo) : 0;

	if (!(memo & MEMO_VALID) ||
	    memo >> MEMO_GENERATION_SHIFT != rules_generation(&limiter->table))
		return policy_match(limiter, key, out);
	out->generation = memo >> MEMO_GENERATION_SHIFT;
	out->settings =
		(struct settings){.limit = memo >> MEMO_LIMIT_SHIFT & BITS(MEMO_LIMIT_BITS)};
	out->name = &key->name;
	out->has_stragglers = false;
	return 0;
}

/* `is_shared`: it counts against all keys of the policy's entry, and not just this one. */
typedef int straggler_visitor(const struct record_ref *lease, bool is_shared, void *context);

/*
 * Visits the stragglers that count against the key and are still out, until the
 * visitor gives an error. It must not block. RETRY: the policy is out of date.
 */
int policy_visit_stragglers(struct limiter *limiter, const struct key *key,
                            const struct policy *policy, straggler_visitor *visit, void *context);

/* The settings for an entry's name. Where only its start is known, see ruleset_slowest(). */
int policy_settings(struct limiter *limiter, const struct name *name, struct settings *out);

#endif
