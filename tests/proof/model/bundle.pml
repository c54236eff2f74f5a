/* SPDX-License-Identifier: MIT */
/*
 * One permit for two keys (G11): reserve, commit, abort and release, against
 * expiry, revocation and death. The lease for key 0 is the lead. Inlines bear the
 * names of the C functions that they stand for, and each d_step makes at most
 * one access that can race. The entries exist throughout; see table.pml for that.
 *
 * -DPROCESSES, -DWORDS, -DLIMIT, -DWANTS(p): the scene.
 * -DATTEMPTS(p): how often a process may fill in its leases, which are the same records.
 * -DEXPIRES: one of process 0's permits may expire.
 * -DMORTAL: the process that may die.
 * -DNO_ABORT and the like take a safeguard out, and must break an assertion.
 */
#define KEYS 2
#define LEAD 0
#define FOLLOWER 1

/* What a process wants: a bit for each key, or to revoke a permit by either of them. */
#define TO_REVOKE 0
#define KEY_0 1
#define KEY_1 2
#define BOTH 3
#define NEEDS(p, k) ((WANTS(p) >> (k)) & 1)

/* A permit word is 0 or a lease. A permit's two leases look alike, but for their keys. */
#define LEASE(p, g) ((p) * 8 + (g))
#define NO_LEASE 255
#define OWNER(lease) ((lease) >> 3)
#define LATEST(p) LEASE(p, generation[p])
#define IS_TIED(lease) (WANTS(OWNER(lease)) == BOTH)

#define WORD(k, w) words[(k) * WORDS + (w)]
#define IS_NAMED(k, lease) (WORD(k, 0) == (lease) || WORD(k, WORDS - 1) == (lease))

#define STANDS 0
#define DIED 1
#define EXPIRED 2
#define REVOKED 3

/* The table. */
byte control[KEYS], words[KEYS * WORDS];
byte generation[PROCESSES]; /* of a process's records, and so of the lead that its tie names */
bool dead[PROCESSES], gone[PROCESSES];
byte late; /* the lease whose deadline has passed */

/* The witness. A process holds its permit for as long as permit_check() would say so. */
bool granted[PROCESSES];
byte chosen; /* by the revoker */
#define IS_FORFEIT(lease) (dead[OWNER(lease)] || (lease) == late || (lease) == chosen)
#define HOLDS(p) (granted[p] && !dead[p] && LATEST(p) != late && \
	IS_NAMED((NEEDS(p, LEAD) -> LEAD : FOLLOWER), LATEST(p)))
#define HOLDS_KEY(p, k) (p < PROCESSES && NEEDS(p, k) && HOLDS(p) -> 1 : 0)
#define HOLDERS(k) (HOLDS_KEY(0, k) + HOLDS_KEY(1, k) + HOLDS_KEY(2, k))

/* A swap on the one word that can name the lease. */
inline word_clear(k, lease) {
	ok = IS_NAMED(k, lease);
	if
	:: ok -> WORD(k, (WORD(k, 0) == lease -> 0 : WORDS - 1)) = 0
	:: else
	fi
}

inline end_one(k, lease) {
	word_clear(k, lease);
	assert(!ok || IS_FORFEIT(lease)); /* G3 */
	assert(!ok || lease != LATEST(OWNER(lease)) || !HOLDS(OWNER(lease))) /* G11 */
}

/* Sets `ending` for the lease in `value`, which the caller must then find still named. */
inline lease_judge() {
#ifndef NO_LOOK_AT_THE_LEAD
	ending = (IS_TIED(value) && !IS_NAMED(LEAD, value) -> REVOKED : STANDS);
#endif
	ending = (dead[OWNER(value)] -> DIED : (value == late -> EXPIRED : ending))
}

inline end_tied() {
	lead = LATEST(OWNER(value)); /* tie_find_lead() */
#ifndef NO_SECOND_LOOK_AT_THE_TIE
	/* A tie is the lease's own only while its word names it. Later it is another permit's. */
	lead = (IS_NAMED(key, value) -> lead : NO_LEASE);
#endif
	if
	:: atomic { !IS_NAMED(LEAD, lead) -> lead = 0 }
		d_step { end_one(key, value) }
	:: IS_NAMED(LEAD, lead) ->
		d_step {
			if
			:: ending == EXPIRED && lead != value /* the deadline's swap fails */
			:: else -> end_one(LEAD, lead)
			fi
		}
		d_step {
			if
			:: ok -> end_one(FOLLOWER, lead)
			:: else
			fi
		}
	fi
}

/* Reads a word until it is free or names a lease that stands. A revoker ends its own choice. */
inline look_at_holder() {
	do
	:: atomic {
		value = WORD(key, w); ending = STANDS; ok = 0; lead = 0;
		if
		:: !value || (is_revoker && value != chosen) -> break
		:: else
		fi }
		lease_judge();
		if
		:: WORD(key, w) != value
		:: atomic { WORD(key, w) == value && ending == STANDS && !is_revoker -> break }
		:: WORD(key, w) == value && (ending != STANDS || is_revoker) ->
			if
			:: IS_TIED(value) -> end_tied()
			:: d_step { !IS_TIED(value) -> end_one(key, value) }
			fi
		fi
	od
}

