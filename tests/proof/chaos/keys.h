/* SPDX-License-Identifier: MIT */
/* The keys of a run, and which of them a request needs. */
#ifndef CHAOS_KEYS_H
#define CHAOS_KEYS_H

#include <domlock.h>
#include <stdbool.h>

/* Hot keys are fought over. The cold ones outnumber the table's entries. */
enum { FIRST_GROUPABLE = 4, HOT_KEYS = 8, FORMAT_1_KEYS = HOT_KEYS + 64 };

enum {
	KEY_COLD_SITE = FORMAT_1_KEYS - 1,

	/* Only a run in format 2 uses the rest. */
	KEY_SHOP,
	KEY_NEWS,
	KEY_NUMERIC_SITE, /* its host is KEY_ADDRESS */
	KEY_API_HOST,     /* both hosts are the shop's */
	KEY_WWW_HOST,
	KEY_ADDRESS,
	KEY_NEIGHBOUR, /* an address in the same range */
	KEY_GROUPABLE_ADDRESS,
	KEY_UNLIMITED_ADDRESS,
	KEY_TOTAL,
	KEYS,
	NO_KEY = -1,
};

/* A grant is counted in a home: its key, or the group. */
enum { THE_GROUP = KEYS, HOMES };
#define GROUP_NAME "family"

/* No request needs more keys than the smallest table has leases. */
enum { NEEDS_MAX = 12 };

struct needs {
	int keys[NEEDS_MAX];
	int count;
};

/* One target of a request. Its own key is the first that it needs. */
struct wish {
	struct domlock_target target;
	const char *address;
	struct needs needs;
};

void keys_init(void);

/* The target that names just this key, spelt as a rule spells it unless it is KEY_COLD_SITE. */
const struct domlock_target *key_target(int key);
const char *key_name(int key); /* for messages */

/* Whether a listing or an event may show this. A long key shows only its start. */
bool key_is_known(uint32_t kind, const char *name, size_t name_length, size_t full_length);

/* For a host, this is its site by that name. `address` is a key or NO_KEY, and only a site takes
 * it. */
struct wish key_wish(int key, int address);

/* Adds the keys that it lacks. False, with nothing added, if they do not fit. */
bool needs_add(struct needs *needs, const struct needs *more);

#endif
