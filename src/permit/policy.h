/* SPDX-License-Identifier: MIT */
/* A policy: what one generation of the rules says about one key. */
#ifndef DOMLOCK_POLICY_H
#define DOMLOCK_POLICY_H

#include "permit/key.h"
#include "permit/limiter.h"
#include "permit/rules.h"
#include "table/pool.h"

/* Only `is_known` need be set before policy_update(). */
struct policy {
	bool is_known;
	bool is_grouped;     /* the key is filed under `group` */
	bool has_stragglers; /* permits in other entries may count against the limit */
	bool has_scopes;     /* it is a site's, and a request for it may need further keys */
	bool is_uncovered;   /* it is a scope's that no rule covers, so no request needs it */
	bool is_plain; /* just a limit above 0 on the key's own entry, which allows shortcuts */
	uint64_t generation;
	struct settings settings; /* its `group` is NULL: that would not outlast the rules' copy */
	struct name group;
};

/* The name of the entry that holds the key's permits. */
static inline const struct name *policy_name(const struct policy *policy, const struct key *key)
{
	return policy->is_grouped ? &policy->group : &key->name;
}

/* A prepared key's memo is a plain policy in one word: generation << 11 | limit. 0 is none. */
enum { MEMO_LIMIT_BITS = 11 };
static_assert(LIMIT_NONE <= BITS(MEMO_LIMIT_BITS), "a memo has room for any limit");

/* Sets all but the settings, as for a plain policy. */
static inline void policy_begin(struct policy *policy, uint64_t generation)
{
	policy->is_known = policy->is_plain = true;
	policy->is_grouped = policy->has_stragglers = policy->has_scopes = policy->is_uncovered =
		false;
	policy->generation = generation;
}

/* Matches the key against the rules in force, or against one copy of them. */
int policy_match(struct limiter *limiter, const struct key *key, struct policy *out);
void policy_match_in(const struct table *table, const struct rules_copy *copy,
                     const struct key *key, struct policy *out);

/* The policy is at least as new as the rules were when the call began. */
static inline int policy_get(struct limiter *limiter, const struct key *key, struct policy *out)
{
	uint64_t memo = key->memo ? atomic_load(key->memo) : 0;

	if (!memo || memo >> MEMO_LIMIT_BITS != rules_generation(&limiter->table))
		return policy_match(limiter, key, out);
	policy_begin(out, memo >> MEMO_LIMIT_BITS);
	out->settings = settings_plain(memo & BITS(MEMO_LIMIT_BITS));
	return 0;
}

/* The same, but it keeps a policy that is still current. */
static inline int policy_update(struct limiter *limiter, const struct key *key,
                                struct policy *policy)
{
	bool is_current =
		policy->is_known && policy->generation == rules_generation(&limiter->table);

	return is_current ? 0 : policy_get(limiter, key, policy);
}

/* -EINVAL for an uncovered key: to hold or pause it would hold up nobody. */
int policy_require_cover(const struct policy *policy, const struct key *key);

/* `is_shared`: it counts against all keys of the policy's entry, and not just this one. */
typedef int straggler_visitor(const struct record_ref *lease, bool is_shared, void *context);

/*
 * Visits the stragglers that count against the key and are still out, until the
 * visitor gives an error. It must not read the rules. RETRY: the policy is out of date.
 */
int policy_visit_stragglers(struct limiter *limiter, const struct key *key,
                            const struct policy *policy, straggler_visitor *visit, void *context);

/* The settings for an entry's name. Where only its start is known, see ruleset_slowest(). */
int policy_settings(struct limiter *limiter, const struct name *name, struct settings *out);

#endif
