/* SPDX-License-Identifier: MIT */
/*
 * The layout of a saved state: SAVED_MAGIC, a version, items, and then the XXH3 checksum of
 * all before it, in eight bytes with the lowest first.
 *
 * A number is unsigned LEB128. An item is its type, a count, that many numbers, a length and
 * that many bytes. A number that an item lacks is 0. So a later release can add numbers at the
 * end of an item, and types of item, and read old files with the same code. Either takes a new
 * version, because a reader must not restore a table that is laxer than the one that was saved.
 *
 * Durations are in nanoseconds, and times are the saved table's, which ITEM_CLOCK ties to the
 * wall clock. Items hold facts and not a table's words, so they outlast its layout. The rules
 * and the suffix list are as a table holds them.
 */
#ifndef DOMLOCK_FORMAT_SAVED_H
#define DOMLOCK_FORMAT_SAVED_H

#define SAVED_MAGIC "domlock state\n"

enum { SAVED_VERSION = 1, SAVED_CHECKSUM_SIZE = 8, ITEM_NUMBERS_MAX = 4096 };

enum item_type {
	/* A file has each of these once, in any order. */
	ITEM_TABLE,
	ITEM_SUFFIXES, /* bytes: format/suffix_list.h */
	ITEM_RULES,    /* bytes: format/ruleset.h */
	ITEM_CLOCK,

	ITEM_VALUE,       /* bytes: its name, a NUL and its data */
	ITEM_SITES_PAUSE, /* its one number is until when */

	/* The rest are about a key. The bytes are its name, or the start of a long one. */
	ITEM_PAUSE,
	ITEM_DELAY,
	ITEM_HOST_DELAYS, /* some host of this site has a delay */
	ITEM_PACE,
	ITEM_OUTAGE,
	ITEM_ALLOWANCE,
	ITEM_INCIDENT,
	ITEM_GRANT, /* the latest */
	ITEM_RESTS,
	ITEM_WINDOW,
	ITEM_TYPES,

	ITEM_FIRST_REPEATED = ITEM_VALUE,
	ITEM_FIRST_OF_KEY = ITEM_PAUSE,
};

enum table_number {
	TABLE_FEATURES, /* enum shm_feature */
	TABLE_MODE,
	TABLE_GROUP,
	TABLE_KEYS,
	TABLE_MEMBERS,
	TABLE_LEASES,
	TABLE_PLACES,
	TABLE_RULES,
	TABLE_VALUES,
	TABLE_DIGEST_KEY, /* two numbers; a long key is known only by its digest under this */
	TABLE_NUMBERS = TABLE_DIGEST_KEY + 2,
};

/* Read after all the rest. */
enum clock_number { CLOCK_NOW, CLOCK_UNIX_NS, CLOCK_LAST_TOKEN, CLOCK_LAST_VERSION, CLOCK_NUMBERS };

enum value_number { VALUE_VERSION };

/* An item about a key starts with these. */
enum key_number {
	KEY_KIND, /* enum domlock_kind */
	KEY_LENGTH,
	KEY_DIGEST, /* two numbers, for a key over NAME_BYTES */
	KEY_NUMBERS = KEY_DIGEST + 2,
};

/*
 * The numbers that follow them, by type:
 *
 *   ITEM_PAUSE        until
 *   ITEM_DELAY        until, the delay
 *   ITEM_HOST_DELAYS  until
 *   ITEM_PACE         resumed at, the interval then, refusals, successes
 *   ITEM_OUTAGE       until, failures
 *   ITEM_ALLOWANCE    until, grants left, whether a probe is out, doubted
 *   ITEM_INCIDENT     when, status
 *   ITEM_GRANT        when
 *   ITEM_RESTS        for each permit: when it came back or 0 if it had not, how long it was held
 *   ITEM_WINDOW       its span; for each mark: a time in its slice, the costs since the mark
 */

#endif
