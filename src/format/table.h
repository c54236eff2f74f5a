/* SPDX-License-Identifier: MIT */
/*
 * The layout of a table. With the other files of this folder, which describe its
 * rules and its suffix list, it is the table format. docs/design.md says how it
 * is used.
 *
 * Members must also compute four things alike: keys from targets (keys/), hashes
 * (table/name.c), probes (table/index.c) and the order of a line (permit/line.h).
 * Changing any of them takes a feature bit or a new format, as a change here does.
 *
 * Widths are fixed, indices stand for pointers, and zero means empty. Reserved
 * fields are zero and ignored. Times are the host's CLOCK_MONOTONIC in
 * nanoseconds, plus clock_lead_ns. Anything read from here may be damaged: check it
 * before use.
 *
 * Ordering. Every load and every read-modify-write is sequentially consistent.
 * The one weaker access is shm_put(), a release store, made only by whoever
 * owns the thing written. It is enough on any architecture because
 *
 *  - nobody acts on what was put before seeing a later swap by the same thread,
 *    which publishes it; and
 *  - a reader who sees a newer owner's put also sees the swap that made it the
 *    owner, so reading the guarding word again exposes a torn copy.
 *
 * Wherever safety rests on two parties each writing one word and then reading
 * the other's, both writes are swaps or atomic_store(). A heartbeat is put: a
 * ringer that misses it rings that member and the next as well.
 */
#ifndef DOMLOCK_FORMAT_TABLE_H
#define DOMLOCK_FORMAT_TABLE_H

#include "sys/clock.h"

#include <assert.h>
#include <domlock.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef _Atomic uint64_t shm_word;

static_assert(ATOMIC_LLONG_LOCK_FREE == 2, "a table needs lock-free 64-bit atomics");

#define shm_put(field, value) atomic_store_explicit(field, value, memory_order_release)
#define SHM_SIZE(type, bytes) static_assert(sizeof(type) == (bytes), "this changes the format")
#define BITS(count) ((UINT64_C(1) << (count)) - 1)

static inline bool shm_swap(shm_word *word, uint64_t expected, uint64_t desired)
{
	return atomic_compare_exchange_strong(word, &expected, desired);
}

/* ---- The header ---- */

#define SHM_MAGIC "domlock\n"

/*
 * Format 2 is format 1 and more: ties and accounts, the keys of scopes, the blocks that
 * have a role, the tags from TAG_SUM, a pause of all sites, a clock's lead, and rule sets
 * of version 2. What a key does not use costs it nothing.
 */
enum shm_format { FORMAT_FIRST = 1, FORMAT_EXTENDED = 2, FORMAT_LATEST = FORMAT_EXTENDED };

/* A reader refuses a table that has a feature it does not know. */
enum shm_feature {
	FEATURE_EXACT_HOST = 1 << 0,
	FEATURES_KNOWN = FEATURE_EXACT_HOST,
};

/* A reader ignores a section that it does not know. */
enum shm_section {
	SECTION_MEMBERS,
	SECTION_LEASES,
	SECTION_PLACES,
	SECTION_KEYS,  /* entries, for keys */
	SECTION_NAMES, /* entries, for values */
	SECTION_CELLS,
	SECTION_EVENTS,
	SECTION_RULES,    /* two buffers, each a size word and a compiled set */
	SECTION_SUFFIXES, /* the Public Suffix List, as libpsl loads it */
	SECTION_TIES,     /* one for each lease; from here on, not in format 1 */
	SECTION_ACCOUNTS,
	SECTIONS_KNOWN,
	SECTIONS_MAX = 24,
};

struct shm_extent {
	uint64_t offset;
	uint32_t count;
	uint32_t stride;
};

/* Written once. Each process works from its own checked copy. */
struct shm_constants {
	char magic[8];
	uint32_t format;
	uint32_t features;
	uint64_t size;
	uint64_t seed;
	uint64_t digest_key[2];
	int64_t created_unix_ns;
	uint64_t suffixes_checksum;
	uint32_t max_keys, max_rules, max_values;
	/* Release 1.0 ignores these two. */
	uint32_t spare_members; /* the last slots, which are kept for operators */
	uint32_t spare_places;  /* the last places, which are kept for members with few */
	uint32_t reserved1;
	int64_t clock_lead_ns; /* over the host's clock; 0 in format 1, or if never restored */
	int64_t created_ns;    /* created_unix_ns by the table's clock; 0 from release 1.0 */
	uint32_t reserved2[4];
	struct shm_extent sections[SECTIONS_MAX];
	uint64_t checksum; /* XXH3 of all before it */
};
SHM_SIZE(struct shm_constants, 512);

