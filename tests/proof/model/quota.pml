/* SPDX-License-Identifier: MIT */
/*
 * One window of a quota (G12): its sum and marks, as time passes. The key takes no
 * permit word, as with a scope that has no limit, so nothing else orders the charges
 * or keeps the key. Nobody waits for anybody, so a death is a process that is never
 * run again. Inlines bear the names of the C functions that they stand for, and
 * each d_step makes at most one access that can race.
 *
 * -DPROCESSES, -DCOUNT, -DCOST(p), -DSLICES: the scene.
 * -DTRIES: of each process. -DLAST_SLICE: where the clock stops.
 * -DRECYCLER: the key may be recycled once, and comes back at once.
 * -DNO_COMMIT and the like take a safeguard out, and must break an assertion.
 */
#define MARKS (SLICES + 1)

/* A mark is 0, or a slice and a sum. */
#define MARK(slice, sum) (((slice) + 1) * 16 + (sum))
#define SLICE_OF(mark) (((mark) >> 4) - 1)
#define SUM_OF(mark) ((mark) & 15)

byte now; /* as a slice */

/* The table. */
byte sums[2], marks[MARKS]; /* a sum for each birth: a late swap can succeed in an old block */
byte control, kept_until;
bool birth;
#define SUM sums[seen_birth]

/* The witness: the costs granted in each slice. A span can touch MARKS slices. */
byte granted[LAST_SLICE + 1];

inline witness_grant() {
	granted[slice] = granted[slice] + COST(_pid);
	for (n : 0 .. LAST_SLICE) {
		used = used + granted[n] - (n >= MARKS -> granted[n - MARKS] : 0);
		assert(used <= COUNT)
	}
}

/* Clearing what is no longer needed keeps equal states equal. */
inline forget() {
	n = 0; used = 0; seen_sum = 0; own_mark = 0; is_overtaken = 0
}
#define READ_AGAIN forget(); goto charge
#define END_TRY forget(); slice = 0; seen_birth = 0; goto try

inline window_tally(mark) {
	if
	:: mark && SLICE_OF(mark) + SLICES >= slice && seen_sum - SUM_OF(mark) > used ->
		used = seen_sum - SUM_OF(mark)
	:: else
	fi;
#ifndef NO_LOOK_FOR_A_LATER_MARK
	is_overtaken = is_overtaken || SLICE_OF(mark) > slice;
#endif
	own_mark = (n == slice % MARKS -> mark : own_mark)
}

inline window_read() {
	seen_sum = SUM;
	do
	:: d_step { n < MARKS -> window_tally(marks[n]); n++ }
	:: atomic { n == MARKS ->
		if
		:: SUM != seen_sum -> READ_AGAIN
		:: else -> n = 0; break
		fi }
	od
}

inline annex_keep() {
#ifdef RECYCLER
	d_step {
		if
		:: birth == seen_birth && kept_until < slice + MARKS -> kept_until = slice + MARKS
		:: else
		fi
	}
	atomic { /* entry_touch() */
		if
		:: birth != seen_birth -> END_TRY
#ifdef NO_COMMIT
		:: else
#else
		:: else -> control++
#endif
		fi
	}
#else
	skip
#endif
}

inline swap_mark(value) {
	if
	:: birth == seen_birth && marks[slice % MARKS] == own_mark ->
		marks[slice % MARKS] = MARK(slice, value)
	:: else
	fi
}

active [PROCESSES] proctype member()
{
	byte tries, slice, n, used, seen_sum, own_mark;
	bool seen_birth, is_overtaken;

try:
	atomic { tries < TRIES -> tries++; seen_birth = birth; slice = now }

charge: /* window_charge() */
	window_read();
	atomic {
		if
		:: birth != seen_birth || is_overtaken || used + COST(_pid) > COUNT -> END_TRY
		:: else -> used = 0
		fi
	}
#ifndef MARK_AFTER_THE_CHARGE
	if
	:: SLICE_OF(own_mark) != slice -> annex_keep(); atomic { swap_mark(seen_sum); READ_AGAIN }
	:: else
	fi;
#endif
	atomic {
		if
#ifdef NO_SWAP_OF_THE_SUM
		:: SUM = SUM + COST(_pid)
#else
		:: SUM == seen_sum -> SUM = SUM + COST(_pid)
		:: SUM != seen_sum -> READ_AGAIN
#endif
		fi;
		witness_grant();
#ifndef MARK_AFTER_THE_CHARGE
		END_TRY
#endif
	}
#ifdef MARK_AFTER_THE_CHARGE
	atomic {
		if
		:: SLICE_OF(own_mark) != slice -> swap_mark(seen_sum)
		:: else
		fi;
		END_TRY
	}
#endif
}

active proctype clock()
{
	do
	:: d_step { now < LAST_SLICE -> now++ }
	od
}

#ifdef RECYCLER
active proctype recycler()
{
	byte seen, n;

	seen = control;
	kept_until <= now; /* judge_key() */
	d_step {
		control == seen ->
		birth = 1; kept_until = 0;
		for (n : 0 .. MARKS - 1) {
			marks[n] = 0
		}
		skip
	}
}
#endif
