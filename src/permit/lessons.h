/* SPDX-License-Identifier: MIT */
/*
 * Lessons: what a key's annex holds of its site's answers. Each is one word, so one swap
 * changes it whole. Time alone makes a lesson fade, and every reader works that out alike.
 * backoff.h says how answers change them. None can make a key faster than its rules (G13).
 */
#ifndef DOMLOCK_LESSONS_H
#define DOMLOCK_LESSONS_H

#include "permit/block.h"

/* The interval that refusals have taught. */
struct pace {
	/* The end of the wait after the latest incident. Earlier requests belong to that one. */
	int64_t resumed_at;
	uint32_t level;     /* of the interval then, less the successes since; see pace_level() */
	uint32_t refusals;  /* in a row */
	uint32_t successes; /* in a row, or just before those refusals */
};

enum { PACE_REFUSALS_MOST = 15, PACE_SUCCESSES_MOST = 63 };

/* Failures in a row. From OUTAGE_FAILURES, the key is paused and then probed. */
struct outage {
	int64_t until; /* the end of that pause, or else when the latest failure was */
	uint32_t failures;
};

enum { OUTAGE_FAILURES = 3, OUTAGE_FAILURES_MOST = 255 };

/*
 * What is left of an announced quota. After the reset what was left can still be had, and
 * then one grant goes as a probe, since nobody knows the new count until it is answered.
 */
struct allowance {
	int64_t until; /* the reset, or the end of the wait for the probe; 0: there is none */
	uint32_t left;
	bool has_probe;
	/* Taken off `left` for requests in flight that the site may have counted already. */
	uint32_t doubted;
};

enum { ALLOWANCE_MOST = (1 << 17) - 1, ALLOWANCE_DOUBTED_MOST = 7 };

/* Each gives all zero for a word that holds no lesson, or none that still holds at `now`. */
struct pace pace_of_word(uint64_t value);
struct outage outage_of_word(uint64_t value, int64_t now);
struct allowance allowance_of_word(uint64_t value, int64_t now);

/* Each rounds its time down, by at most a millisecond. */
uint64_t word_of_pace(struct pace pace);
uint64_t word_of_outage(struct outage outage);
uint64_t word_of_allowance(struct allowance allowance);

/* Until when each pauses its key, which may be past, or 0. */
static inline int64_t outage_paused_until(struct outage outage)
{
	return outage.failures >= OUTAGE_FAILURES ? outage.until : 0;
}

static inline int64_t allowance_paused_until(struct allowance allowance)
{
	return allowance.left || allowance.has_probe ? 0 : allowance.until;
}

/* The level of the interval at `now`, or 0 if it has faded away. */
uint32_t pace_level(struct pace pace, int64_t now);

/* What all of a key's lessons come to. */
struct lessons {
	shm_word *annex; /* NULL if the key has none; then the rest is not set */
	int64_t interval_ns;
	int64_t rest_until, paused_until, one_at_a_time_until; /* any may be past */
	int64_t probes_since; /* an older permit is not that one at a time; 0 if any is */
	uint32_t failures;
	struct allowance allowance;
	uint64_t allowance_value;
};

/* What it finds is good if entry_has_same_name() afterwards. */
void lessons_read(const struct table *table, const struct entry_ref *ref, int64_t now,
                  struct lessons *out);

/* Whether they could hold up a grant. */
static inline bool lessons_are_in_force(const struct lessons *lessons)
{
	return lessons->annex && (lessons->interval_ns || lessons->failures >= OUTAGE_FAILURES ||
	                          lessons->allowance.until);
}

/*
 * Changes a lesson, or with 0 empties it, unless it no longer holds `seen`, which was read since
 * `ref` was. Dying before the caller commits leaves one that takes effect or is recycled, whole.
 */
bool lesson_swap(const struct table *table, const struct entry_ref *ref, shm_word *word,
                 uint64_t seen, uint64_t wanted);

/*
 * These two only lift what holds up a grant, so they need no commit, but the caller must ring.
 * The first ends the waits that lessons impose, and says if there was one.
 */
bool lessons_resume(const struct table *table, const struct entry_ref *ref);
void lessons_forget(const struct table *table, const struct entry_ref *ref);

/* Counts a grant against the allowance that admitted it. False if the word has changed since. */
bool allowance_take(shm_word *word, uint64_t value, int64_t now);

#endif
