/* SPDX-License-Identifier: MIT */
/*
 * Insert, recycle, acquire, release, a change of limit, and death with late
 * writes, for three processes. Inlines bear the names of the C functions that
 * they stand for, and each d_step makes at most one access that can race.
 * docs/testing.md says what is left out.
 *
 * -DENTRIES, -DWORDS, -DLIMIT, -DKEY_OF(p): the scene.
 * -DCOMMITS: no new attempt starts once the entries have had more than this many.
 * -DNEW_LIMIT: the limit changes once. -DMORTAL: process 0 may die.
 * -DNO_COMMIT and the like take a safeguard out, and must break an assertion.
 */
#define PROCESSES 3
#define NONE 255

#define EMPTY 0
#define CLAIMED 1
#define CANDIDATE 2
#define LIVE 3

/* A control word: version * 4 + state. */
#define STATE(c) ((c) & 3)
#define NEXT(c, state) (((c) & ~3) + 4 + (state))

/* A permit word: the entry's birth, a lease, or the time at which a lease was ended. */
#define LEASE(p, generation) (128 + (p) * 16 + (generation))
#define IS_LEASE(w) ((w) >= 128 && (w) < 192)
#define OWNER(w) (((w) >> 4) & 3)
#define ENDED(w) ((w) + 64)
#ifdef NO_BIRTH
#define VACANT(birth) 0
#else
#define VACANT(birth) (birth)
#endif

/* Each key probes every entry, from a home of its own. */
#define PROBE(n) ((key + (n)) % ENTRIES)
#define WORD(e, w) words[(e) * WORDS + (w)]

/* The table. */
byte control[ENTRIES], identity[ENTRIES], claimer[ENTRIES]; /* identity: birth * 2 + key */
byte words[ENTRIES * WORDS];
bool rules_generation;
bool dead[PROCESSES], gone[PROCESSES];

/* The witness. */
byte holds[PROCESSES] = NONE; /* the key that a process was granted */
#define HOLDS(p, k) (holds[p] == (k) && !dead[p] -> 1 : 0)
#define HOLDERS(k) (HOLDS(0, k) + HOLDS(1, k) + HOLDS(2, k))

#ifdef NEW_LIMIT
#define LIMIT_AT(generation) (generation -> NEW_LIMIT : LIMIT)
#else
#define LIMIT_AT(generation) LIMIT
#endif

/* Clearing what is no longer needed keeps equal states equal. */
inline forget() {
	ok = 0; n = 0; w = 0; other = 0; value = 0; held = 0;
	entry = 0; seen = 0; birth = 0; ready = 0; ready_value = 0; policy = 0
}
#define AGAIN forget(); goto attempt
#define DONE forget(); generation = 0; goto done

/* Reading the name between two equal reads of the control word is one read of both. */
inline entry_match(e, c) {
	c = (STATE(control[e]) >= CANDIDATE && (identity[e] & 1) == key -> control[e] : 0)
}

inline swap(word, expected, desired) {
	ok = (word == expected);
	if
	:: ok -> word = desired
	:: else
	fi
}

/* Counts an entry's holders into `held`, ending the leases of the dead. */
inline count_permits(e) {
	d_step { w = 0; held = 0; ready = NONE }
	do
	:: atomic { w == WORDS -> w = 0; break }
	:: atomic { w < WORDS -> value = WORD(e, w) }
		if
		:: atomic { IS_LEASE(value) && dead[OWNER(value)] ->
			swap(WORD(e, w), value, ENDED(value)); ok = 0; value = 0 } /* lease_end() */
		:: d_step { IS_LEASE(value) && !dead[OWNER(value)] -> held++; w++; value = 0 }
		:: d_step { !IS_LEASE(value) ->
			if
			:: ready == NONE -> ready = w; ready_value = value
			:: else
			fi;
			w++; value = 0 }
		fi
	od
}