/* Any free word will do, which covers whichever the code would choose. */
inline count_permits() {
	do
	:: atomic { w == WORDS -> w = 0; break }
	:: w < WORDS ->
		look_at_holder();
		atomic {
			if
			:: value -> held++
			:: !value -> ready[key] = w + 1
			:: !value && ready[key]
			fi;
			value = 0; w++
		}
	od
}

inline reserve(k) {
	d_step {
		if
		:: ok && NEEDS(me, k) ->
			ok = !WORD(k, ready[k] - 1);
			WORD(k, ready[k] - 1) = (ok -> LATEST(me) : WORD(k, ready[k] - 1))
		:: else
		fi;
		ready[k] = 0
	}
}

inline entry_commit(k) {
	d_step {
		if
		:: ok && NEEDS(me, k) -> ok = (control[k] == seen[k]); control[k] = control[k] + ok
		:: else
		fi;
		seen[k] = 0
	}
}

/* Clears one of the process's own words, which nobody may have done without cause (G3). */
inline free_word(k) {
	d_step {
		word_clear(k, LATEST(me));
		assert(ok || !NEEDS(me, k) || IS_FORFEIT(LATEST(me)));
		ok = 0
	}
}

inline take() {
	d_step { generation[me]++; ok = 1 } /* fill_leases() */
#ifdef LEAD_RESERVED_LAST
	reserve(FOLLOWER); reserve(LEAD);
#else
	reserve(LEAD); reserve(FOLLOWER);
#endif
	entry_commit(LEAD);
#ifdef NO_SECOND_COMMIT
	if
	:: WANTS(me) == BOTH -> seen[FOLLOWER] = 0
	:: else -> entry_commit(FOLLOWER)
	fi;
#else
	entry_commit(FOLLOWER);
#endif
	if
	:: d_step { ok ->
		ok = 0; granted[me] = 1;
		assert(HOLDERS(LEAD) <= LIMIT && HOLDERS(FOLLOWER) <= LIMIT); /* G1 */
		/* G11 */
		assert(!HOLDS(me) || WANTS(me) != BOTH || IS_NAMED(FOLLOWER, LATEST(me))) }
	:: d_step { !ok -> word_clear(FOLLOWER, LATEST(me)); ok = 0 } /* abort_reservation() */
#ifndef NO_ABORT_OF_THE_LEAD
		d_step { word_clear(LEAD, LATEST(me)); ok = 0 }
#endif
	fi
}

/* The holder of a permit that is lost ends what is left of it, from the lead on. */
inline release_tied() {
	d_step { ok = HOLDS(me); granted[me] = 0 }
	if
#ifndef LEAD_RELEASED_FIRST
	:: ok -> free_word(FOLLOWER); free_word(LEAD)
#endif
	:: else -> free_word(LEAD); free_word(FOLLOWER)
	fi
}

/* `ready` is a word's number, from 1. */
#define LOCALS byte key, w, value, ending, lead, held, seen[KEYS], ready[KEYS]; bool ok, is_revoker

active [PROCESSES] proctype member() provided (!gone[_pid])
{
	byte me = _pid;
	LOCALS;

	if
	:: atomic { WANTS(me) == TO_REVOKE ->
		is_revoker = 1;
		select (key : 0 .. KEYS - 1);
		select (w : 0 .. WORDS - 1) }
		chosen = WORD(key, w);
		look_at_holder();
		goto done
	:: else
	fi;

attempt:
	/* bundle_admit(). Callers name the keys in any order; only that of taking them is fixed. */
	atomic {
		if
		:: generation[me] == ATTEMPTS(me) -> goto done
		:: generation[me] < ATTEMPTS(me) && NEEDS(me, LEAD) -> key = LEAD
		:: generation[me] < ATTEMPTS(me) && NEEDS(me, FOLLOWER) -> key = FOLLOWER
		fi
	}
admit:
	seen[key] = control[key];
	count_permits();
	atomic {
		if
		:: held >= LIMIT || !ready[key] -> goto done
		:: else -> held = 0; key = 1 - key
		fi;
		if
		:: NEEDS(me, key) && !ready[key] -> goto admit
		:: else -> key = 0
		fi
	}
	take();
	if
	:: granted[me] -> goto done /* and keeps it */
	:: granted[me] -> release_tied()
	:: else
	fi;
	goto attempt;

done:
	atomic {
		key = 0; w = 0; value = 0; held = 0;
		seen[0] = 0; seen[1] = 0; ready[0] = 0; ready[1] = 0
	}
}

/* Once all are done or gone, each key counts just the permits that stand: no leak, no part. */
active proctype auditor()
{
	LOCALS;

	atomic {
		timeout;
		for (key : 0 .. KEYS - 1) {
			count_permits();
			assert(held == HOLDERS(key));
			held = 0
		}
	}
}

#ifdef EXPIRES
active proctype clock()
{
	if
	:: d_step { generation[0] -> late = LATEST(0) }
	:: skip
	fi
}
#endif

#ifdef MORTAL
/* Between the two stages, the process goes on writing although its permits are anybody's. */
active proctype kernel()
{
	if
	:: atomic { WANTS(MORTAL) == TO_REVOKE -> gone[MORTAL] = 1 } /* it has no permits */
	:: atomic { WANTS(MORTAL) != TO_REVOKE -> dead[MORTAL] = 1 }
		gone[MORTAL] = 1
	:: skip
	fi
}
#endif