struct shm_header {
	struct shm_constants constants;

	/* Read by every acquire, and seldom written. */
	shm_word rules_generation; /* its low bit picks the buffer in force */
	shm_word has_had_groups;
	/* No member slot or record at or past its mark has ever been taken, so scans stop there. */
	_Atomic uint32_t members_mark, leases_mark, places_mark, cells_mark;
	shm_word lease_shortage; /* odd from a search that finds no lease until one comes back */
	_Atomic uint32_t is_lease_wanted; /* some member may have wants_lease set */
	_Atomic uint32_t lease_turn;      /* the slot from which to look for the next such */
	shm_word sites_paused_until;      /* a time, or 0 */
	shm_word has_had_host_delays;
	uint64_t reserved1[8];

	shm_word last_token;
	shm_word last_version;
	shm_word events_head;
	uint64_t reserved2[429];
};
SHM_SIZE(struct shm_header, 4096);

/* Offsets of the open-file-description locks. They say nothing of the bytes there. */
enum shm_lock {
	LOCK_RULES = 0,
	LOCK_REMOVAL = 2,
	LOCK_MEMBERS = 4096, /* one byte each */
};

/* ---- Members ---- */

#define MEMBERS_MAX 4096
#define MEMBERS_SPARE 8 /* in a new table, as far as MEMBERS_MAX allows */

/* A member's public id: serial << 12 | the index of its slot. */
enum { ID_INDEX_BITS = 12 };
static_assert(MEMBERS_MAX == 1 << ID_INDEX_BITS, "an id has room for any index");

/* A member's state word: serial << 2 | phase. The serial rises with each occupant. */
enum member_phase {
	MEMBER_VACANT,
	MEMBER_JOINED,
	MEMBER_DEAD, /* its permits are free, but its threads may still be writing */
	MEMBER_GONE, /* it can write no more, and its records may be reused */
	MEMBER_PHASE_BITS = 2,
};

/*
 * Members of one format may differ in which reserved fields they keep up. A slot's
 * edition word, serial << 8 | edition, says so for the occupant with that serial.
 */
enum member_edition {
	EDITION_FIRST, /* release 1.0, which does not write the word */
	EDITION_TURNS, /* release 1.1: departures, rung_places, notes, and shortages of leases */
	EDITION_BITS = 8,
};

/* Place number P has bit P / RUNG_RUN % RUNG_BITS of shm_member.rung_places. */
enum { RUNG_RUN = 16, RUNG_WORDS = 8, RUNG_BITS = 64 * RUNG_WORDS };

enum shm_counter {
	COUNT_REFUSED, /* plus a domlock_reason */
	COUNT_TIMEOUTS = COUNT_REFUSED + 8,
	COUNT_RECYCLED,
	COUNT_FULL,
	COUNT_ENDED = 16, /* plus a domlock_ending */
	COUNT_WAITS = 24, /* the buckets, then the sum in microseconds */
	COUNT_HOLDS = 48,
	COUNTERS_MAX = 96,
};

/* The longest time that each bucket of COUNT_WAITS and COUNT_HOLDS takes. */
static const int64_t histogram_bounds_ns[DOMLOCK_BUCKETS] = {
	100 * MICROSECOND, MILLISECOND,      5 * MILLISECOND,    10 * MILLISECOND,
	25 * MILLISECOND,  50 * MILLISECOND, 100 * MILLISECOND,  250 * MILLISECOND,
	500 * MILLISECOND, SECOND,           2500 * MILLISECOND, 5 * SECOND,
	10 * SECOND,       60 * SECOND,      600 * SECOND,       NEVER,
};

#define LABEL_WORDS ((DOMLOCK_LABEL_MAX + 1) / 8)
#define TEXT_WORDS ((DOMLOCK_NAME_MAX + 1) / 8)

struct shm_member {
	shm_word state;
	_Atomic uint32_t life;     /* the keeper's TID, which the kernel clears at death */
	_Atomic uint32_t watching; /* the events that should ring the bell */
	shm_word pid;
	shm_word started_unix_ns;
	shm_word edition;
	shm_word departures;          /* occupants that are known to have left, and not died */
	_Atomic uint32_t wants_lease; /* ring the bell when one comes back */
	_Atomic uint32_t account;     /* its index, in format 2 */
	uint32_t reserved1[2];