/* Leaves the key's live entry in `entry` and `seen`, or goes to `missing`, or starts again. */
inline settle() {
	n = 0;
	do
	:: atomic { n == ENTRIES -> n = 0; goto missing }
	:: atomic { n < ENTRIES -> entry_match(PROBE(n), seen);
		if
		:: seen -> entry = PROBE(n); birth = identity[entry] >> 1; n = 0; break
		:: else -> n++
		fi }
	od;
	if
	:: STATE(seen) == LIVE
	:: else ->
#ifndef NO_RIVAL_CHECK
		do
		:: atomic { n == ENTRIES -> n = 0; break }
		:: d_step { n < ENTRIES && PROBE(n) == entry -> n++ }
		:: d_step { n < ENTRIES && PROBE(n) != entry -> entry_match(PROBE(n), other) }
			if
			:: d_step { !other -> n++ }
			:: atomic { other && STATE(other) == LIVE ->
				swap(control[entry], seen, NEXT(seen, EMPTY)); AGAIN }
			:: atomic { other && STATE(other) == CANDIDATE ->
				swap(control[PROBE(n)], other, NEXT(other, EMPTY));
				if
				:: ok -> ok = 0; other = 0; n++
				:: else -> AGAIN
				fi }
			fi
		od;
#endif
		atomic {
			swap(control[entry], seen, NEXT(seen, LIVE));
			if
			:: !ok -> AGAIN
			:: else -> ok = 0; seen = control[entry]
			fi;
			for (n : 0 .. ENTRIES - 1) { /* a key has one entry */
				assert(n == entry || STATE(control[n]) != LIVE || (identity[n] & 1) != key)
			}
			n = 0
		}
	fi
}

/* Any entry that is not in use will do, which covers whichever the code would choose. */
inline choose_victim() {
	atomic {
		select (entry : 0 .. ENTRIES - 1);
		seen = control[entry];
		if
#ifdef NO_SECOND_STAGE
		:: STATE(seen) == CLAIMED && !dead[claimer[entry]] -> AGAIN
#else
		:: STATE(seen) == CLAIMED && !gone[claimer[entry]] -> AGAIN
#endif
		:: else
		fi
	}
	if
	:: STATE(seen) == LIVE ->
		count_permits(entry);
		atomic {
			if
			:: held -> AGAIN
			:: else -> ready = 0; ready_value = 0
			fi
		}
	:: else
	fi
}

inline propose() {
	atomic {
		swap(control[entry], seen, NEXT(seen, CLAIMED));
		if
		:: !ok -> AGAIN
		:: else -> ok = 0; claimer[entry] = me; seen = control[entry]; birth = seen >> 2
		fi
	}
	identity[entry] = birth * 2 + key;
	do
	:: d_step { w < WORDS -> WORD(entry, w) = VACANT(birth); w++ }
	:: atomic { w == WORDS -> w = 0; control[entry] = NEXT(seen, CANDIDATE);
		claimer[entry] = 0; AGAIN }
	od
}

/* reserve(), commit(), and abort_reservation() if that fails. */
inline take() {
	atomic {
		generation++;
		swap(WORD(entry, ready), ready_value, LEASE(me, generation));
		if
		:: !ok -> generation--; AGAIN
		:: else
		fi;
		/* Nobody takes even for a moment a permit of a key that it did not ask for (G4). */
		assert(STATE(control[entry]) != LIVE || (identity[entry] & 1) == key)
	}
#ifndef NO_COMMIT
	d_step { swap(control[entry], seen, NEXT(seen, LIVE)) }
#endif
	atomic {
#ifndef NO_SECOND_LOOK
		ok = ok && rules_generation == policy;
#endif
		if
		:: ok ->
			holds[me] = key;
			assert(dead[me] || HOLDERS(key) <= LIMIT_AT(rules_generation)) /* G1 */
		:: else
		fi
	}
	if
	:: atomic { !ok -> swap(WORD(entry, ready), LEASE(me, generation), ready_value); AGAIN }
	:: else
	fi
}

inline permit_release() {
	d_step {
		holds[me] = NONE;
		swap(WORD(entry, ready), LEASE(me, generation), VACANT(birth));
		assert(ok || dead[me]) /* G3 */
	}
}

active [PROCESSES] proctype member() provided (!gone[_pid])
{
	byte me = _pid, key = KEY_OF(_pid);
	byte n, w, other, value, held, entry, seen, birth, ready, ready_value, generation;
	bool ok, policy;

attempt:
	atomic {
		if
		:: (control[0] >> 2) + (control[ENTRIES - 1] >> 2) * (ENTRIES - 1) > COMMITS -> DONE
		:: else -> policy = rules_generation
		fi
	}
	settle();
	count_permits(entry);
	atomic {
		if
		:: held >= LIMIT_AT(policy) || ready == NONE -> AGAIN
		/* entry_is_current(). A blank entry's vacant word makes that look needless. */
		:: else ->
			if
			:: control[entry] != seen && (held || ready_value != VACANT(birth)) -> AGAIN
			:: else
			fi
		fi
	}
	take();
	atomic { permit_release(); DONE }

missing:
	choose_victim();
	propose();
done:
	skip
}

#ifdef NEW_LIMIT
active proctype rules_publish()
{
	rules_generation = 1
}
#endif

#ifdef MORTAL
/* Between the two stages, process 0 goes on writing although its permits are anybody's. */
active proctype kernel()
{
	dead[0] = 1;
	gone[0] = 1
}
#endif
