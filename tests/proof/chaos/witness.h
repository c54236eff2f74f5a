/* SPDX-License-Identifier: MIT */
/*
 * The witness: shared memory that the library knows nothing of, in which the
 * processes say what they hold. It has no lock, since they die anywhere.
 *
 * It allows no margin, so all that it counts must be certain:
 *
 *  - A seat is filled after the grant and emptied before the release.
 *  - A killed holder's permits come back before waitpid() returns, and even
 *    before its threads stop. So a process is marked as doomed before the kill,
 *    and from then on neither its seats nor its complaints count.
 *  - An expiring permit counts until its time to live from before the call.
 *  - A grant is judged by the laxest rules that were in force at some moment
 *    between the start of its call and the count.
 *
 * seats.h judges limits, ledger.h quotas, and pace.h gaps and intervals.
 */
#ifndef CHAOS_WITNESS_H
#define CHAOS_WITNESS_H

#include "proof/chaos/plan.h"

#include <stdatomic.h>

/* The workers come first; the other two have one thread each. */
enum { WORKERS = 6, RULER = WORKERS, AUDITOR, PROCESSES };
enum { THREADS = 3, SEATS_PER_THREAD = 6, LEDGER_LINES = 16, STAYS = 16, VALUES = 6 };

#define NO_EXPIRY INT64_MAX

struct seat {
	_Atomic uint64_t tag; /* a serial, or 0 if empty */
	_Atomic int64_t sure_until;
	_Atomic uint8_t keys[NEEDS_MAX], key_count;
};

/* A ring of one thread's latest spendings; see struct spending. */
struct ledger {
	_Atomic uint64_t written;
	struct ledger_line {
		_Atomic uint64_t tag; /* serial * KEYS + key, or 0 while it is being written */
		_Atomic uint64_t epoch;
		_Atomic int64_t start, end;
		_Atomic int cost;
		_Atomic bool is_grant;
	} lines[LEDGER_LINES];
};

/* A ring of one thread's latest permits of paced keys; see struct paced_grant. */
struct stays {
	_Atomic uint64_t written;
	struct stay {
		_Atomic uint64_t tag; /* serial * HOMES + home, or 0 while it is being written */
		_Atomic uint64_t permit, epoch;
		_Atomic int64_t start, end, sure_until;
		_Atomic int64_t held_ns; /* at least; 0 until it has been released */
	} ring[STAYS];
};

struct post {
	_Atomic bool is_doomed;
	_Atomic int64_t doomed_at;
	_Atomic bool has_other_library; /* see mixed.h */
	_Atomic uint64_t steps[THREADS];
	struct seat seats[THREADS][SEATS_PER_THREAD];
	struct ledger ledgers[THREADS];
	struct stays stays[THREADS];
};

/* What a run must have seen to be worth anything. */
enum sight {
	SAW_GRANT,
	SAW_FULL_KEY, /* one more holder would have been a fault */
	SAW_FULL_GROUP,
	SAW_BLOCK,
	SAW_TIGHT_GAP, /* had it been twice as long, that would have been a fault */
	SAW_TIGHT_INTERVAL,
	SAW_CANCEL,
	SAW_VALUE,
	SAW_AUDIT,

	/* Only in an extended run. */
	SAW_ALL,
	SAW_ALL_AFTER_A_WAIT,
	SAW_ANY_WITH_SCOPES,
	SAW_FULL_HOST,
	SAW_FULL_ADDRESS,
	SAW_FULL_TOTAL,
	SAW_FULL_SHORT_WINDOW, /* one more unit would have been a fault */
	SAW_FULL_LONG_WINDOW,
	SAW_FULL_BY_CHARGE,
	SAW_REPORT,
	SAW_HOST_DELAY,
	SAW_LEARNT_INTERVAL, /* these three in a listing */
	SAW_ALLOWANCE,
	SAW_OUTAGE,
	SAW_LABEL,
	SAW_SITES_PAUSED,
	SAW_EVENT,
	SAW_RESTORE,
	SIGHTS,
};

struct witness {
	struct post posts[PROCESSES];
	_Atomic uint64_t serial;
	_Atomic uint64_t epoch_loaded, epoch_begun; /* the rules in force are of one in between */
	_Atomic uint64_t tokens[KEYS], paused_until[KEYS], versions[VALUES]; /* the highest yet */
	_Atomic uint64_t sights[SIGHTS];
	_Atomic uint64_t grants_by_library[2]; /* by has_other_library */
	_Atomic bool is_roll_call;
	_Atomic bool has_complaint;
};

extern struct witness *witness;

/* Returns a descriptor, with which a program that this one executes can attach. */
int witness_init(void);
void witness_attach(int fd);

/* In a new process: which one it is. */
struct post *witness_enter(int process);

/* Before its process is killed, or exits. */
void witness_doom(struct post *post);

/* Ends the process, and through it the run, unless the process is doomed. */
_Noreturn void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Complains unless the call gives 0 or one of the codes listed. */
#define EXPECT(call, ...) expect_code(call, #call, (const int[]){__VA_ARGS__, 0})
int expect_code(int code, const char *call, const int *allowed);

void raise_to(_Atomic uint64_t *highest, uint64_t value);
int64_t time_now(void);
void nap(int64_t ns);

#endif