	shm_word label[LABEL_WORDS];

	_Atomic uint32_t bell;   /* the keeper sleeps on this */
	_Atomic uint32_t claims; /* inserts under way */
	shm_word rung;           /* lines to look at: a bit for each entry index modulo 64 */
	shm_word heartbeat;      /* when the keeper last ran; may be 0 while it has no places */
	uint64_t reserved2[5];
	shm_word rung_places[RUNG_WORDS]; /* where to look for places with PLACE_RUNG */

	shm_word counters[COUNTERS_MAX]; /* they pass from one occupant to the next */
};
SHM_SIZE(struct shm_member, 1024);

/* A new table has one account for each member slot, and this many for those who have left. */
#define ACCOUNTS_SPARE 256
#define ACCOUNTS_MAX (MEMBERS_MAX + ACCOUNTS_SPARE)

/* In an account's owner word: the owner has yet to write its label. */
#define ACCOUNT_IS_BLANK (UINT64_C(1) << 63)

/* Counts under one label. One member has it at a time, and a later one of that label goes on. */
struct shm_account {
	shm_word owner;      /* a member's id, or 0 if it has never had one */
	shm_word generation; /* rises with each new label */
	shm_word taken_at;   /* by its latest owner */
	shm_word grants, refusals, failures;
	shm_word openers_grants; /* further grants, written by only one thread of its owner */
	uint64_t reserved;
	shm_word label[LABEL_WORDS];
};
SHM_SIZE(struct shm_account, 128);

/* ---- Records: leases, places and cells ---- */

/* A record's state word: generation << 24 | phase << 16 | owner. */
enum record_phase {
	RECORD_FREE,
	RECORD_BUSY, /* one thread of its owner is at work on it */
	RECORD_SET,  /* at rest: anyone may free it once no word names it */
};

enum {
	RECORD_PHASE_SHIFT = 16,
	RECORD_GENERATION_SHIFT = 24,
	RECORD_INDEX_BITS = 21,
	RECORDS_MAX = 1 << RECORD_INDEX_BITS,
};

struct shm_record {
	shm_word state;
	_Atomic uint32_t entry; /* the key's or the name's */
	_Atomic uint32_t word;  /* the word that names it, counted from the start of the keys */
};

/* A lease's deadline: (time >> 10) << 14 | low bits of the generation, or 0 for none. */
enum { DEADLINE_UNIT_SHIFT = 10, DEADLINE_TAG_BITS = 14 };

/* A lease's terms: rules generation << 1 | whether those rules want the time of its return. */
enum { TERMS_TIMES_RETURN = 1, TERMS_GENERATION_SHIFT = 1 };

/* The top bits of a lease's `since`. */
#define LEASE_IS_TIED (UINT64_C(1) << 63)      /* its permit has other leases too */
#define LEASE_OF_FIRST_KEY (UINT64_C(1) << 62) /* of those, this is the first target's */
#define LEASE_AFTER_LOSS (UINT64_C(1) << 61)   /* of those, its word's last holder lost it */
#define LEASE_TIMES_HOLD (UINT64_C(1) << 60)   /* its release records how long it was held */
#define LEASE_IS_ANSWERED (UINT64_C(1) << 59)  /* a report on it has been heeded */
enum { SINCE_BITS = 59 };

struct shm_lease {
	struct shm_record record;
	shm_word since; /* mostly by the coarse clock, and so no later than the grant */
	shm_word deadline;
	shm_word token;
	_Atomic uint32_t key_hash; /* of the key itself, also when it is in a group */
	_Atomic uint32_t terms;
	/* The two commonest counts. Here they need no atomic add: the record has one writer. */
	shm_word instant_grants;
	shm_word instant_releases;
};
SHM_SIZE(struct shm_lease, 64);

/*
 * A permit for several keys has a lease for each. The first is the lead: it has the
 * deadline, and the others stand for as long as it does. Both fields are as a permit
 * word would name a lease, and mean something only with LEASE_IS_TIED.
 */
struct shm_tie {
	shm_word lead;
	shm_word next; /* or 0; and TIE_HEARS */
};
SHM_SIZE(struct shm_tie, 16);

#define TIE_HEARS (UINT64_C(1) << 63) /* a report on the permit is about this lease's key */

/* The most leases of one permit: each target's key, host and address, and the total. */
#define TIED_MAX (3 * DOMLOCK_ALL_MAX + 1)

/* Newcomers may overtake a waiter for this long. */
#define LINE_GRACE MILLISECOND
/* A keeper with waiters runs at least this often, and is passed over when it has not. */
#define LINE_HEARTBEAT (60 * MILLISECOND)
#define LINE_SILENCE (90 * MILLISECOND)
/*
 * One that is far back in a crowded line may doze instead, with its heartbeat dated ahead
 * and marked. Whoever rings it dates that back: to now if it woke, and to 0 if it did not.
 */
#define HEARTBEAT_DOZING (UINT64_C(1) << 63)
#define LINE_DOZE (450 * MILLISECOND)

#define PLACES_PER_SPARE 64 /* in a new table */

#define LINE_BUCKETS 64 /* the bits of shm_member.rung */

/* What one step of priority takes off a rank. */
#define LINE_HEAD_START (3 * SECOND)

/*
 * A place's notes: lag << 1 | PLACE_RUNG. The first of its waiters came at
 * rank + LINE_HEAD_START - lag * LAG_UNIT. With EDITION_FIRST it came at its rank.
 */
enum { PLACE_RUNG = 1, LAG_SHIFT = 1, LAG_BITS = 31 };
#define LAG_UNIT (100 * MICROSECOND)

/* One member's waiters for one key. */
struct shm_place {
	struct shm_record record;
	shm_word rank; /* a time; the lowest goes first */
	_Atomic uint32_t waiting;
	_Atomic uint32_t notes;
};
SHM_SIZE(struct shm_place, 32);

#define CELLS_SPARE 64 /* for writes under way */
#define VALUES_MAX 65536

struct shm_cell {
	struct shm_record record;
	shm_word version;
	shm_word owner; /* an ephemeral value's member id */
	shm_word length;
	uint64_t reserved[3];
	shm_word name[TEXT_WORDS];
	shm_word data[DOMLOCK_VALUE_MAX / 8];
};
SHM_SIZE(struct shm_cell, 4416);

/* ---- Entries ---- */

#define KEYS_MAX 50000000
#define PROBES_MAX 64

/*
 * An entry's control word: version << 20 | detail << 2 | state. Every change
 * raises the version, and nothing resets it. The detail is the claimer's index
 * while claimed; then a key's counts of blocks, or a value's cell plus one.
 */
enum entry_state { ENTRY_EMPTY, ENTRY_CLAIMED, ENTRY_CANDIDATE, ENTRY_LIVE };

enum {
	CONTROL_DETAIL_SHIFT = 2,
	CONTROL_DETAIL_BITS = 18,
	CONTROL_VERSION_SHIFT = 20,
	PERMIT_BLOCKS_BITS = 8, /* the low part of a key's detail; the rest counts line blocks */
};

/* An entry's identity word: birth << 16 | kind << 13 | length. Birth is the version then. */
enum { IDENTITY_KIND_SHIFT = 13, IDENTITY_BIRTH_SHIFT = 16 };

/* Kinds of entry beyond enum domlock_kind's first three. */
enum { KIND_HOST = 3, KIND_VALUE = 4, KIND_BLOCK = 5, KIND_ADDRESS = 6, KIND_TOTAL = 7 };

/*
 * The words of a block's name: its key's index and birth, a number and a role. A block
 * of permits or places has no role word, and its number is count << 1 | 1 for a line's.
 */
enum { BLOCK_ENTRY, BLOCK_BIRTH, BLOCK_NUMBER, BLOCK_ROLE, BLOCK_WORDS };

enum block_role {
	ROLE_ARRAY,
	ROLE_ANNEX,  /* further words of its key, numbered from 0 */
	ROLE_WINDOW, /* half a window of a quota; its number is the span << 1 | which half */
};

/* The words of annex 0. All other annexes are spare. */
enum annex_word {
	ANNEX_KEPT_UNTIL,  /* a time: the key's windows hold nothing after it */
	ANNEX_HOSTS_UNTIL, /* a time: no host of this site has a delay after it */

	/* The lessons. Each has TAG_LESSON, and these fields from its top, with their widths. */
	ANNEX_PACE,      /* time 39 | level 12 | refusals in a row 4 | successes 6 */
	ANNEX_OUTAGE,    /* time 39 | spare 14 | failures in a row 8 */
	ANNEX_ALLOWANCE, /* time 40 | doubted 3 | grants left 17 | whether a probe is out 1 */
	ANNEX_INCIDENT,  /* time 39 | spare 12 | status 10 */
	ANNEX_CULPRIT,   /* low bits of that time 14 | account 13 | its generation 12 | PID 22 */
};

/* A time of fewer bits than this has lost its low ones. */
enum { TIME_BITS = 59 };

/* A level is a duration, to within 1%: (LEVEL_STEPS + L % LEVEL_STEPS) << L / LEVEL_STEPS units. */
enum { LEVEL_BITS = 12, LEVEL_STEPS = 128, LEVEL_UNIT_SHIFT = 6 };

/*
 * The words of a window's two blocks. Its sum is of all costs so far, modulo
 * 2^SUM_BITS. Time is cut into slices, WINDOW_SLICES to the span, rounded up. Slice
 * S has mark S % WINDOW_MARKS: what the sum was before that slice's first charge.
 */
enum { WINDOW_SUM, WINDOW_FIRST_MARK, WINDOW_MARKS = 13, WINDOW_SLICES = WINDOW_MARKS - 1 };

/* A name over NAME_BYTES is kept as its first NAME_PREFIX bytes and a digest. */
enum { NAME_WORDS = 6, NAME_BYTES = 48, NAME_PREFIX = 32 };

/* A key's words. In a block, all seven are permits or all are places. */
enum entry_word {
	WORD_PERMITS,
	WORD_LINE = 3,
	WORD_GRANTED, /* the latest grant, if the key had an interval */
	WORD_PAUSED,  /* until */
	WORD_DELAY,
	ENTRY_WORDS,
};

/*
 * What a word holds: tag << 61 | payload. No value comes back once the entry is
 * recycled, so a swap that was prepared for the old key fails on the new one.
 * A site is kept until its delay's time is past. But lessons and hosts' delays give way
 * early, so a late swap can replace one of another key that is equal to the very bit.
 * That can lose a lesson, as recycling can; no key gets faster than its rules (G13).
 */
enum word_tag {
	TAG_VACANT, /* the entry's birth */
	TAG_LEASE,  /* generation << 21 | index */
	TAG_PLACE,  /* the same */
	TAG_TIME,   /* time << 2 | how a permit ended then */
	TAG_DELAY,  /* (until >> 25) << 27 | milliseconds */
	TAG_SUM,    /* stamp << 34 | sum; a mark's stamp is its slice; a sum's only rises */
	TAG_HOLD,   /* when a permit was released 49 | the level of how long it was held 12 */
	TAG_LESSON, /* see enum annex_word */
};

enum { TAG_SHIFT = 61, ENDING_BITS = 2, DELAY_UNIT_SHIFT = 25, DELAY_MS_BITS = 27 };
enum { SUM_BITS = 34, STAMP_BITS = TAG_SHIFT - SUM_BITS };

enum entry_hint {
	HINT_HAS_SHRUNK = 1 << 0, /* it may have blocks that its control word does not count */
	/* Each of these is set before what it tells of is committed. */
	HINT_HAS_QUOTA = 1 << 1,   /* ANNEX_KEPT_UNTIL */
	HINT_HAS_HOSTS = 1 << 2,   /* ANNEX_HOSTS_UNTIL */
	HINT_HAS_LESSONS = 1 << 3, /* any of the rest of the annex */
	HINTS_OF_ANNEX = HINT_HAS_QUOTA | HINT_HAS_HOSTS | HINT_HAS_LESSONS,
};

struct shm_entry {
	shm_word control;
	shm_word identity;
	shm_word name[NAME_WORDS];

	shm_word words[ENTRY_WORDS];
	/* Only for display, so a lost update is harmless and any holder may put them. */
	_Atomic uint32_t grants;
	_Atomic uint16_t last_limit;
	/* The furthest probe of any name whose first probe is here. Recycling leaves it. */
	_Atomic uint8_t reach;
	_Atomic uint8_t hints; /* enum entry_hint; a stale one only costs time */
};
SHM_SIZE(struct shm_entry, 128);

/* ---- Events ---- */

#define EVENTS_KEPT 1024

/* Copied in and out by words. A writer that was lapped may tear one; the checksum tells. */
struct shm_event {
	uint64_t checksum; /* XXH3 of the rest */
	int64_t unix_ns;
	uint64_t number;
	uint64_t member;
	uint32_t pid, type;
	uint16_t kind, name_length;
	uint32_t full_length;
	uint64_t reserved;
	char label[DOMLOCK_LABEL_MAX + 1];
	char name[DOMLOCK_NAME_MAX + 1];
	uint64_t sequence; /* its position in the stream, plus one; written last */
};
SHM_SIZE(struct shm_event, 384);

#endif
